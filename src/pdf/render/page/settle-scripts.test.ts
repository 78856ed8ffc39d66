import { readFileSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { pdfText } from '../../../../test/support/pdf-judges.js';
import { countPixels, isRed, redSquare } from '../../../../test/support/printed-pages.js';
import { sharedRenderer } from '../../../../test/support/renderer.js';
import { startSite } from '../../../../test/support/site.js';

const renderer = sharedRenderer();
const chartJs = readFileSync(new URL('../../../../node_modules/chart.js/dist/chart.umd.js', import.meta.url));
let lateRequests = 0;
const site = await startSite({
  '/chart.js': (_, response) => response.setHeader('content-type', 'text/javascript').end(chartJs),
  '/red.png': (_, response) => response.end(redSquare),
  '/data': (_, response) => response.setHeader('access-control-allow-origin', '*').end('data'),
  '/late': (_, response) => response.end(`${++lateRequests}`),
  '/reloads': 'figures<script>setTimeout(() => location.reload(), 3000)</script>',
  '/frame': '<body><script>setTimeout(() => document.body.append("final"), 600)</script>',
  '/animated': `<body><script>let n = 0; cancelAnimationFrame(requestAnimationFrame(() => document.body.append('cancelled')));
    (function step() { ++n < 10 ? requestAnimationFrame(step) : document.body.append('final') })()</script>`,
  '/observing': `<p id=out>early</p><script>
    new IntersectionObserver((all) => all.some((entry) => entry.isIntersecting) && (out.textContent = 'final')).observe(out)</script>`,
});
afterAll(() => site.close());

const render = (html, options?) =>
  renderer.render({ owner: 'a', html: `<!doctype html>${html}`, ...options }, { timeoutMs: 120_000 });
const withScript = (script) => `<p id=out>early</p><script type=module>${script}</script>`;
const finish = 'out.textContent = "final"';

test('Chart.js with default settings prints the bars that it would without animation', async () => {
  const redArea = async (options) => {
    const data = { labels: ['a', 'b'], datasets: [{ data: [40, 100], backgroundColor: 'red' }] };
    const chart = `new Chart(c, ${JSON.stringify({ type: 'bar', data, options })})`;
    const { bytes } = await render(
      `<canvas id=c></canvas><script src="${site.url}/chart.js"></script><script>${chart}</script>`,
    );
    return countPixels(bytes, isRed);
  };
  const [animated, still] = await Promise.all([redArea({}), redArea({ animation: false })]);
  expect(still).toBeGreaterThan(20_000);
  expect(animated).toBe(still);
});

test('a WebGL canvas is printed', async () => {
  const { bytes } = await render(`<canvas id=c></canvas><script>const gl = c.getContext('webgl');
    gl.clearColor(1, 0, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT)</script>`);
  expect(countPixels(bytes, isRed)).toBeGreaterThan(20_000);
});

test.each([
  ['a timer', withScript(`setTimeout(() => ${finish}, 1200)`)],
  [
    'pauses in a row',
    withScript(`for (const ms of [400, 400, 400]) await new Promise((end) => setTimeout(end, ms)); ${finish}`),
  ],
  [
    'an interval',
    withScript(
      `let n = 0; const id = setInterval(() => { out.textContent = ++n; if (n > 8) clearInterval(id), ${finish} }, 50)`,
    ),
  ],
  [
    'a request after a timer',
    withScript(`setTimeout(() => fetch('${site.url}/data').then((r) => r.text()).then(() => ${finish}), 300)`),
  ],
  [
    'a worker',
    withScript(`const worker = new Worker(URL.createObjectURL(new Blob(['onmessage = () => setTimeout(postMessage, 400, 1)'])));
    worker.onmessage = () => ${finish}; worker.postMessage(1)`),
  ],
  ["another site's frame", `<iframe src="${site.url}/frame"></iframe>`],
  ['an animated frame out of view', `<iframe style="margin-top:1500px" src="${site.url}/animated"></iframe>`],
  ['a frame that waits to be seen', `<iframe style="margin-top:1500px" src="${site.url}/observing"></iframe>`],
  [
    'a loop that changes nothing',
    withScript(`${finish}; setInterval(() => {}, 50); (function again() { requestAnimationFrame(again) })()`),
  ],
])('a page with %s is printed as it ends', async (_name, html) => {
  const { bytes, warnings } = await render(html);
  expect([pdfText(bytes).trim(), warnings]).toEqual(['final', []]);
});

test('a still page is printed within a few frames, whatever timers lie far ahead', async () => {
  // A resize observer that is set off again runs once in each frame, and is no activity that is waited for.
  const html = withScript(`let frames = 0;
    const observer = new ResizeObserver(() => { frames += 1; observer.disconnect(); Promise.resolve().then(() => observer.observe(out)) });
    observer.observe(out);
    setTimeout(() => out.remove(), 60_000);
    clearTimeout(setTimeout(() => out.remove(), 3000));
    onbeforeprint = () => { out.textContent = frames };`);
  const { bytes, warnings } = await render(html);
  expect(warnings).toEqual([]);
  expect(Number.parseInt(pdfText(bytes), 10)).toBeLessThan(30);
});

test.each([
  ['fills the page', withScript(`setTimeout(() => ${finish}, 30_000)`)],
  ['ends a pause', withScript(`await new Promise((end) => setTimeout(end, 30_000)); ${finish}`)],
  ['repeats', withScript(`setInterval((text) => { if (text) out.append(text) }, 30_000, 'final')`)],
  ['sets another', withScript(`setTimeout(() => setTimeout(() => ${finish}, 20_000), 20_000)`)],
  [
    'follows a shorter one',
    withScript(`let due; setTimeout(() => due && (${finish}), 30_000); setTimeout(() => { due = true }, 20_000)`),
  ],
  ['fills a field', `early<input id=field><script>setTimeout(() => { field.value = 'final' }, 30_000)</script>`],
  ['asks for data', withScript(`setTimeout(() => fetch('${site.url}/late'), 30_000)`)],
  ['loads an image', withScript(`setTimeout(() => { new Image().src = '${site.url}/late' }, 30_000)`)],
  ['leaves the page', withScript(`setTimeout(() => { location = '${site.url}/late' }, 30_000)`)],
  ['is in a frame', `early<iframe srcdoc="<script>setTimeout('document.body.append(1)', 30000)</script>"></iframe>`],
])('a long timer that %s is named in a warning, and has no effect', async (_name, html) => {
  const { bytes, warnings } = await render(html);
  expect([pdfText(bytes).trim(), warnings]).toEqual([
    'early',
    [expect.stringContaining('a timer that would change it')],
  ]);
  expect(lateRequests).toBe(0);
});

test('short timers that together outlast the wait are named in a warning', async () => {
  const { warnings } = await render(withScript(`setTimeout(() => setTimeout(() => ${finish}, 4900), 4000)`));
  expect(warnings).toEqual([expect.stringContaining('a timer that would change it')]);
});

test('a long timer gives no warning if it changes nothing, or if the job says when the page is ready', async () => {
  const idle = withScript(`clearTimeout(setTimeout(() => ${finish}, 30_000));
    const cancelled = setTimeout(() => ${finish}, 30_000);
    setTimeout(() => clearTimeout(cancelled), 20_000);
    await Promise.race([fetch('${site.url}/data'), new Promise((_, fail) => setTimeout(fail, 30_000))]);
    (function beat() { setTimeout(beat, 30_000) })()`);
  expect((await render(idle)).warnings).toEqual([]);
  expect((await render(withScript(`setTimeout(() => ${finish}, 30_000)`), { wait_for: '#out' })).warnings).toEqual([]);
});

test('a page that never settles is printed with a warning, and with what loads on scrolling', async () => {
  const { bytes, warnings, pages } = await render(
    `<div style="height:2500px"></div>${withScript(`
    setInterval(() => { document.title = Math.random(); fetch('${site.url}/data') }, 30);
    new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && (${finish})).observe(out)`)}`,
  );
  expect(warnings).toEqual([expect.stringContaining('still changing after 5 s')]);
  expect(pdfText(bytes, { page: pages }).trim()).toBe('final');
});

