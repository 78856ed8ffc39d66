// The addresses that a file loads, as it spells them.
import { tokenize, tokenTypes } from 'css-tree/tokenizer';
import { string as cssString, url as cssUrl } from 'css-tree/utils';
import { init, parse as parseModule } from 'es-module-lexer';
import parseSrcset from 'parse-srcset';
import { type DefaultTreeAdapterTypes, parse, defaultTreeAdapter as tree } from 'parse5';

await init();

const takesString = /^(@import|url\(|(-webkit-)?image-set\()$/i;
/** Elements whose `href` is a link for the reader, and loads nothing. */
const hyperlinks = new Set(['a', 'area', 'base']);
/** Elements whose files are never printed, and are often large. */
const players = new Set(['audio', 'video', 'track']);

export function addressesInCss(css: string): string[] {
  const found: string[] = [];
  // A stack: the at-rule that is being read is first, and the innermost open function or bracket is last.
  let open = [''];
  tokenize(css, (type, start, end) => {
    const text = css.slice(start, end);
    if (type === tokenTypes.Url) found.push(cssUrl.decode(text));
    else if (type === tokenTypes.String && takesString.test(open.at(-1) ?? '')) found.push(cssString.decode(text));
    else if (type === tokenTypes.Function || type === tokenTypes.LeftParenthesis) open.push(text);
    else if (type === tokenTypes.RightParenthesis) open.pop();
    else if (type === tokenTypes.AtKeyword || /^[{};]$/.test(text)) open = [text];
  });
  return found;
}

export function addressesInScript(script: string): string[] {
  try {
    const specifiers = parseModule(script)[0].map((found) => ('specifier' in found ? found.specifier : undefined));
    return specifiers.filter((specifier): specifier is string => /^\.{0,2}\//.test(specifier ?? ''));
  } catch {
    // The browser reports a script that cannot be read.
    return [];
  }
}

function addressesInImportMap(json: string): string[] {
  try {
    return Object.values(JSON.parse(json).imports).map(String);
  } catch {
    return [];
  }
}

function addressesOfElement(element: DefaultTreeAdapterTypes.Element): string[] {
  const { tagName, attrs, childNodes, parentNode } = element;
  const attributes = new Map(attrs.map(({ name, value }) => [name, value]));
  const isPlayer = players.has(tagName) || players.has(parentNode?.nodeName ?? '');
  const loadsHref =
    tagName === 'link'
      ? /\b(stylesheet|preload|modulepreload)\b/i.test(attributes.get('rel') ?? '')
      : !hyperlinks.has(tagName);
  const found = attrs.flatMap(({ name, value }) => {
    if (name === 'srcset' || name === 'imagesrcset') return parseSrcset(value).map(({ url }) => url);
    if (name === 'srcdoc') return addressesInHtml(value).addresses;
    if (name === 'href') return loadsHref ? [value] : [];
    if (name === 'src') return isPlayer ? [] : [value];
    // In SVG, attributes such as fill and mask are CSS too.
    return /^(data|poster|background)$/.test(name) ? [value] : addressesInCss(value);
  });
  const text = (): string =>
    childNodes
      .filter(tree.isTextNode)
      .map(({ value }) => value)
      .join('');
  if (tagName === 'style') return found.concat(addressesInCss(text()));
  if (tagName !== 'script') return found;
  return found.concat((attributes.get('type') === 'importmap' ? addressesInImportMap : addressesInScript)(text()));
}

/** Also for SVG. `base` is the address of its `<base>`, or empty. */
export function addressesInHtml(html: string): { addresses: string[]; base: string } {
  const addresses: string[] = [];
  let base: string | undefined;
  const pending: DefaultTreeAdapterTypes.ParentNode[] = [parse(html)];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if ('content' in node) pending.push(node.content);
    for (const element of node.childNodes.filter(tree.isElementNode)) {
      if (element.tagName === 'base') base ??= element.attrs.find(({ name }) => name === 'href')?.value;
      for (const address of addressesOfElement(element)) addresses.push(address);
      pending.push(element);
    }
  }
  return { addresses, base: base ?? '' };
}
