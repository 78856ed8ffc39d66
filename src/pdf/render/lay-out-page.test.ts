import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { judge, pageCount, pagePixels, pdfInfo, pdfText, qpdfProblems } from '../../../test/support/pdf-judges.js';
import { createTestRenderer } from '../../../test/support/renderer.js';
import { startSite } from '../../../test/support/site.js';

const renderer = createTestRenderer({ concurrency: 1 });
const logo = await sharp({ create: { width: 80, height: 80, channels: 3, background: '#f00' } })
  .png()
  .toBuffer();
const site = await startSite({
  '/logo.png': (_, response) => response.setHeader('content-type', 'image/png').end(logo),
  '/moved.png': (_, response) => response.writeHead(302, { location: 'logo.png' }).end(),
  '/css/head.css': '@import url("font.css"); b{font:12px own;display:block;height:80px;background:url(../logo.png)}',
  '/css/font.css': '@font-face{font-family:own;src:url(/font)}',
  '/font': (_, response) => response.end(readFileSync(execFileSync('fc-match', ['-f', '%{file}', 'Liberation Mono']))),
  '/a5.css': (_, response) => response.setHeader('content-type', 'text/css').end('@media print{@page{size:A5}}'),
});
afterAll(() => Promise.all([renderer.close(), site.close()]));

const render = (request) => renderer.render(request, { timeoutMs: 120_000 });
const words = (pdf, page = 1) =>
  [
    ...`${judge('pdftotext', pdf, (path) => ['-bbox', '-f', `${page}`, '-l', `${page}`, path, '-']).stdout}`.matchAll(
      /xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</g,
    ),
  ].map(([, left, top, right, bottom, text]) => ({ text, left: +left, top: +top, right: +right, bottom: +bottom }));
function countPixels(pdf, matches) {
  const { data } = pagePixels(pdf);
  let count = 0;
  for (let at = 0; at < data.length; at += 3) count += Number(matches(data[at], data[at + 1], data[at + 2]));
  return count;
}

test.each([
  ['', {}, 210, 297],
  ['', { format: 'a4' }, 210, 297],
  ['', { landscape: true }, 297, 210],
  ['', { format: 'LETTER' }, 215.9, 279.4],
  ['', { format: 'A3', landscape: true }, 420, 297],
  ['@page{size:landscape}', {}, 297, 210],
  ['@page{size:A5 landscape}', {}, 210, 148],
  ['@page{size:100mm 50mm}', {}, 100, 50],
  ['@page{size:A5}', { landscape: true }, 210, 148],
  ['@page{size:A5 landscape!important}', { landscape: false }, 148, 210],
  ['@page{size:100mm 50mm}', { landscape: false }, 50, 100],
  ['@page{size:100mm 50mm}', { format: 'A4' }, 210, 297],
  ['@page{size:A5 landscape}', { format: 'Legal' }, 355.6, 215.9],
  [`@import "${site.url}/a5.css";`, { landscape: true }, 210, 148],
])('CSS %j with options %j gives %d by %d mm', async (css, options, width, height) => {
  const { bytes } = await render({ html: `<style>${css}</style>a`, ...options });
  const [across, , down] = pdfInfo(bytes)['Page size'].split(' ');
  expect(Math.abs(across - (width * 72) / 25.4)).toBeLessThan(1);
  expect(Math.abs(down - (height * 72) / 25.4)).toBeLessThan(1);
});

test('a style sheet is applied before printing, however long the browser takes over it', async () => {
  const slowToRead = `${Array.from({ length: 30_000 }, (_, n) => `.c${n}{color:red}`).join('')}@page{size:A5}`;
  const sheets = await startSite({
    '/outer.css': (_request, response) => response.setHeader('content-type', 'text/css').end('@import "inner.css";'),
    '/inner.css': (_request, response) => response.setHeader('content-type', 'text/css').end(slowToRead),
  });
  onTestFinished(sheets.close);
  const html = `<style>@import "${sheets.url}/outer.css";</style>a`;
  const printed = await Promise.all(Array.from({ length: 12 }, () => render({ html, landscape: true })));
  expect(printed.map(({ bytes }) => Math.round(pdfInfo(bytes)['Page size'].split(' ')[0]))).toEqual(
    Array(12).fill(595),
  );
});

test.each([
  ['', undefined, 28, 28],
  ['@page{margin:1in}', undefined, 72, 72],
  ['@page{margin:1in}', 0, 0, 0],
  ['@page :first{margin:1in}', '10pt 50pt', 50, 10],
  ['@page{margin:1in}', { left: '100pt' }, 100, 72],
])('CSS %j with margin %j starts the text at %d, %d', async (css, margin, left, top) => {
  const [word] = words((await render({ html: `<style>body{margin:0}${css}</style>a`, margin })).bytes);
  expect(Math.abs(word.left - left)).toBeLessThan(2);
  expect(Math.abs(word.top - top)).toBeLessThan(2);
});

