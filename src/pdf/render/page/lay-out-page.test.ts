import sharp from 'sharp';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { judge, pageCount, pdfInfo, pdfText, qpdfProblems } from '../../../../test/support/pdf-judges.js';
import {
  countPixels,
  fontsOf,
  isBlue,
  isRed,
  monoFont,
  redSquare,
  words,
} from '../../../../test/support/printed-pages.js';
import { sharedRenderer } from '../../../../test/support/renderer.js';
import { startSite } from '../../../../test/support/site.js';

const renderer = sharedRenderer();
const site = await startSite({
  '/logo.png': (_, response) => response.setHeader('content-type', 'image/png').end(redSquare),
  '/moved.png': (_, response) => response.writeHead(302, { location: 'logo.png' }).end(),
  '/css/head.css': '@import url("font.css"); b{font:12px own;display:block;height:80px;background:url(../logo.png)}',
  '/css/font.css': '@font-face{font-family:own;src:url(/font)}',
  '/font': (_, response) => response.end(monoFont),
  '/a5.css': (_, response) => response.setHeader('content-type', 'text/css').end('@media print{@page{size:A5}}'),
});
afterAll(() => site.close());

const render = (request) => renderer.render({ owner: 'a', ...request }, { timeoutMs: 120_000 });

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

test('a style sheet is applied before printing, however long the browser takes over it', { tags: 'slow' }, async () => {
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
  ['@page{margin:1in!important}', '10pt 50pt', 50, 10],
  ['@page :first{margin-top:1in}', '10pt 50pt', 50, 72],
  ['@page :first{margin:1in}@page{margin:2in!important}', 5, 72, 72],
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
  expect(countPixels(bytes, isRed)).toBeGreaterThan(55 * 55);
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
  expect(fontsOf(bytes)).toContain('LiberationMono');
  expect(countPixels(bytes, isRed)).toBeGreaterThan(500 * 55);
});

