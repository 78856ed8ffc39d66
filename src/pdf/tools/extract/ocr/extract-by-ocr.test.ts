import sharp from 'sharp';
import { expect, test, vi } from 'vitest';
import { convertContext, file } from '../../../../../test/support/convert-context.js';
import { judge, pagePixels, pdfText, qpdf, qpdfProblems } from '../../../../../test/support/pdf-judges.js';
import { printHtml } from '../../../../../test/support/renderer.js';
import { convert } from '../../convert/convert.js';
import { extract } from '../extract.js';
import { installedModels } from './installed-models.js';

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

test('reads an image that lies sideways or upside down, with a time limit for each page', {
  tags: 'slow',
}, async () => {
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

const scanOf = async (html) =>
  judge('pdftoppm', await printHtml(sheet + html), (path) => ['-r', '200', '-png', path]).stdout;
const changed = async (image, change) =>
  change(sharp(await image))
    .withDensity(200)
    .png()
    .toBuffer();
async function ocr(images, options = {}) {
  const files = (await Promise.all(images)).map((image) => file('scan.png', image));
  const [scanned] = (await convert(files, { to: 'pdf' }, convertContext())).outputs;
  const { outputs, warnings } = await extract([scanned], { kind: 'ocr', ...options }, convertContext());
  return { text: outputs[0].bytes.toString(), pdf: outputs[1].bytes, warnings };
}
const linesOf = (text) => text.trim().split(/\s*\n\s*/);

test.each([-15, 4, 103])('straightens a scan that is turned by %i degrees', { tags: 'slow' }, async (degrees) => {
  const { text, pdf } = await ocr([changed(scan, (image) => image.rotate(degrees, { background: 'white' }))]);
  const lines = linesOf(pdfText(await original));
  expect([linesOf(text), linesOf(pdfText(pdf)), qpdfProblems(pdf)]).toEqual([lines, lines, '']);
  // The picture is level too: its ink is no higher than that of the original.
  const inkHeight = ({ width, data }, across = false) => {
    const dark = [...data.keys()].filter((at) => at % 3 === 0 && data[at] < 150);
    return new Set(dark.map((at) => (across ? (at / 3) % width : Math.floor(at / 3 / width)))).size;
  };
  const [straight, truth] = [pagePixels(pdf, { dpi: 144 }), pagePixels(await original, { dpi: 144 })];
  expect(Math.abs(inkHeight(straight, degrees > 45) - inkHeight(truth))).toBeLessThan(12);
});

test('keeps the words of a skewed scan searchable where its own text forbids turning it', async () => {
  const skewed = await changed(scan, (image) => image.rotate(6, { background: 'white' }));
  const stamped = await printHtml(
    `${sheet}Received<br><img width=190 src="data:image/png;base64,${skewed.toString('base64')}">`,
  );
  const [text, pdf] = (await extract([file('a.pdf', stamped)], { kind: 'ocr' }, convertContext())).outputs;
  expect(flat(text.bytes)).toBe(`${sentence} Received`);
  expect(flat(pdfText(pdf.bytes)).split(' ').sort()).toEqual(`${sentence} Received`.split(' ').sort());
});

test('does not read the lines of a tight table as letters', { tags: 'slow' }, async () => {
  const rows = ['Article Count Price', 'Hammer 12 8.50', 'Pliers 40 6.25'];
  const cells = rows.map((row) => `<tr><td>${row.replaceAll(' ', '<td>')}`).join('');
  const table = scanOf(`<table border=1 cellpadding=3 style="border-collapse: collapse">${cells}</table>`);
  const { text } = await ocr([changed(table, (image) => image.rotate(9, { background: 'white' }))]);
  expect(flat(text)).toBe(rows.join(' '));
});

test('gives a PDF in which the table of a skewed scan can be found', { tags: 'slow' }, async () => {
  const rows = [
    ['Item', 'Count', 'Price'],
    ['Apples', '120', '3.50'],
    ['Pears', '75', '12.10'],
    ['Plums', '300', '9.25'],
  ];
  const table = scanOf(`<table width=100%>${rows.map((row) => `<tr><td>${row.join('<td>')}`).join('')}</table>`);
  const { pdf } = await ocr([changed(table, (image) => image.rotate(-8, { background: 'white' }))]);
  const { outputs } = await extract([file('a.pdf', pdf)], { kind: 'tables' }, convertContext());
  expect(JSON.parse(outputs[0].bytes.toString()).tables).toEqual([{ page: 1, rows }]);
});

test('reads each default language with its accents, and foreign names among them', { tags: 'slow' }, async () => {
  const pages = [
    'Die Prüfung der Maße ist für März geplant. Wir grüßen Sie aus Köln.',
    'Le reçu de la fenêtre est déjà prêt, et vous le verrez à Noël.',
    'El niño pidió más información sobre la dirección y el teléfono.',
    'La città è più bella di lunedì, perché non ci sarà il mercato.',
    'As informações não estão com o irmão, mas você já tem uma cópia.',
    'Wij hebben de financiële ideeën van een patiënt uit België.',
    'Please send the goods to Jürgen Müller and José Muñoz by the end of May.',
  ];
  const { text, pdf } = await ocr(pages.map(scanOf));
  expect([flat(text), flat(pdfText(pdf))]).toEqual(Array(2).fill(pages.join(' ')));
});

test('reads each paragraph of a page in its own language', { tags: 'slow' }, async () => {
  const italian = 'La società non ha più la qualità che è nel contratto, e però andrà così.';
  expect(flat((await ocr([scanOf(`${sentence}<br><br>${italian}`)])).text)).toBe(`${sentence} ${italian}`);
});

test('reads the part of a photographed page that lies in shadow', { tags: 'slow' }, async () => {
  const { width, height } = await sharp(await scan).metadata();
  const shadow = `<svg width="${width}" height="${height}"><linearGradient id="g"><stop stop-color="#555"/><stop offset="1" stop-color="#eee"/></linearGradient><rect width="100%" height="100%" fill="url(#g)"/></svg>`;
  const photo = changed(scan, (image) => image.composite([{ input: Buffer.from(shadow), blend: 'multiply' }]));
  expect(flat((await ocr([photo])).text)).toBe(sentence);
});

const russian = 'Покупатель обязуется оплатить товар не позднее десятого числа каждого месяца после получения счета.';

test.skipIf(!installedModels().has('rus'))("reads with one of the system's models", { tags: 'slow' }, async () => {
  const { text, pdf } = await ocr([scanOf(russian)], { languages: ['rus', 'eng'] });
  expect([flat(text), flat(pdfText(pdf))]).toEqual([russian, russian]);
});

test('says how to add a model that is not installed', async () => {
  await expect(ocr([scan], { languages: ['xyz_old'] })).rejects.toMatchObject({
    code: 'language_unavailable',
    message: expect.stringMatching(/deu.*apt-get install tesseract-ocr-xyz-old/),
  });
});

const blurred = () => changed(scanOf(sentence.repeat(2)), (image) => image.blur(6));

test.each([
  ['is blurred', blurred, /300 dpi/],
  ['is in another script', () => scanOf(russian), /"languages"/],
  [
    'would lose its accents',
    () => scanOf('Vi ska betala för varje månad, och det är inte svårt att få ett svar från oss.'),
    /tesseract-ocr-swe/,
  ],
  [
    'is in Slovak',
    () =>
      scanOf(
        'Ďakujeme vám za objednávku, ktorú sme prijali. Ak tovar nie je v poriadku, môžete ho vrátiť alebo vymeniť.',
      ),
    /in Slovak .*tesseract-ocr-slk/,
  ],
  [
    'is in Catalan, which shares many words with Spanish and French',
    () =>
      scanOf(
        'Us enviem la factura amb els preus dels articles. Si teniu cap dubte sobre aquesta comanda, podeu trucar demà.',
      ),
    /tesseract-ocr-cat/,
  ],
])('fails at a page that %s', { tags: 'slow' }, async (_, page, remedy) => {
  const error = await ocr([scan, page()]).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: 'unreadable_scan', message: expect.stringMatching(/^Page 2 of "scan.pdf"/) });
  expect(error.message).toMatch(remedy);
});

