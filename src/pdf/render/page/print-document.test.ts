import sharp from 'sharp';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { pageCount, pdfInfo, pdfText, qpdfJson } from '../../../../test/support/pdf-judges.js';
import { countPixels, isRed, words } from '../../../../test/support/printed-pages.js';
import { sharedRenderer } from '../../../../test/support/renderer.js';
import { startSite } from '../../../../test/support/site.js';

const renderer = sharedRenderer();
const site = await startSite();
afterAll(() => site.close());

const render = async (request) => (await renderer.render({ owner: 'a', ...request }, { timeoutMs: 120_000 })).bytes;
const textOf = async (request) =>
  pdfText(await render(request))
    .trim()
    .replace(/\s+/g, ' ');
const sizeOf = (pdf) =>
  pdfInfo(pdf)
    ['Page size'].match(/[\d.]+/g)
    .slice(0, 2)
    .map(Number);
const near = (...points) => points.map((value) => expect.closeTo(value, -0.4));
const chapters = ['One', 'Two', 'Three'].map((title) => `<h1 style="break-before:page">${title}</h1>`).join('');

describe('the paper', () => {
  const css = '<style>@page{size:200pt 300pt;margin:50pt}body{margin:0}</style>a';
  test.each([
    [{ width: '2in', height: '5in' }, [144, 360]],
    [{ width: '5in', height: '2in' }, [360, 144]],
    [{ width: '2in', height: '5in', landscape: true }, [360, 144]],
    [{ width: '5in' }, [360, 300]],
    [{ width: '5in', height: '6in', prefer_css_size: true }, [200, 300]],
  ])('with %j is %j points', async (options, size) => {
    expect(sizeOf(await render({ html: css, ...options }))).toEqual(near(...size));
  });

  test('prefer_css_margin keeps the margin of the CSS', async () => {
    const left = async (options) => words(await render({ html: css, margin: '10pt', ...options }))[0].left;
    expect([await left({}), await left({ prefer_css_margin: true })]).toEqual(near(10, 50));
  });

  test.each(['', '<!doctype html>'])('single_page is as high as the content, with "%s"', async (doctype) => {
    const html = (height) => `${doctype}<body style="margin:0"><div style="height:${height}pt">${chapters}</div>End`;
    for (const height of [200, 3000]) {
      const pdf = await render({ html: html(height), single_page: true, width: '80mm', footer: 'Foot' });
      expect([pageCount(pdf), pdfText(pdf).match(/\w+/g).join()]).toEqual([1, 'One,Two,Three,End,Foot']);
      expect(sizeOf(pdf)[1] - height).toBeLessThan(110);
    }
  });

  test('single_page fails where it cannot hold the content', async () => {
    const single = (height) => render({ html: `<div style="height:${height}"></div>a`, single_page: true });
    await expect(single('100vh')).rejects.toMatchObject({ code: 'content_clipped' });
    await expect(single('201in')).rejects.toMatchObject({ code: 'output_too_large' });
  });
});

test('pages keeps those named, with their own numbers', async () => {
  const footer = '<span class=pageNumber></span>/<span class=totalPages></span>';
  expect(await textOf({ html: chapters, pages: '1, last', footer })).toBe('One 1/3 Three 3/3');
  await expect(render({ html: chapters, pages: '2-4' })).rejects.toThrow('has 3 pages');
});

test('outline, tagged and background hold for their own job', async () => {
  const html = `<body style="background:red">${chapters}`;
  const factsOf = async (options) => {
    const pdf = await render({ html, ...options });
    return [
      qpdfJson(pdf)
        .outlines.map(({ title }) => title)
        .join(),
      pdfInfo(pdf).Tagged,
      countPixels(pdf, isRed) > 0,
    ];
  };
  expect(await factsOf({ outline: true })).toEqual(['One,Two,Three', 'yes', true]);
  expect(await factsOf({ tagged: false, background: false })).toEqual(['', 'no', false]);
  expect(await factsOf({})).toEqual(['', 'yes', true]);
});

test('media and its features hold for their own job', async () => {
  const html = `<style>@media screen{p::before{content:"screen "}}
    @media (prefers-color-scheme:dark){p::after{content:" dark"}}</style><p>text`;
  const options = { media: 'screen', media_features: { 'prefers-color-scheme': 'dark' } };
  expect([await textOf({ html, ...options }), await textOf({ html })]).toEqual(['screen text dark', 'text']);
});

test('the time zone, locale and user agent hold for their own job, and in frames of other sites', async () => {
  const script = `<script>document.write([new Date(0).getHours(), (1.5).toLocaleString(), navigator.language,
    navigator.userAgent.slice(0, 7)].join(' '))</script>`;
  site.routes['/frame'] = ({ headers }, response) =>
    response
      .setHeader('content-type', 'text/html')
      .end(`${headers['user-agent'].slice(0, 7)} ${/^de/.test(headers['accept-language'])} ${script}`);
  const html = `<p>${script}</p><iframe width=600 src="${site.url}/frame"></iframe>`;
  const options = { timezone: 'asia/tokyo', locale: 'de_DE', user_agent: 'Printer' };
  expect(await textOf({ html, ...options })).toBe('9 1,5 de-DE Printer Printer true 9 1,5 de-DE Printer');
  expect(await textOf({ html })).toBe('0 1.5 en-US Mozilla Mozilla false 0 1.5 en-US Mozilla');
  expect(await textOf({ html: script, ...options })).toBe('9 1,5 de-DE Printer');
  expect(await textOf({ html: script })).toBe('0 1.5 en-US Mozilla');
});