test.each([
  ['no margin given', '', {}, 1],
  ['a CSS margin of 0', '@page{margin:0}', {}, 1],
  ['a margin that is too small', '', { margin: '5mm' }, 1],
  ['five lines', '', {}, 5],
  ['scripts', '</style><script></script><style>', { landscape: true }, 3],
])('an unstyled header and footer are legible and clear of the body, with %s', async (_name, css, options, lines) => {
  const { bytes, pages } = await render({
    html: `<style>${css}</style>${'body<br>'.repeat(130)}`,
    header: Array(lines).fill('Head').join('<br>'),
    footer: '<span class="pageNumber"></span>/<span class="totalPages"></span>',
    ...options,
  });
  const [, , height] = pdfInfo(bytes)['Page size'].split(' ');
  const all = words(bytes, 2);
  const [header, body, [footer]] = ['Head', 'body', `2/${pages}`].map((text) =>
    all.filter((word) => word.text === text),
  );
  expect(pages).toBe(pageCount(bytes));
  expect(header).toHaveLength(lines);
  expect(Math.min(header[0].top, header[0].left, height - footer.bottom)).toBeGreaterThan(14);
  expect(header.at(-1).bottom).toBeLessThan(body[0].top);
  expect(footer.top).toBeGreaterThan(body.at(-1).bottom);
  const xml = `${judge('pdftohtml', bytes, (path) => ['-xml', '-stdout', '-zoom', '1', '-i', path]).stdout}`;
  expect(Math.min(...[...xml.matchAll(/<fontspec.* size="(\d+)"/g)].map((match) => +match[1]))).toBeOneOf([9, 10]);
});

test("a header's image is loaded and given room, and a footer alone brings no header", async () => {
  const { bytes, warnings } = await render({ html: 'body', header: `<img src="${site.url}/moved.png">` });
  expect(warnings).toEqual([]);
  expect(countPixels(bytes, (red, green) => red > 200 && green < 50)).toBeGreaterThan(55 * 55);
  expect(words(bytes)[0].top).toBeGreaterThan(77);
  expect(words((await render({ html: 'body', footer: 'foot' })).bytes).map(({ text }) => text)).toEqual([
    'body',
    'foot',
  ]);
});

test("a header's style sheets bring their fonts and images", async () => {
  const header = `<link rel="preconnect" href="${site.url}"><link href='${site.url}/css/head.css' rel=stylesheet><b>Head</b>`;
  const { bytes, warnings } = await render({ html: 'body', header });
  expect(warnings).toEqual([]);
  expect(`${judge('pdffonts', bytes, (path) => [path]).stdout}`).toContain('LiberationMono');
  expect(countPixels(bytes, (red, green) => red > 200 && green < 50)).toBeGreaterThan(500 * 55);
});

test("a document's content security policy holds back neither the options nor the next document", async () => {
  const html = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'">a`;
  expect(pdfInfo((await render({ html, format: 'A5' })).bytes)['Page size']).toContain('A5');
  const { bytes } = await render({ html: `<img src="${site.url}/logo.png">` });
  expect(countPixels(bytes, (red, green) => red > 200 && green < 50)).toBeGreaterThan(55 * 55);
});

test('an embedded SVG in a footer is given room', async () => {
  const svg = btoa('<svg xmlns="http://www.w3.org/2000/svg" width="200" height="200"><text y="20">logo</text></svg>');
  const { bytes } = await render({
    html: 'body<br>'.repeat(99),
    footer: `<img src="data:image/svg+xml;base64,${svg}">`,
  });
  const [lastOfBody, logoText] = words(bytes).slice(-2);
  expect(logoText.text).toBe('logo');
  expect(lastOfBody.bottom).toBeLessThan(logoText.top);
});

test('margins that fill the page are refused', async () => {
  await expect(render({ html: 'a', margin: '11cm' })).rejects.toMatchObject({ code: 'invalid_options' });
});

test('Chinese, Arabic and Hindi get real glyphs, and emoji their colours', async () => {
  const { bytes } = await render({ html: '<h1>😀</h1><p>中文发票<p>فاتورة<p>नमन' });
  const fonts = `${judge('pdffonts', bytes, (path) => [path]).stdout}`;
  for (const text of ['中文发票', 'فاتورة', 'नमन']) expect(pdfText(bytes).normalize('NFKC')).toContain(text);
  expect(fonts).toMatch(/Devanagari/);
  expect(countPixels(bytes, (red, green, blue) => red > 200 && green > 150 && blue < 100)).toBeGreaterThan(100);
  expect(qpdfProblems(bytes)).toBe('');
});

test('backgrounds are printed, and a page without one is transparent', async () => {
  const alphaAndBlue = async (css) => {
    const { bytes } = await render({ html: `<style>@page{size:50mm 50mm;margin:0}${css}</style>a` });
    const { stdout } = judge('pdftocairo', bytes, (path) => ['-png', '-transp', '-singlefile', path, '-']);
    return [
      ...(await sharp(stdout).extract({ left: 150, top: 150, width: 1, height: 1 }).ensureAlpha().raw().toBuffer()),
    ];
  };
  expect((await alphaAndBlue(''))[3]).toBe(0);
  expect(await alphaAndBlue('body{background:#00f}')).toEqual([0, 0, 255, 255]);
});

test.each([
  ['nothing', '', ''],
  ['a byte-order mark', '\uFEFF<!doctype html>é', 'é'],
  ['a wrong charset', '<meta charset="windows-1252">é<script></script>', 'é'],
  ['text that fades in', '<style>@keyframes a{from{opacity:0}}p{animation:a 9s 9s both}</style><p>a', 'a'],
  ['broken images', '<img src="data:,"><img src=""><img><img src="ftp:">a', 'a'],
  ['half a character', 'a\uD83D', 'a'],
  ['a title like a page tree', '<title>/Count 9 /Pages 1 startxref</title>b', 'b'],
])('HTML with %s prints one right page', async (_name, html, text) => {
  const { bytes, pages } = await render({ html });
  expect([pages, pdfText(bytes).replace('\uFFFD', '').trim()]).toEqual([1, text]);
});