const withMark = (mark) =>
  scanOf(`<style>@page { size: 400pt 260pt }</style>${sentence} ${sentence}${mark}<p>${sentence}`);

test.each([
  ['is smudged', '<p style="filter: blur(2.2px)">The total that is due comes to 4,250 euros and no more.</p>'],
  ['is in another script', `<p>${russian.slice(0, 44)}</p>`],
])('fails at one line that %s, and keeps the others when it is not strict', { tags: 'slow' }, async (_, line) => {
  const [page, options] = [withMark(line), { languages: ['eng'] }];
  const message = expect.stringMatching(/^A line on page 1 /);
  await expect(ocr([page], options)).rejects.toMatchObject({ code: 'unreadable_scan', message });
  const { text, warnings } = await ocr([page], { ...options, strict: false });
  expect([flat(text), warnings]).toEqual([Array(3).fill(sentence).join(' '), [message]]);
});

test.each(['#808080; padding: 8pt 4pt 30pt', '#999; padding: 22pt 4pt 2pt', '#aaa; padding: 22pt 4pt 8pt'])(
  'reads the whole of a line on a banner of %s',
  { tags: 'slow' },
  async (style) => {
    const motto = 'The Harbour Authority of the Northern Isles';
    const banner = `<div style="background: ${style}; font: 10pt sans-serif">${motto}</div>`;
    const { text } = await ocr([
      scanOf(`<style>@page { size: 400pt 260pt }</style>${banner}<p>${sentence} ${sentence}`),
    ]);
    expect(flat(text)).toBe(`${motto} ${sentence} ${sentence}`);
  },
);

