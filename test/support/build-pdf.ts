// PDFs written by hand, so that a test says exactly what is in its input.

/** A stream object. Text stands for bytes, one character each. */
export function pdfStream(data: string | Buffer, entries = ''): string {
  const text = typeof data === 'string' ? data : data.toString('latin1');
  return `<<${entries}/Length ${text.length}>>\nstream\n${text}\nendstream`;
}

/** Objects by name, of which `catalog` is the root. `@name` refers to one, except inside a stream's data. */
export function buildPdf(objects: Record<string, string>): Buffer {
  const names = Object.keys(objects);
  const link = (text: string) => text.replace(/@(\w+)/g, (_, name) => `${names.indexOf(name) + 1 || 9999} 0 R `);
  let file = '%PDF-1.4\n';
  let index = `xref\n0 ${names.length + 1}\n0000000000 65535 f \n`;
  for (const [at, body] of Object.values(objects).entries()) {
    index += `${`${file.length}`.padStart(10, '0')} 00000 n \n`;
    const [head = ''] = body.split('\nstream\n', 1);
    file += `${at + 1} 0 obj\n${link(head)}${body.slice(head.length)}\nendobj\n`;
  }
  const trailer = link(`trailer\n<</Size ${names.length + 1}/Root @catalog>>`);
  return Buffer.from(`${file}${index}${trailer}\nstartxref\n${file.length}\n%%EOF\n`, 'latin1');
}

interface Page {
  text?: string;
  content?: string;
  entries?: string;
}

/** Pages of 400 by 600 points, named `@page1` and so on, which inherit their size and resources. */
export function buildPages(
  pages: Page[],
  { catalog = '', resources = '', objects = {} as Record<string, string> } = {},
): Buffer {
  const kids = pages.map((_, index) => `@page${index + 1}`).join('');
  const pageObjects = pages.flatMap(({ text, content = '', entries = '' }, index) => [
    [`page${index + 1}`, `<</Type/Page/Parent @pages/Contents @content${index + 1}${entries}>>`],
    [`content${index + 1}`, pdfStream(`${text ? `BT /F1 14 Tf 40 540 Td (${text}) Tj ET ` : ''}${content}`)],
  ]);
  return buildPdf({
    catalog: `<</Type/Catalog/Pages @pages${catalog}>>`,
    pages: `<</Type/Pages/Count ${pages.length}/Kids[${kids}]/MediaBox[0 0 400 600]/Resources<</Font<</F1 @font>>${resources}>>>>`,
    font: '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>',
    ...Object.fromEntries(pageObjects),
    ...objects,
  });
}

/** Three pages with nested bookmarks, two links, a named destination, a field on pages 1 and 3, and an attachment. */
export function buildReport(label: string): Buffer {
  const field = (name: string, page: number) =>
    `<</Subtype/Widget/FT/Tx/Parent @person/T(${name})/V(${name} of ${label})/Rect[40 400 300 420]/P @page${page}>>`;
  return buildPages(
    [
      { text: `${label} one`, entries: '/Annots[@byName @byPage @name]' },
      { text: `${label} two` },
      { text: `${label} three`, entries: '/Annots[@town]' },
    ],
    {
      catalog: `/Outlines @outlines/Names<</Dests<</Names[(end)[@page3/Fit]]>>/EmbeddedFiles<</Names[(data.txt)@file]>>>>
        /AcroForm<</Fields[@person]/NeedAppearances true/DA(/Helv 12 Tf 0 g)/DR<</Font<</Helv @font>>>>>>`,
      objects: {
        outlines: '<</First @chapter/Last @chapter/Count 2>>',
        chapter: `<</Title(${label} start)/Parent @outlines/Dest[@page1/Fit]/First @section/Last @section/Count 1>>`,
        section: `<</Title(${label} end)/Parent @chapter/A<</S/GoTo/D(end)>>>>`,
        byName: '<</Subtype/Link/Rect[40 500 90 520]/Dest(end)>>',
        byPage: '<</Subtype/Link/Rect[40 470 90 490]/A<</S/GoTo/D[@page2/Fit]>>>>',
        person: '<</T(person)/Kids[@name @town]>>',
        name: field('name', 1),
        town: field('town', 3),
        file: '<</Type/Filespec/F(data.txt)/UF(data.txt)/EF<</F @data>>>>',
        data: pdfStream(`data of ${label}`, '/Type/EmbeddedFile'),
      },
    },
  );
}