test('wait_for_expression waits until it is true, and fails on an exception', async () => {
  // The page itself is still, so only the expression's own calls change it.
  const html = '<p id=count>0</p>';
  const expression = '(count.textContent = Number(count.textContent) + 1) === 3';
  for (const wait_for_expression of [expression, `async () => ${expression}`]) {
    expect(await textOf({ html, wait_for_expression, wait_for: [1, '#count'] })).toBe('3');
  }
  await expect(render({ html, wait_for_expression: 'app.ready' })).rejects.toThrow('app is not defined');
});

test("headers and cookies go to the url's own origin only, also across redirects", async () => {
  const seen = {};
  const note = (name, answer) => (request, response) => {
    seen[name] = [request.headers['x-token'], request.headers.cookie];
    answer(response.setHeader('content-type', 'text/html'));
  };
  const moveTo = (location) => (response) => response.writeHead(302, { location }).end();
  const other = await startSite({
    '/via': note('via', moveTo(`${site.url}/page`)),
    '/frame': note('frame', (response) => response.end()),
  });
  onTestFinished(other.close);
  site.routes['/start'] = note('start', moveTo(`${other.url}/via`));
  site.routes['/away'] = note('away', moveTo(`${other.url}/frame`));
  site.routes['/page'] = note('page', (response) =>
    response.end('<script>document.write(document.cookie)</script><iframe src=away></iframe>'),
  );
  const url = `${site.url}/start`;
  expect(await textOf({ url, headers: { 'X-Token': 'secret' }, cookies: { session: 'abc' } })).toBe('session=abc');
  const [own, none] = [
    ['secret', 'session=abc'],
    [undefined, undefined],
  ];
  expect(seen).toEqual({ start: own, via: none, page: own, away: own, frame: none });
  expect([await textOf({ url }), seen.page]).toEqual(['', none]);
});

test('fail_on decides which statuses and exceptions fail a job', async () => {
  const url = `${site.url}/absent`;
  expect(await textOf({ url, fail_on: { statuses: ['5xx'] } })).toBe('Not here');
  const lenient = { html: `<img src="${url}"><script>null.a</script>`, strict: false };
  const codeOf = (fail_on) =>
    render({ ...lenient, fail_on }).then(
      () => 'printed',
      ({ code }) => code,
    );
  expect(await codeOf({ resource_statuses: ['4xx'] })).toBe('resource_failed');
  expect(await codeOf({ resource_statuses: [404], ignore_hosts: ['127.0.0.1'] })).toBe('printed');
  expect(await codeOf({ resource_statuses: [500], unreachable_resources: true })).toBe('printed');
  expect(await codeOf({ script_errors: true })).toBe('script_failed');
  await expect(
    render({ html: '<img src=a>', strict: false, fail_on: { unreachable_resources: true } }),
  ).rejects.toThrow('fail_on');
});

test('a Markdown file is put into the page, without its scripts and styles', async () => {
  const markdown =
    '# Title\n\n| a | b |\n| - | - |\n| 1 | 2 |\n\n<script>document.write("ran")</script><p style="display:none">kept';
  const files = [{ name: 'a.md', bytes: Buffer.from(markdown) }];
  const html = (name) => `Before<paperhook-markdown src="${name}"></paperhook-markdown><p>After`;
  expect(await textOf({ html: html('a.md'), files })).toBe('Before Title ab 12 kept After');
  await expect(render({ html: html('b.md'), files })).rejects.toThrow('b.md was not loaded');
});

describe('a screenshot', () => {
  const html = `<style>@media screen{p{background:red}}</style><body style="margin:0;height:900px">
    <p style="position:absolute;margin:0;left:10px;top:700px;width:50px;height:20px">`;
  const shoot = async (image, more = {}) => {
    const picture = sharp(await render({ html, width: 400, height: 300, image, ...more }));
    const { format, width, height } = await picture.metadata();
    const pixels = await picture.ensureAlpha().raw().toBuffer();
    return {
      shape: `${format} ${width}x${height}`,
      pixels,
      at: (x, y) => [...pixels.subarray((y * width + x) * 4).subarray(0, 4)],
    };
  };
  const [red, white] = [
    [255, 0, 0, 255],
    [255, 255, 255, 255],
  ];

  test.each([
    [{}, 'png 400x900', [20, 710], red],
    [{ full_page: false, type: 'jpeg', quality: 50 }, 'jpeg 400x300', [0, 0], white],
    [{ selector: 'p', scale: 2 }, 'png 100x40', [99, 39], red],
    [{ clip: { x: 5, y: 700, width: 30, height: 10 } }, 'png 30x10', [5, 0], red],
    [{ transparent: true, type: 'webp', quality: 100 }, 'webp 400x900', [0, 0], [0, 0, 0, 0]],
  ])('with %j is a %s', async (image, shape, [x, y], colour) => {
    const taken = await shoot(image);
    expect([taken.shape, taken.at(x, y)]).toEqual([shape, colour]);
  });

  test('carries a mark', async () => {
    const { shape, pixels } = await shoot({ type: 'jpeg', full_page: false }, { mark: 'TEST' });
    expect(shape).toBe('jpeg 400x300');
    expect(pixels.filter((value, index) => index % 4 === 0 && value < 220).length).toBeGreaterThan(3000);
  });

  test('of a long page shows its end', async () => {
    const long = '<body style="margin:0"><div style="height:30000px"></div><div style="height:9px;background:red">';
    expect((await shoot({}, { html: long, width: 50 })).at(0, 30_005)).toEqual(red);
    await expect(shoot({ type: 'webp' }, { html: long })).rejects.toMatchObject({ code: 'output_too_large' });
  });

  test('fails on what is missing', async () => {
    await expect(shoot({ selector: 'h1' })).rejects.toMatchObject({ code: 'invalid_options' });
    await expect(shoot({}, { html: '<img src=a.png>' })).rejects.toMatchObject({ code: 'resource_failed' });
  });
});
