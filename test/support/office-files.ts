// Small Office files, written by hand so that each holds exactly the link or macro under test.
import { buffer } from 'node:stream/consumers';
import { ZipFile } from 'yazl';

function zip(entries: Record<string, string | Buffer>): Promise<Buffer> {
  const file = new ZipFile();
  for (const [name, data] of Object.entries(entries)) file.addBuffer(Buffer.from(data), name, { compress: false });
  file.end();
  return buffer(file.outputStream);
}

const oasis = 'urn:oasis:names:tc:opendocument:xmlns';
const namespaces = [
  ...['office', 'text', 'table', 'script', 'style'].map((name) => `xmlns:${name}="${oasis}:${name}:1.0"`),
  `xmlns:draw="${oasis}:drawing:1.0" xmlns:svg="${oasis}:svg-compatible:1.0" xmlns:of="${oasis}:of:1.2"`,
  'xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:ooo="http://openoffice.org/2004/office"',
  'xmlns:dom="http://www.w3.org/2001/xml-events"',
].join(' ');

export function openDocument(
  kind: 'text' | 'spreadsheet' | 'presentation',
  body: string,
  { scripts = '', files = {} as Record<string, string> } = {},
): Promise<Buffer> {
  const mimetype = `application/vnd.oasis.opendocument.${kind}`;
  const parts = {
    'content.xml': `<?xml version="1.0"?><office:document-content ${namespaces} office:version="1.2">${scripts}<office:body><office:${kind}>${body}</office:${kind}></office:body></office:document-content>`,
    ...files,
  };
  const entry = (path: string, type: string) =>
    `<manifest:file-entry manifest:full-path="${path}" manifest:media-type="${type}"/>`;
  const entries = [entry('/', mimetype), ...Object.keys(parts).map((path) => entry(path, 'text/xml'))].join('');
  const manifest = `<?xml version="1.0"?><manifest:manifest xmlns:manifest="${oasis}:manifest:1.0" manifest:version="1.2">${entries}</manifest:manifest>`;
  return zip({ mimetype, ...parts, 'META-INF/manifest.xml': manifest });
}

/** A text document whose macro, on loading, writes the file `marker`. */
export function documentWithMacro(marker: string): Promise<Buffer> {
  const library = 'xmlns:library="http://openoffice.org/2000/library"';
  const source = `Sub Main\nOpen "${marker}" For Output As #1\nClose #1\nEnd Sub`;
  const macro = 'vnd.sun.star.script:Standard.Module1.Main?language=Basic&amp;location=document';
  return openDocument('text', '<text:p>Visible</text:p>', {
    scripts: `<office:scripts><office:event-listeners><script:event-listener script:language="ooo:script" script:event-name="dom:load" xlink:href="${macro}" xlink:type="simple"/></office:event-listeners></office:scripts>`,
    files: {
      'Basic/script-lc.xml': `<library:libraries ${library}><library:library library:name="Standard" library:link="false"/></library:libraries>`,
      'Basic/Standard/script-lb.xml': `<library:library ${library} library:name="Standard" library:readonly="false" library:passwordprotected="false"><library:element library:name="Module1"/></library:library>`,
      'Basic/Standard/Module1.xml': `<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1" script:language="StarBasic">${source}</script:module>`,
    },
  });
}

/** `links` become the external relationships `link0`, `link1` and so on. */
export function wordDocument(body: string, links: string[] = []): Promise<Buffer> {
  const schemas = 'http://schemas.openxmlformats.org';
  const types = `${schemas}/officeDocument/2006/relationships`;
  const relationships = (items: string) =>
    `<Relationships xmlns="${schemas}/package/2006/relationships">${items}</Relationships>`;
  return zip({
    '[Content_Types].xml': `<Types xmlns="${schemas}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>`,
    '_rels/.rels': relationships(`<Relationship Id="main" Type="${types}/officeDocument" Target="word/document.xml"/>`),
    'word/_rels/document.xml.rels': relationships(
      links
        .map(
          (url, index) =>
            `<Relationship Id="link${index}" Type="${types}/image" Target="${url}" TargetMode="External"/>`,
        )
        .join(''),
    ),
    'word/document.xml': `<w:document xmlns:w="${schemas}/wordprocessingml/2006/main" xmlns:r="${types}" xmlns:wp="${schemas}/drawingml/2006/wordprocessingDrawing" xmlns:a="${schemas}/drawingml/2006/main" xmlns:pic="${schemas}/drawingml/2006/picture" xmlns:v="urn:schemas-microsoft-com:vml"><w:body>${body}</w:body></w:document>`,
  });
}

export interface Targets {
  /** URLs of a picture and of a text file. */
  picture: string;
  text: string;
}

const link = (url: string) => `xlink:href="${url}" xlink:type="simple" xlink:show="embed" xlink:actuate="onLoad"`;
const frame = (content: string) =>
  `<draw:frame text:anchor-type="as-char" svg:width="3cm" svg:height="3cm">${content}</draw:frame>`;

