import { randomBytes } from 'node:crypto';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { judge, pageCount, pdfInfo, pdfText, qpdf, qpdfProblems } from '../../../../test/support/pdf-judges.js';
import { sharedRenderer } from '../../../../test/support/renderer.js';

const renderer = sharedRenderer();

const render = (html) => renderer.render({ html }, { timeoutMs: 120_000 });

test('a long table is packed, and keeps its text, tags, title and links', async () => {
  const rows = Array.from({ length: 600 }, (_, n) => `<tr><td>Row ${n}<td>a<td>b<td>c`).join('');
  const { bytes, pages } = await render(
    `<title>endstream endobj</title><a href="https://example.com/">link</a><table>${rows}</table>`,
  );
  expect(qpdfProblems(bytes)).toBe('');
  expect(pages).toBe(pageCount(bytes));
  expect(pdfInfo(bytes)).toMatchObject({ Title: 'endstream endobj', Tagged: 'yes' });
  expect(pdfText(bytes).match(/Row \d+/g)).toHaveLength(600);
  expect(`${judge('pdfinfo', bytes, (path) => ['-struct', path]).stdout}`.match(/^ *TD\b/gm)).toHaveLength(2400);
  expect(`${judge('pdfinfo', bytes, (path) => ['-url', path]).stdout}`).toContain('https://example.com/');
  expect(bytes.length).toBeLessThan(qpdf(bytes, ['--object-streams=disable'], ['-']).length / 5);
});

// The browser cuts about one piece in three short, so eleven of them nearly always include such a piece.
test('a PDF of many pieces arrives whole', async () => {
  const raw = { width: 2000, height: 2000, channels: 3 } as const;
  const noise = await sharp(randomBytes(12e6), { raw }).png({ compressionLevel: 0 }).toBuffer();
  const { bytes } = await render(`<img width=500 src="data:image/png;base64,${noise.toString('base64')}">`);
  expect(bytes.length).toBeGreaterThan(11 * 2 ** 20);
  expect(qpdfProblems(bytes)).toBe('');
});