test('reads a slanted stamp, and takes a signature, a rule and a shaded bar for no writing', {
  tags: 'slow',
}, async () => {
  const stamp =
    '<p style="margin: 30pt 90pt; width: 125pt; rotate: -18deg; border: solid; font: bold 20pt sans-serif; color: #b22; padding: 4pt">REJECTED</p>';
  const signature =
    '<svg height=70><path d="M9 60c20-60 35-50 20 0s30-40 35-14 14-28 24-4 14-20 20 0 20-55 24-14 50 10 70-9" fill="none" stroke="navy" stroke-width="2"/></svg>';
  const bar = '<hr><div style="height: 12pt; background: #777"></div>';
  const { text, pdf } = await ocr([withMark(stamp), withMark(signature + bar)], { languages: ['eng'] });
  expect(flat(text.split('\f')[0])).toBe(`${sentence} ${sentence} ${sentence} REJECTED`);
  const [left, top] = boxOf('REJECTED', pdf);
  expect([left > 95 && left < 135, top > 90 && top < 135]).toEqual([true, true]);
});

test('goes on without the text of an unreadable page when it is not strict', async () => {
  const { text, warnings } = await ocr([blurred(), scan], { strict: false });
  expect([flat(text), warnings]).toEqual([sentence, [expect.stringMatching(/^Page 1 .* could not be read/)]]);
});

test('takes blank and photo pages in a readable document, but not a photo alone', { tags: 'slow' }, async () => {
  const landscape = `<svg width="800" height="400"><filter id="f"><feTurbulence baseFrequency=".02" numOctaves="4" seed="3"/></filter>
    <rect width="800" height="400" fill="#cde"/><rect y="180" width="800" height="220" fill="#463"/><rect width="800" height="400" filter="url(#f)"/></svg>`;
  const [photo, blank] = [changed(Buffer.from(landscape), (image) => image), scanOf('&nbsp;')];
  const { text, warnings } = await ocr([blank, scan, photo]);
  expect(text.split('\f').map(flat)).toEqual(['', sentence, '', '']);
  expect(warnings).toEqual([1, 3].map((page) => `No text was found on page ${page} of "scan.pdf".`));
  await expect(ocr([photo])).rejects.toMatchObject({ code: 'unreadable_scan' });
});