/** A text document with a blue drawing that links to a picture: a file of the package, or inline in its text. */
export function documentWithDrawing(picture: string, inline: boolean): Promise<Buffer> {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="90" height="90"><rect width="90" height="90" fill="blue"/><image width="90" height="90" xlink:href="${picture}"/></svg>`;
  const image = inline
    ? `<draw:image><office:binary-data>${Buffer.from(svg).toString('base64')}</office:binary-data></draw:image>`
    : `<draw:image ${link('Pictures/logo.svg')}/>`;
  return openDocument('text', `<text:p>Visible${frame(image)}</text:p>`, { files: { 'Pictures/logo.svg': svg } });
}

/** Files that each say "Visible", and link to the targets in the ways that their format has. */
export async function linkingFiles(targets: Targets[]): Promise<Record<string, Buffer>> {
  const each = (part: (target: Targets, index: number) => string) => targets.map(part).join('');
  const visible = '<text:p>Visible</text:p>';
  return {
    'links.odt': await openDocument(
      'text',
      visible +
        each(
          ({ picture, text }, index) =>
            `<text:p>${frame(`<draw:image ${link(picture)}/>`)}${frame(`<draw:floating-frame ${link(text)}/>`)}${frame(`<draw:object ${link(text)}/>`)}</text:p>` +
            `<text:section text:name="s${index}"><text:section-source xlink:href="${text}" text:filter-name="Text"/><text:p/></text:section>`,
        ),
    ),
    'links.ods': await openDocument(
      'spreadsheet',
      `<table:table table:name="Sheet"><table:table-row><table:table-cell>${visible}</table:table-cell></table:table-row>${each(
        ({ picture, text }) =>
          `<table:table-row><table:table-cell table:formula="of:=COM.MICROSOFT.WEBSERVICE(&quot;${text}&quot;)"/><table:table-cell table:formula="of:=['${text}'#$Sheet1.A1]">${frame(`<draw:image ${link(picture)}/>`)}</table:table-cell></table:table-row>`,
      )}</table:table>`,
    ),
    'links.docx': await wordDocument(
      `<w:p><w:r><w:t>Visible</w:t></w:r></w:p>${each(
        (_, index) =>
          `<w:p><w:r><w:drawing><wp:inline><wp:extent cx="900000" cy="900000"/><wp:docPr id="${index + 1}" name="p"/><a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture"><pic:pic><pic:blipFill><a:blip r:link="link${index}"/></pic:blipFill><pic:spPr/></pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r></w:p>`,
      )}`,
      targets.map(({ picture }) => picture),
    ),
    'links.rtf': Buffer.from(
      `{\\rtf1 Visible\\par ${each(({ picture, text }) => `{\\field{\\*\\fldinst INCLUDEPICTURE "${picture}" \\\\d}{\\fldrslt}}{\\field{\\*\\fldinst INCLUDETEXT "${text}"}{\\fldrslt}}`)}}`,
    ),
  };
}

/** A workbook of one sheet, as Excel signs it unless `settings` replaces that. `before` and `after` go around its rows. */
export function workbook(
  rows: string,
  { settings = '<fileVersion appName="xl"/>', calc = '', before = '', after = '' } = {},
): Promise<Buffer> {
  const schemas = 'http://schemas.openxmlformats.org';
  const [main, types] = [`xmlns="${schemas}/spreadsheetml/2006/main"`, `${schemas}/officeDocument/2006/relationships`];
  const related = (...items: [string, string][]) =>
    `<Relationships xmlns="${schemas}/package/2006/relationships">${items.map(([type, target]) => `<Relationship Id="${type}" Type="${types}/${type}" Target="${target}"/>`).join('')}</Relationships>`;
  const typed = (path: string, type: string) =>
    `<Override PartName="${path}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`;
  return zip({
    '[Content_Types].xml': `<Types xmlns="${schemas}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>${typed('/xl/workbook.xml', 'sheet.main')}${typed('/xl/worksheets/sheet1.xml', 'worksheet')}</Types>`,
    '_rels/.rels': related(['officeDocument', 'xl/workbook.xml'], ['extended-properties', 'docProps/app.xml']),
    'docProps/app.xml': `<Properties xmlns="${schemas}/officeDocument/2006/extended-properties"><Application>Microsoft Excel</Application></Properties>`,
    'xl/_rels/workbook.xml.rels': related(['worksheet', 'worksheets/sheet1.xml']),
    'xl/workbook.xml': `<workbook ${main} xmlns:r="${types}">${settings}<sheets><sheet name="Costs" sheetId="1" r:id="worksheet"/></sheets><calcPr ${calc}/></workbook>`,
    'xl/worksheets/sheet1.xml': `<worksheet ${main}>${before}<sheetData>${rows}</sheetData>${after}</worksheet>`,
  });
}
