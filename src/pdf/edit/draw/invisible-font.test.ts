import { expect, test } from 'vitest';
import { inkBox } from '../../../../test/support/pdf-features.js';
import { judge, pdfText, qpdfProblems } from '../../../../test/support/pdf-judges.js';
import { dict, indirect, stream } from '../document/objects.js';
import { setPages } from '../document/page-tree.js';
import { writePdf } from '../document/write-pdf.js';
import { invisibleFont } from './invisible-font.js';

test('text in any script is read back from an embedded font', () => {
  const chinese = String.fromCodePoint(...Array.from({ length: 150 }, (_, index) => 0x4e00 + index));
  const text = `Größe Łódź Москва 𠮷 ${chinese}`;
  const { font, encode } = invisibleFont(text);
  const page = dict({
    Type: 'Page',
    MediaBox: [0, 0, 1200, 50],
    Resources: dict({ Font: dict({ F: font }) }),
    Contents: stream(Buffer.from(`BT 3 Tr /F 10 Tf 9 20 Td ${encode(text)} Tj ET`)),
  });
  const catalog = dict({ Type: 'Catalog' });
  setPages(catalog, [indirect(page)]);
  const pdf = writePdf({ version: 1.4, catalog, info: undefined, id: undefined });
  expect([qpdfProblems(pdf), pdfText(pdf).trim(), inkBox(pdf).right]).toEqual(['', text, 0]);
  expect(judge('pdffonts', pdf, (path) => [path]).stdout.toString()).toMatch(/CID TrueType +Identity-H +yes no +yes/);
  expect(judge('pdftoppm', pdf, (path) => [path]).stderr).toBe('');
});
