import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { buildPages, buildReport } from '../../../test/support/build-pdf.js';
import { featuresOf } from '../../../test/support/pdf-features.js';
import { pageCount, pagePixels, pdfText, qpdfProblems, testEachSample } from '../../../test/support/pdf-judges.js';
import { setUpTools } from '../../../test/support/pdf-tools.js';

const { run } = setUpTools();
const edits = [
  ['merge', {}],
  ['split', { ranges: ['all'], attachments: true }],
  ['watermark', { text: 'Draft' }],
  ['compress', {}],
  ['protect', { password: 'new' }],
  ['unlock', {}],
  ['rotate', { degrees: 180 }],
];

test.each(edits)('%s keeps bookmarks, links, form values and attachments', async (tool, options) => {
  const report = buildReport('A');
  const input = tool === 'unlock' ? (await run('protect', [report], { password: 'old' })).pdf : report;
  const { pdf } = await run(tool, [{ name: 'a.pdf', bytes: input, password: 'old' }], options);
  expect(featuresOf(pdf, options.password)).toEqual(featuresOf(report));
});

test.each(['merge', 'split', 'watermark', 'rotate'])(
  '%s refuses a form whose pages are a placeholder',
  async (tool) => {
    const form = buildPages([{ text: 'Please wait' }], { catalog: '/NeedsRendering true/AcroForm<</Fields[]/XFA[]>>' });
    await expect(run(tool, [form], Object.fromEntries(edits)[tool])).rejects.toMatchObject({
      code: 'unsupported_file',
      message: expect.stringContaining('dynamic XFA form'),
    });
  },
);

/** Has the index give object `number` the offset that `pick` chooses from all of them. */
function withOffset(pdf, number, pick) {
  const text = pdf.toString('latin1');
  const offsets = text.match(/^\d{10}/gm);
  return Buffer.from(text.replace(`${offsets[number]} 00000 n`, `${pick(offsets)} 00000 n`), 'latin1');
}

test.each(['/Annots @extra', '/Group @extra', '/CropBox @extra'])(
  'an object at offset 0 is null: %s',
  async (entries) => {
    const file = buildPages([{ text: 'Terms', entries }], { objects: { extra: 'null' } });
    const { pdf, warnings } = await run('rotate', [withOffset(file, 6, () => '0000000000')]);
    expect([qpdfProblems(pdf), pdfText(pdf).trim(), warnings]).toEqual(['', 'Terms', []]);
    expect(pdf.includes(entries.split(' ')[0])).toBe(false);
  },
);

test('an index entry that leads to another object is not believed', async () => {
  const swapped = withOffset(buildPages([{ text: 'One' }, { text: 'Two' }]), 7, (offsets) => offsets[5]);
  const { pdf, warnings } = await run('rotate', [swapped]);
  expect([pdfText(pdf).match(/\w+/g), warnings]).toEqual([['One', 'Two'], [expect.stringContaining('damaged')]]);
});

test('rotate adds to the rotation of a page, and read_layout gives the sizes as displayed', async () => {
  const file = buildPages([{}, { entries: '/Rotate 270' }, { entries: '/CropBox[10 10 110 210]' }]);
  const { pdf } = await run('rotate', [file], { degrees: 90, pages: '2-' });
  const displayed = [1, 2, 3].map((page) => pagePixels(pdf, { page })).map(({ width, height }) => ({ width, height }));
  expect(displayed.map(({ width }) => width)).toEqual([400, 400, 200]);
  expect((await run('inspect', [pdf])).data).toEqual({ pages: 3, encrypted: false, signed: false });
  const [layout] = (await run('read_layout', [pdf])).outputs;
  expect(JSON.parse(Buffer.from(layout.bytes).toString()).pages).toEqual(displayed);
});

testEachSample('gives a sound and whole file through every tool', async (sample) => {
  if (sample.name === 'unreadablemetadata.pdf') {
    for (const [tool, options] of edits) {
      await expect(run(tool, [sample], options)).rejects.toMatchObject({
        code: 'invalid_pdf',
        message: expect.stringContaining(sample.name),
      });
    }
    return;
  }
  const pages = pageCount(sample.path, sample);
  for (const [tool, options] of edits) {
    const { pdf, outputs } = await run(tool, [sample], options);
    const access = { password: options.password ?? (tool === 'unlock' ? undefined : sample.password) };
    expect([outputs[0].pages, pageCount(pdf, access)], tool).toEqual([pages, pages]);
    if (tool === 'unlock' && !sample.password) continue;
    expect(qpdfProblems(pdf, access), tool).toBe('');
    if (tool === 'split')
      expect(
        pagePixels(pdf, { ...access, page: pages, dpi: 30 }).data.equals(
          pagePixels(sample.path, { ...sample, page: pages, dpi: 30 }).data,
        ),
      ).toBe(true);
    if (tool !== 'compress') continue;
    expect(pdf.length).toBeLessThanOrEqual(statSync(sample.path).size);
    expect(pdfText(pdf, access)).toBe(pdfText(sample.path, sample));
  }
});