test("a document's content security policy holds back neither the options nor the next document", async () => {
  const html = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'">a`;
  expect(pdfInfo((await render({ html, format: 'A5' })).bytes)['Page size']).toContain('A5');
  const { bytes } = await render({ html: `<img src="${site.url}/logo.png">` });
  expect(countPixels(bytes, isRed)).toBeGreaterThan(55 * 55);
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

const sizesInMm = (pdf) =>
  [...`${judge('pdfinfo', pdf, (path) => ['-l', '9', path]).stdout}`.matchAll(/size: +([\d.]+) x ([\d.]+)/g)].map(
    (match) =>
      match
        .slice(1)
        .map((points) => Math.round((points * 25.4) / 72 / 2) * 2)
        .join('x'),
  );

test.each([
  ['@page other{size:A4 landscape}', { format: 'A4' }, ['210x298', '298x210']],
  ['@page other{size:landscape}', { format: 'Letter', header: 'Head' }, ['216x280', '280x216']],
  ['@page other{size:portrait}', { landscape: true, margin: '1in' }, ['298x210', '210x298']],
  ['@page :first{size:100mm 100mm}', { format: 'A4' }, ['100x100', '210x298']],
])('the more specific rule %j wins over the options %j', async (css, options, sizes) => {
  const html = `<style>${css}</style><p>one<p style="page:other">two`;
  expect(sizesInMm((await render({ html, ...options })).bytes)).toEqual(sizes);
});

test.each([
  ['@page :first{margin:0}', {}],
  ['@page :first{margin:0}', { margin: '25mm', format: 'A4' }],
  ['@page cover{margin:0}.cover{page:cover}', {}],
])('a cover under %j and %j fills one page, with no header or footer', async (css, options) => {
  const style = `${css}body{margin:0}.cover{width:210mm;height:297mm;background:red;break-after:page}`;
  const html = `<style>${style}</style><div class=cover>Title</div>Inside`;
  const { bytes, pages } = await render({ html, header: 'Head', footer: 'Foot', ...options });
  expect(pages).toBe(2);
  expect([1, 2].map((page) => words(bytes, page).map(({ text }) => text))).toEqual([
    ['Title'],
    ['Head', 'Inside', 'Foot'],
  ]);
  expect(countPixels(bytes, isRed)).toBeGreaterThan(590 * 838);
});

test.each([
  ['@page :first{margin:2mm}', 20],
  ['@page{margin:8em}', 96],
])('under %j the body starts below the header, and no higher than it asks', async (css, top) => {
  const [head, body] = words((await render({ html: `<style>${css}</style>Body`, header: 'Head' })).bytes);
  expect([head.text, body.text]).toEqual(['Head', 'Body']);
  expect(body.top).toBeGreaterThan(Math.max(head.bottom, top));
});

test.each([
  ['a rule for body', '<html><head><style>BODY{font-size:40px;color:blue}</style></head><body>Big</body></html>'],
  ['an attribute of body', '<body style="font-size:40px;color:blue">Big'],
  ['a class of body', '<style>html>body.a div{font-size:40px;color:blue}</style><body class=a><div>Big</div>'],
  ['variables of the root', '<style>:root{--c:blue}@media print{*{font-size:40px;color:var(--c)}}</style>Big'],
  ['a stray brace', '<style>a{}} div,body{font-size:40px;color:blue}</style>Big'],
])('a part that is styled by %s keeps that to itself', async (_name, styled) => {
  for (const parts of [
    { header: styled, footer: '<div>Small</div>' },
    { header: '<div>Small</div>', footer: styled },
  ]) {
    const { bytes } = await render({ html: '', ...parts });
    const heights = Object.fromEntries(words(bytes).map(({ text, top, bottom }) => [text, bottom - top]));
    expect(heights.Big).toBeGreaterThan(30);
    expect(heights.Small).toBeLessThan(14);
    expect(countPixels(bytes, isBlue)).toBeGreaterThan(100);
  }
});

test.each([
  [
    'a box',
    `<style>@font-face{font-family:own;src:url(${site.url}/font)}@page{@top-left{font-family:own;content:"Box"}}`,
  ],
  [
    'the page',
    `<style>@import "${site.url}/css/font.css";@page{font-family:own}@page :first{@top-left{content:"Box"}}`,
  ],
  [
    'an embedded font',
    `<style>@font-face{font-family:own;src:url(data:font/ttf;base64,${monoFont.toString('base64')})}@page{@top-left{font:9pt own;content:"Box"}}`,
  ],
])('a web font that only a margin box uses is printed, when named by %s', async (_name, style) => {
  const { bytes } = await render({ html: `${style}</style>Body` });
  expect(pdfText(bytes)).toContain('Box');
  expect(fontsOf(bytes)).toContain('LiberationMono');
});

test('an image that only a margin box uses is printed', async () => {
  const html = `<style>@page{margin:30mm;@top-left{content:url(${site.url}/logo.png) "Box"}}</style>Body`;
  expect(countPixels((await render({ html })).bytes, isRed)).toBeGreaterThan(55 * 55);
});

test.each([
  ['addresses in a style', `<style>${'url(a)'.repeat(100_000)}</style>`, '1000 images'],
  ['imports', `<style>${'@import "a";'.repeat(50_000)}`, '100 style sheets'],
  ['images', '<img src=a>'.repeat(5000), '1000 images'],
  ['elements', '<b>'.repeat(100_000), '10000 elements'],
  ['open rules', `<style>${'a{'.repeat(300_000)}`, '200 deep'],
  ['open elements', '<div>'.repeat(5000), '200 deep'],
  ['style sheets', '<link rel=stylesheet href=a>'.repeat(500), '100 style sheets'],
])('a header of very many %s is refused', async (_name, header, limit) => {
  await expect(render({ html: 'a', header })).rejects.toMatchObject({
    code: 'invalid_options',
    message: expect.stringContaining(limit),
  });
});

test('margins that fill the page are refused', async () => {
  await expect(render({ html: 'a', margin: '11cm' })).rejects.toMatchObject({ code: 'invalid_options' });
});

test('Chinese, Arabic and Hindi get real glyphs, and emoji their colours', async () => {
  const { bytes } = await render({ html: '<h1>😀</h1><p>中文发票<p>فاتورة<p>नमन' });
  const fonts = fontsOf(bytes);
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
  ['empty images', '<img src="data:,"><img src=""><img>a', 'a'],
  ['half a character', 'a\uD83D', 'a'],
  ['a title like a page tree', '<title>/Count 9 /Pages 1 startxref</title>b', 'b'],
])('HTML with %s prints one right page', async (_name, html, text) => {
  const { bytes, pages } = await render({ html });
  expect([pages, pdfText(bytes).replace('\uFFFD', '').trim()]).toEqual([1, text]);
});
