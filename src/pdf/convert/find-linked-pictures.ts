import { attributeOf, type OfficeParts, tagsNamed } from './office-parts.js';

function inOpenXml(parts: OfficeParts): string[] {
  return [...parts]
    .filter(([path]) => path.endsWith('.rels'))
    .flatMap(([path, relationships]) => {
      const links = new Map(
        tagsNamed(relationships, 'Relationship')
          .filter((tag) => attributeOf(tag, 'TargetMode') === 'External')
          .map((tag) => [attributeOf(tag, 'Id'), attributeOf(tag, 'Target') ?? '']),
      );
      if (links.size === 0) return [];
      const owner = parts.get(path.replace(/_rels\/([^/]*)\.rels$/, '$1')) ?? '';
      return tagsNamed(owner, 'blip|imagedata').flatMap((tag) => {
        const ids = ['embed', 'link', 'id', 'href', 'relid'].flatMap((name) => attributeOf(tag, name) || []);
        // A picture may be both linked and saved.
        return ids.every((id) => links.has(id)) ? (links.get(ids[0]) ?? []) : [];
      });
    });
}

function inOpenDocument(parts: OfficeParts): string[] {
  const xml = ['content.xml', 'styles.xml'].map((path) => parts.get(path) ?? '').join('');
  return tagsNamed(xml, 'image|fill-image|background-image')
    .map((tag) => attributeOf(tag, 'href') ?? '')
    .filter((address) => /^(?:[a-z][\w+.-]*:|\.\.\/|\/)/i.test(address));
}

function toEndOfGroup(rtf: string): string {
  let depth = 0;
  for (const { 0: token, index } of rtf.matchAll(/\\.|[{}]/g)) {
    if (token === '{') depth += 1;
    else if (token === '}' && --depth < 0) return rtf.slice(0, index);
  }
  return rtf;
}

/** In RTF, a saved picture lies inside its field. In Word 97, the field's switch `\d` says that none was saved. */
function inFields(bytes: Uint8Array): string[] {
  const text = Buffer.from(bytes).toString('latin1');
  if (text.startsWith('{\\rtf')) {
    const fields = text
      .split(/\\field(?![a-z])/)
      .map(toEndOfGroup)
      .filter((field) => !field.includes('\\pict'));
    return fields.flatMap((field) => /INCLUDEPICTURE\s+"?([^"{}]{1,500})/i.exec(field)?.[1] ?? []);
  }
  const fields = text.replaceAll('\0', '').matchAll(/INCLUDEPICTURE +"([^"]{1,500})"[ \\*A-Z]{0,60}\\d/g);
  return [...fields].map(([, address = '']) => address);
}

/** The addresses of the pictures that a document links to and does not hold. None is loaded, so each leaves a gap. */
export function findLinkedPictures(bytes: Uint8Array, parts: OfficeParts): string[] {
  return parts.size > 0 ? [...inOpenXml(parts), ...inOpenDocument(parts)] : inFields(bytes);
}
