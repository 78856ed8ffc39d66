import office from 'officecrypto-tool';
import { describe, expect, test } from 'vitest';
import { buildPages } from '../../../../test/support/build-pdf.js';
import { convertContext, file } from '../../../../test/support/convert-context.js';
import { wordDocument, workbook } from '../../../../test/support/office-files.js';
import { pdfInfo, pdfText, qpdfJson } from '../../../../test/support/pdf-judges.js';
import { extract } from '../extract/extract.js';
import { convert } from './convert.js';
import { findOffice } from './find-office.js';

const toPdf = async (inputs, options = {}) =>
  (await convert(inputs, { to: 'pdf', ...options }, convertContext())).outputs[0];
const wordsOf = ({ bytes }) => pdfText(bytes).trim().split(/\s+/).join(' ');
const isSideways = ({ bytes }) => {
  const [width, height] = pdfInfo(bytes)['Page size'].split(' x ').map(Number.parseFloat);
  return width > height;
};
const page = (text) => `<w:p><w:pPr><w:pageBreakBefore/></w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;
const letter = await wordDocument(['One', 'Two', 'Three'].map(page).join(''));

test('pages are taken from each input, and those past its end fail only a strict job', async () => {
  const inputs = ['abc', 'de'].map((name) => file(`${name}.pdf`, buildPages([...name].map((text) => ({ text })))));
  const output = await toPdf(inputs, { pages: '2-3', strict: false, filename: 'of {file}' });
  expect([output.name, wordsOf(output)]).toEqual(['of abc.pdf', 'b c e']);
  await expect(toPdf(inputs, { pages: '2-3' })).rejects.toThrow('"de.pdf" has 2 pages');
});

test.each([',', ';', '\t', '|'])('a table with %j between its cells prints each as text', async (separator) => {
  const text = [['Item', 'Price'], ['"<b>Tea, green"', '"1,50"'], [], ['007', '=1+1']].map((row) =>
    row.join(separator),
  );
  const output = await toPdf([file('prices.csv', (separator === '|' ? 'sep=|\r\n' : '') + text.join('\r\n'))], {
    landscape: true,
  });
  expect(pdfText(output.bytes, { layout: true })).toMatch(/Item +Price\s+<b>Tea, green +1,50\s+007 +=1\+1/);
  expect(isSideways(output)).toBe(true);
});

test('a watermark or a setting for the viewer fails a file that would not get it', async () => {
  const pdf = file('a.pdf', buildPages([{ text: 'A' }]));
  await expect(toPdf([file('a.txt', 'A')], { office: { watermark: 'Secret' } })).rejects.toThrow(
    /"a.txt".*office.watermark/,
  );
  await expect(toPdf([pdf], { office: { initial_page: 2 } })).rejects.toThrow('office.initial_page');
  const harmless = { initial_view: 0, initial_page: 1, hide_toolbar: false, hidden_slides: true };
  expect(wordsOf(await toPdf([pdf], { office: harmless }))).toBe('A');
});

describe.skipIf(!findOffice())('with LibreOffice', () => {
  const encrypted = (name, bytes, password) => ({
    ...file(name, office.encrypt(bytes, { password, type: 'standard' })),
    password,
  });
  const locked = encrypted('locked.docx', letter, 'sésame');
  const warning = '"locked.docx" needs a password, so the output needs the one given for it. Run unlock to remove it.';

  function expectLocked({ bytes }, password, words) {
    expect(() => pdfText(bytes)).toThrow(/password/i);
    expect(qpdfJson(bytes, { password }).encrypt).toMatchObject({
      userpasswordmatched: true,
      parameters: { method: 'AESv3', bits: 256, P: -4 },
    });
    expect(pdfText(bytes, { password }).trim().split(/\s+/).join(' ')).toBe(words);
  }

  test('an encrypted Word file opens with its password alone, and so does its tagged PDF', async () => {
    await expect(toPdf([{ ...locked, password: undefined }])).rejects.toMatchObject({ code: 'password_required' });
    await expect(toPdf([{ ...locked, password: 'sesame' }])).rejects.toMatchObject({ code: 'wrong_password' });
    const { outputs, warnings } = await convert([locked], { to: 'pdf' }, convertContext());
    expectLocked(outputs[0], 'sésame', 'One Two Three');
    expect([pdfInfo(outputs[0].bytes, locked).Tagged, warnings]).toEqual(['yes', [warning]]);
  });

  test('its password locks the file into which some of its pages are joined', { tags: 'slow' }, async () => {
    const open = file('open.pdf', buildPages([{ text: 'A' }, { text: 'B' }]));
    const { outputs, warnings } = await convert([open, locked], { to: 'pdf', pages: 2 }, convertContext());
    expectLocked(outputs[0], 'sésame', 'B Two');
    expect(warnings).toEqual([warning]);
  });

  test('its password locks the PDF of OCR, and not the text', { tags: 'slow' }, async () => {
    const { outputs } = await extract([encrypted('a.docx', letter, 'm²')], { kind: 'ocr' }, convertContext());
    expect(outputs[0].bytes.toString()).toMatch(/One\s+Two\s+Three/);
    expectLocked(outputs[1], 'm²', 'One Two Three');
  });

  test('its properties say that it is encrypted', { tags: 'slow' }, async () => {
    const { outputs } = await extract([locked], { kind: 'properties' }, convertContext());
    expect(JSON.parse(outputs[0].bytes)).toMatchObject({ encrypted: true, pages: 3 });
  });

  test('its password is refused if a PDF cannot hold it', async () => {
    await expect(toPdf([encrypted('a.docx', letter, 'é'.repeat(64))])).rejects.toThrow(
      /127 bytes.*keep_office_password/,
    );
  });

  test.each([undefined, 'unneeded', 'VelvetSweatshop'])(
    'a workbook that is only locked against changes stays open, with the password %s',
    { tags: 'slow' },
    async (password) => {
      const sheet = encrypted('a.xlsx', await workbook('<row r="1"><c r="A1"><v>7</v></c></row>'), 'VelvetSweatshop');
      const output = await toPdf([{ ...sheet, password }]);
      expect([wordsOf(output), pdfInfo(output.bytes).Encrypted]).toEqual(['7', 'no']);
    },
  );

  test('a document and a sheet are laid out sideways, with the export settings given', { tags: 'slow' }, async () => {
    const settings = {
      tagged: false,
      hide_toolbar: true,
      initial_view: 2,
      initial_page: 2,
      magnification: 2,
      watermark: 'Say "no": {now}',
    };
    const text = await toPdf([file('a.docx', letter)], { landscape: true, pages: 2, office: settings });
    expect([isSideways(text), pdfInfo(text.bytes).Tagged]).toEqual([true, 'no']);
    expect(wordsOf(text)).toContain('Two');
    expect(wordsOf(text)).toContain('Say "no": {now}');
    for (const entry of ['"/HideToolbar":true', '"/PageMode":"/UseThumbs"', '"/FitH"'])
      expect(JSON.stringify(qpdfJson(text.bytes))).toContain(entry);
    const sheet = await toPdf([file('a.xlsx', await workbook('<row r="1"><c r="A1"><v>42</v></c></row>'))], {
      landscape: true,
    });
    expect([isSideways(sheet), wordsOf(sheet)]).toEqual([true, '42']);
  });

  test('flat OpenDocument converts, and a picture that it links to is reported', async () => {
    const oasis = 'urn:oasis:names:tc:opendocument:xmlns';
    const flat = (body) =>
      file(
        'note.fodt',
        `<?xml version="1.0"?><office:document xmlns:office="${oasis}:office:1.0" xmlns:text="${oasis}:text:1.0" office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.text"><office:body><office:text>${body}</office:text></office:body></office:document>`,
      );
    expect(wordsOf(await toPdf([flat('<text:p>Flat</text:p>')]))).toBe('Flat');
    await expect(toPdf([flat('<draw:image xlink:href="../logo.png"/>')])).rejects.toMatchObject({
      code: 'resource_failed',
    });
  });
});
