import sharp from 'sharp';
import { expect, test, vi } from 'vitest';
import { convertContext, file } from '../../../../test/support/convert-context.js';
import { judge, pagePixels, pdfText, qpdf, qpdfProblems } from '../../../../test/support/pdf-judges.js';
import { printHtml } from '../../../../test/support/renderer.js';
import { convert } from '../../convert/convert.js';
import { extract } from '../extract.js';

const sentence = 'Invoice 4821 is due on the first of March. Please send the payment to our office before that day.';
const sheet = '<style>@page { size: 300pt 150pt; margin: 20pt } body { margin: 0; font: 13pt/1.4 serif }</style>';
const original = printHtml(sheet + sentence);
const scan = original.then((pdf) => judge('pdftoppm', pdf, (path) => ['-r', '200', '-png', path]).stdout);
const flat = (text) => text.toString().replace(/\s+/g, ' ').trim();

function boxOf(word, pdf) {
  const boxes = judge('pdftotext', pdf, (path) => ['-bbox', path, '-']).stdout.toString();
  return new RegExp(`xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">${word}<`).exec(boxes).slice(1).map(Number);
}

test('reads a scan, and lays each word invisibly over its picture', async () => {
  const [scanned] = (await convert([file('scan.png', await scan)], { to: 'pdf' }, convertContext())).outputs;
  const { outputs, warnings } = await extract([scanned], { kind: 'ocr' }, convertContext());
  const [text, pdf] = outputs;
  expect([text.name, pdf.name, pdf.pages, warnings]).toEqual(['scan.txt', 'scan.pdf', 1, []]);
  expect([flat(text.bytes), flat(pdfText(pdf.bytes))]).toEqual([sentence, sentence]);
  expect(qpdfProblems(pdf.bytes)).toBe('');
  expect(pagePixels(pdf.bytes).data.equals(pagePixels(scanned.bytes).data)).toBe(true);
  const truth = boxOf('payment', await original);
  for (const [side, at] of boxOf('payment', pdf.bytes).entries()) expect(Math.abs(at - truth[side])).toBeLessThan(5);
});

test('reads an image that lies sideways or upside down, with a time limit for each page', async () => {
  const turned = await Promise.all(
    [90, 180].map(async (degrees) =>
      file(
        'a.png',
        await sharp(await scan)
          .rotate(degrees)
          .withDensity(200)
          .toBuffer(),
      ),
    ),
  );
  const [scanned] = (await convert(turned, { to: 'pdf' }, convertContext())).outputs;
  const restartTimeLimit = vi.fn();
  const [text, pdf] = (await extract([scanned], { kind: 'ocr' }, convertContext({ restartTimeLimit }))).outputs;
  expect(flat(text.bytes)).toBe(`${sentence} ${sentence}`);
  expect(flat(pdfText(qpdf(pdf.bytes, ['--rotate=-90:1', '--rotate=+180:2'], ['-'])))).toBe(`${sentence} ${sentence}`);
  expect(restartTimeLimit.mock.calls.length).toBeGreaterThanOrEqual(2);
});

test('keeps the text that a page already has, once', async () => {
  const mixed = await printHtml(
    `${sheet}Größe über alles<br><img width=220 src="data:image/png;base64,${(await scan).toString('base64')}">`,
  );
  const [text, pdf] = (await extract([file('mixed.pdf', mixed)], { kind: 'ocr' }, convertContext())).outputs;
  expect([flat(text.bytes), flat(pdfText(pdf.bytes))]).toEqual(Array(2).fill(`Größe über alles ${sentence}`));
});
