import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { convertContext } from '../../../../test/support/convert-context.js';
import { pageCount, pdfSamples, pdfText, testEachSample } from '../../../../test/support/pdf-judges.js';
import { renderPageImage } from '../../pdfium/render-page-image.js';
import { convert } from '../convert/convert.js';
import { extract } from './extract.js';

const inputOf = ({ name, path, password }) => ({ name, password, bytes: readFileSync(path) });
const latinWords = (text) => text.normalize('NFKC').match(/[a-z]{3,}/gi) ?? [];

describe.skipIf(pdfSamples.length === 0)('real files', () => {
  testEachSample('gives images, text and tables', async (sample) => {
    const [inputs, context] = [[inputOf(sample)], convertContext()];
    const runs = [
      () => convert(inputs, { to: 'png', dpi: 20 }, context),
      () => extract(inputs, { kind: 'text' }, context),
      () => extract(inputs, { kind: 'tables' }, context),
    ];
    if (sample.name === 'unreadablemetadata.pdf') {
      for (const run of runs)
        await expect(run()).rejects.toMatchObject({
          code: 'invalid_pdf',
          message: expect.stringContaining(sample.name),
        });
      return;
    }
    const pages = pageCount(sample.path, sample);
    expect((await runs[0]()).outputs).toHaveLength(pages);

    const text = (await runs[1]()).outputs[0].bytes.toString();
    expect(text.split('\f')).toHaveLength(pages + 1);
    const [ours, theirs] = [new Set(latinWords(text)), latinWords(pdfText(sample.path, sample))];
    expect(theirs.filter((word) => !ours.has(word)).length).toBeLessThanOrEqual(0.02 * theirs.length);

    const [json, ...sheets] = (await runs[2]()).outputs;
    const { tables } = JSON.parse(json.bytes.toString());
    expect(sheets).toHaveLength(tables.length);
    for (const { page, rows } of tables) {
      expect(page).toBeLessThanOrEqual(pages);
      expect(new Set(rows.map((row) => row.length)).size).toBe(1);
    }
  });

  test('a word that one glyph stands for is read forwards, and glyphs without text add no Greek', async () => {
    const arabic = pdfSamples.find(({ name }) => name === 'habibi.pdf');
    const text = (await extract([inputOf(arabic)], { kind: 'text' }, convertContext())).outputs[0].bytes.toString();
    expect(text.match(/[\u0600-\u06ff]+/g)).toEqual(['حَبيبي', 'حَبيبي']);
    expect(text).not.toMatch(/\p{Script=Greek}/u);
  });

  test('form values are drawn and read', { tags: 'slow' }, async () => {
    const form = pdfSamples.find(({ name }) => name === 'libreoffice-form.pdf');
    expect((await extract([inputOf(form)], { kind: 'text' }, convertContext())).outputs[0].bytes.toString()).toContain(
      'First Name Alice',
    );
    const { bytes } = await renderPageImage(inputOf(form), { page: 1, dpi: 200 });
    const { outputs } = await extract([{ name: 'form.png', bytes }], { kind: 'ocr' }, convertContext());
    expect(outputs[0].bytes.toString()).toMatch(/Alice|Bob/);
  });
});