test('a page that reloads itself is printed', async () => {
  const { bytes } = await renderer.render({ url: `${site.url}/reloads` }, { timeoutMs: 120_000 });
  expect(pdfText(bytes).trim()).toBe('figures');
});

test.each([
  [
    'an observer',
    `new IntersectionObserver((all) => all.forEach((entry) => entry.isIntersecting && show())).observe(image)`,
  ],
  [
    'an observer that hides it again',
    `new IntersectionObserver(([entry]) => entry.isIntersecting ? show() : image.removeAttribute('src')).observe(image)`,
  ],
  [
    'a listener that waits for scrolling to stop',
    `let id; addEventListener('scroll', () => { clearTimeout(id); id = setTimeout(() => {
    const { top } = image.getBoundingClientRect(); if (top > 0 && top < innerHeight) show() }, 100) })`,
  ],
])('an image that is loaded by %s is printed', async (_name, script) => {
  const gap = '<div style="height:2300px"></div>';
  const { bytes } = await render(`${gap}<img id=image width=80 height=80>${gap}
    <script>const show = () => { image.src = '${site.url}/red.png' }; ${script}</script>`);
  expect(countPixels(bytes, isRed, 3)).toBeGreaterThan(55 * 55);
});

test('a page that grows as it is scrolled is followed to its end, or cut off with a warning', async () => {
  const feed = (posts) =>
    render(`<script>let n = 0; onscroll = onload = () => {
    if (n < ${posts} && scrollY + 2 * innerHeight > document.body.offsetHeight)
      document.body.insertAdjacentHTML('beforeend', '<p style="height:2000px">post' + ++n) }</script>`);
  const [finite, endless] = await Promise.all([feed(4), feed('Infinity')]);
  expect([
    pdfText(finite.bytes)
      .match(/post\d/g)
      .at(-1),
    finite.warnings,
  ]).toEqual(['post4', []]);
  expect(endless.warnings).toEqual([expect.stringContaining('still changing')]);
});
