import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { pdfText } from '../../../../test/support/pdf-judges.js';
import { fontsOf, monoFont } from '../../../../test/support/printed-pages.js';
import { sharedRenderer } from '../../../../test/support/renderer.js';
import { startSite } from '../../../../test/support/site.js';

const renderer = sharedRenderer();
const site = await startSite();
afterAll(() => site.close());

const render = (request, timeoutMs = 120_000) => renderer.render({ owner: 'a', ...request }, { timeoutMs });
const textOf = async (request) => pdfText((await render(request)).bytes).trim();
const svg = (text) =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="200" height="40"><text y="20">${text}</text></svg>`;
function serve(path, type, body, { headers = {}, status = 200, delay = 0 } = {}) {
  site.routes[path] = (request, response) => {
    const content = typeof body === 'function' ? body(request) : body;
    setTimeout(() => response.writeHead(status, { 'content-type': type, ...headers }).end(content), delay);
  };
  return site.url + path;
}
const redirect = (path, location) => serve(path, 'text/html', '', { status: 302, headers: { location } });
const bothPaths = [
  ['without scripts', ''],
  ['with scripts', '<script></script>'],
];

describe.each(bothPaths)('%s', (_name, script) => {
  test('a slow font, style sheet and images are waited for', async () => {
    const slowly = { delay: 250 };
    const css = `@font-face{font-family:own;src:url(${serve('/font', 'font/ttf', monoFont, slowly)});font-display:swap}
      @media print{p{font-family:own;height:50px;background:no-repeat url(${serve('/b', 'image/svg+xml', svg('behind'), slowly)})}}`;
    const sheet = serve('/css', 'text/css', gzipSync(css), { ...slowly, headers: { 'content-encoding': 'gzip' } });
    const image = redirect('/moved', serve('/a', 'image/svg+xml', svg('pictured'), slowly));
    const { bytes, warnings } = await render({
      html: `${script}<link rel=stylesheet href=${sheet}><p align=right>text</p><img style="margin-top:9000px" loading=lazy src=${image}>`,
    });
    expect(warnings).toEqual([]);
    expect(pdfText(bytes)).toMatch(/behind.*pictured/s);
    expect(fontsOf(bytes)).toContain('LiberationMono');
  });

  test('what cannot be loaded is named, without its secrets', async () => {
    const large = serve('/large', 'image/png', gzipSync(Buffer.alloc(33 * 2 ** 20)), {
      headers: { 'content-encoding': 'gzip' },
    });
    const sources = [`${site.url}/gone.png?token=secret`, 'logo.png', redirect('/loop', '/loop'), large];
    const { warnings } = await render({
      html: script + sources.map((source) => `<img src="${source}">`).join(''),
      strict: false,
    });
    expect(warnings.sort()).toEqual([
      `${site.url}/gone.png?… was not loaded: it answered 404.`,
      `${site.url}/large was not loaded: it is larger than 32 MiB.`,
      `${site.url}/loop was not loaded: it redirects more than 10 times.`,
      expect.stringMatching(/^logo.png was not loaded: no file of that name came/),
    ]);
  });

  test('no cookie or cached answer reaches the next job', async () => {
    let served = 0;
    const image = serve('/count', 'image/svg+xml', ({ headers }) => svg(`${++served} ${headers.cookie ?? 'clean'}`), {
      headers: { 'set-cookie': 'job=1; SameSite=None; Secure', 'cache-control': 'max-age=9999' },
    });
    const html = `${script}<img src="${image}">`;
    expect([await textOf({ html }), await textOf({ html })]).toEqual(['1 clean', '2 clean']);
  });
});

test('a warm tab keeps no style, title or page size', async () => {
  const plain = async () => (await render({ html: 'plain' })).bytes.toString('latin1').replace(/\(D:\d+.*\)/g, '');
  const before = await plain();
  await render({
    html: '<!doctype html><html lang=de><title>Secret</title><style>*{color:red}</style><!--',
    format: 'A6',
    margin: 1,
  });
  expect(await plain()).toBe(before);
});

test('cookies and storage work within a job and are gone in the next', async () => {
  const html = `<script>
    const read = () => [document.cookie, localStorage.a, sessionStorage.a, window.name].join('|');
    const before = read();
    document.cookie = 'a=1'; localStorage.a = sessionStorage.a = window.name = 1;
    document.write(before + ' then ' + read());</script>`;
  const url = serve('/storage', 'text/html', html);
  for (const request of [{ html }, { html }, { url }, { url }])
    expect(await textOf(request)).toBe('||| then a=1|1|1|1');
});

test('an address that never answers is named, and does not use up the time', async () => {
  site.routes['/never'] = () => {};
  const { warnings } = await render({ html: `<img src="${site.url}/never">`, strict: false }, 9000);
  expect(warnings).toEqual([`${site.url}/never was not loaded: it took longer than 3 s.`]);
});

describe('strict', () => {
  const gone = `${site.url}/gone`;
  const font = serve('/good-font', 'font/ttf', monoFont);
  const picture = serve('/picture', 'image/svg+xml', svg('picture'));
  const login = serve('/login', 'text/html', '<!DOCTYPE html><p>Please log in');
  const noise = serve('/noise', 'application/octet-stream', 'not what was asked for');
  const withFont = (sources, used = 'own') =>
    `<style>@font-face{font-family:own;src:${sources}}p{font-family:${used}}</style><p>text`;
  const inAnyPart = [
    ['an image', `<img src="${gone}">`, gone],
    ['a background', `<p style="background:url(${gone})">text`, gone],
    ['an image in an SVG', `<svg><image href="${gone}" width=9 height=9 /></svg>`, gone],
    ['an image that is none', `<img src="${noise}">`, noise],
    ['broken data', '<img src="data:image/png;base64,AAAA">', 'data:image/png'],
    ['an image from a mail', '<img src="cid:logo">', 'cid:logo'],
    ['a background on disk', '<p style="background:url(file:///absent.png)">text', 'file:///absent.png'],
    ['a style sheet', `<link rel=stylesheet href="${gone}">`, gone],
    ['an import that gives a login page', `<style>@import "${login}";</style>`, login],
    ['a frame', `<iframe src="${gone}"></iframe>`, gone],
    ['a font', withFont(`url(${gone}),url(${gone}2)`), gone],
    ['a font that is none', withFont(`url(${noise})`), 'font "own"'],
  ];

  test.each([
    ...inAnyPart,
    ['a script', `<script src="${gone}"></script>`, gone],
    [
      'a module that its site keeps to itself',
      `<script type=module src="${serve('/m.js', 'text/javascript', '')}"></script>`,
      'm.js',
    ],
    [
      'a changed style sheet',
      `<link rel=stylesheet crossorigin integrity="sha256-${'A'.repeat(43)}=" href="${noise}">`,
      noise,
    ],
    ['a font in a frame', `<iframe src="${serve('/framed', 'text/html', withFont(`url(${gone})`))}"></iframe>`, gone],
  ])('fails on %s, or warns when it is off', async (_name, html, named) => {
    await expect(render({ html })).rejects.toMatchObject({
      code: 'resource_failed',
      message: expect.stringContaining(named),
    });
    expect((await render({ html, strict: false })).warnings.join()).toContain(named);
  });

  test.each(inAnyPart)('fails on %s in a footer', async (_name, footer, named) => {
    const failure = { code: 'resource_failed', message: expect.stringContaining(named) };
    await expect(render({ html: 'text', footer })).rejects.toMatchObject(failure);
  });

  test('is off for a url, unless asked for', async () => {
    const url = serve('/with-gap', 'text/html', '<img src=/gone>');
    expect((await render({ url })).warnings).toEqual([`${gone} was not loaded: it answered 404.`]);
    await expect(render({ url, strict: true })).rejects.toMatchObject({ code: 'resource_failed' });
  });

  test.each([
    ['a font with another source', withFont(`url(${gone}),url(${noise}),url(${font})`)],
    ['a font that is not used', withFont(`url(${gone})`, 'serif')],
    ['a font that may be installed', withFont('local(Absent)')],
    ['an icon', `<link rel=icon href="${gone}"><link rel=apple-touch-icon href="${gone}">`],
    ['a rule that matches nothing', `<style>.absent{background:url(${gone})}</style>`],
  ])('lets %s pass without a word, in the page and in a header', async (_name, html) => {
    expect((await render({ html, header: html })).warnings).toEqual([]);
  });

  test.each([
    ['a hidden image', `<img hidden src="${gone}">`],
    ['a tracking pixel', `<img width=1 height=1 src="${gone}">`],
    ['an image with a fallback', `<img src="${gone}" onerror="this.src='${picture}'">`],
    ['a style sheet for screens', `<link rel=stylesheet media=screen href="${gone}"><script></script>`],
    ["a script's own request", `<script>fetch('${gone}').catch(() => {})</script>`],
  ])('only warns of %s, which the page does without', async (_name, html) => {
    expect((await render({ html })).warnings).toEqual([`${gone} was not loaded: it answered 404.`]);
  });

  test('a style sheet of the wrong type and a frame that forbids framing are printed', async () => {
    const sheet = serve('/plain.css', 'text/plain', 'p::after{content:"styled"}');
    const frame = serve('/unframeable', 'text/html', 'framed', { headers: { 'x-frame-options': 'DENY' } });
    const html = `<!doctype html><link rel=stylesheet href="${sheet}"><p></p><iframe src="${frame}"></iframe>`;
    expect(await textOf({ html })).toMatch(/styled\s+framed/);
  });
});

test('resources survive a dropped connection, a brief 503, compression and a raw Location', async () => {
  const failingOnce = (path, fail) => {
    site.routes[path] = (request, response) => {
      serve(path, 'image/svg+xml', svg(path.slice(1)));
      fail(request, response);
    };
    return site.url + path;
  };
  serve('/gr%C3%B6%C3%9Fe', 'image/svg+xml', svg('moved'));
  const sources = [
    failingOnce('/dropped', (request) => request.socket.destroy()),
    failingOnce('/busy', (_, response) => response.writeHead(503, { 'retry-after': '0' }).end()),
    serve('/packed', 'image/svg+xml', brotliCompressSync(svg('packed')), { headers: { 'content-encoding': 'br' } }),
    redirect('/raw', Buffer.from('/größe').toString('latin1')),
  ];
  const html = sources.map((source) => `<p><img src="${source}">`).join('');
  expect((await textOf({ html })).split(/\s+/)).toEqual(['dropped', 'busy', 'packed', 'moved']);
});

describe('scripts', () => {
  test('what they fetch after loading is printed, through dialogs and other frames', async () => {
    const data = serve('/data', 'text/plain', 'fetched', {
      delay: 200,
      headers: { 'access-control-allow-origin': '*' },
    });
    const frame = serve('/frame', 'text/html', `<img src="${serve('/inner', 'image/svg+xml', svg('framed'))}">`);
    const html = `<body onload="alert(1); print(); fetch('${data}').then(r => r.text()).then(t => out.append(t))">
      <p id=out></p><iframe src="${frame}"></iframe>`;
    expect(await textOf({ html })).toMatch(/fetched\s+framed/);
  });

  test('a WebSocket, which cannot work, is named in a warning', async () => {
    const html = `<body><script>new WebSocket('${site.url}/live').onerror = () => { document.body.id = 'failed' }</script>`;
    expect((await render({ html, wait_for: '#failed' })).warnings).toEqual([
      expect.stringMatching(/\/live .* fetch\(\)/),
    ]);
  });

  test('wait_for waits for a selector or a time, and refuses a selector that is none', async () => {
    const html = '<script>setTimeout(() => { document.body.innerHTML = "<p id=late>late" }, 300)</script>early';
    expect([await textOf({ html, wait_for: '#late' }), await textOf({ html, wait_for: 400 })]).toEqual([
      'late',
      'late',
    ]);
    await expect(render({ html, wait_for: '##' })).rejects.toMatchObject({ code: 'invalid_options' });
  });
});

describe('a url', () => {
  test('is followed through redirects that set a cookie, and through a script', async () => {
    serve('/end', 'text/html', ({ headers }) => `arrived with ${headers.cookie}`, { delay: 100 });
    serve('/script', 'text/html', '<body onload="location = \'/end\'">on the way');
    const url = serve('/start', 'text/html', '', {
      status: 302,
      headers: { location: '/script', 'set-cookie': 'a=1' },
    });
    expect(await textOf({ url })).toBe('arrived with a=1');
  });

  test('may hold a password, which its own resources use too', async () => {
    const shown = ({ headers }) => Buffer.from(headers.authorization?.slice(6) ?? '', 'base64').toString();
    serve('/private.svg', 'image/svg+xml', (request) => svg(shown(request)));
    const url = serve('/private', 'text/html', (request) => `<p>${shown(request)}</p><img src=private.svg>`);
    expect(await textOf({ url: url.replace('//', '//user:p%40ss@') })).toMatch(/^user:p@ss\s+user:p@ss$/);
  });

  test('with a password can call fetch(), and no other site gets the password', async () => {
    const tell = (request, response) =>
      response.setHeader('access-control-allow-origin', '*').end(request.headers.authorization ?? 'none');
    const other = await startSite({ '/who': tell });
    onTestFinished(other.close);
    site.routes['/who'] = tell;
    const script = `for (const url of ['who', '${other.url}/who']) document.body.append(await (await fetch(url)).text(), ' ')`;
    const url = serve('/asks', 'text/html', `<body><script type=module>${script}</script>`);
    expect(await textOf({ url: url.replace('//', '//me:pw@') })).toBe(`Basic ${btoa('me:pw')} none`);
  });

  test.each([
    ['404', () => `${site.url}/absent`],
    ['500', () => redirect('/to-500', serve('/500', 'text/html', 'Oops', { status: 500 }))],
    ['404', () => serve('/leaves', 'text/html', '<script>location = "/absent"</script>')],
    ['a PDF already', () => serve('/pdf', 'application/pdf', '%PDF-1.4')],
    ['a download', () => serve('/zip', 'application/zip', 'PK')],
  ])('that leads to %s fails the job', async (reason, url) => {
    await expect(render({ url: url() })).rejects.toMatchObject({
      code: 'url_failed',
      message: expect.stringContaining(reason),
    });
  });
});

// Only Linux answers on 127.0.0.2 without being set up for it.
describe.runIf(process.platform === 'linux')('the guard', async () => {
  const refused = await startSite({ '/': 'reached' }, '127.0.0.2');
  const udp = createSocket('udp4').bind(0, '127.0.0.2');
  await once(udp, 'listening');
  let datagrams = 0;
  udp.on('message', () => datagrams++);
  const folder = mkdtempSync(join(tmpdir(), 'paperhook-private-'));
  writeFileSync(join(folder, 'a.svg'), svg('private'));
  const file = `file://${folder}/a.svg`;
  afterAll(() => {
    refused.close();
    udp.close();
    rmSync(folder, { recursive: true });
  });

  test.each([
    ['a file', file],
    ['a refused address', `${refused.url}/`],
    ['a redirect to a file', redirect('/to-file', file)],
    ['a redirect to a refused address', redirect('/to-refused', refused.url)],
  ])('nothing is read from %s', async (_name, url) => {
    const tags = `<img src="${url}"><link rel=stylesheet href="${url}"><link rel=preconnect href="${url}">
      <link rel=prefetch href="${url}"><p style="background:url(${url})">page</p>`;
    const frames = `<iframe src="${url}"></iframe><object data="${url}"></object>`;
    for (const request of [
      { html: tags },
      { html: `${tags}${frames}<meta http-equiv=refresh content="0;${url}">` },
      { html: 'page', header: tags + frames },
    ]) {
      const { bytes, warnings } = await render({ ...request, strict: false });
      expect(pdfText(bytes)).toContain('page');
      expect(pdfText(bytes)).not.toMatch(/private|reached/);
      expect(warnings.join()).toContain(`${url} was not loaded`);
    }
    await expect(render({ url })).rejects.toMatchObject({ code: 'address_refused' });
    expect(refused.connections).toBe(0);
  });

  test('scripts, workers, popups, sockets and WebRTC reach nothing', async () => {
    const host = new URL(refused.url).host;
    const html = `<body><script type=module>
      const tried = (target) => new Promise((end) => { target.onerror = target.onopen = target.onmessage = end; });
      const worker = "fetch('${refused.url}').finally(() => { new WebSocket('ws://${host}').onclose = () => postMessage(1) })";
      const peer = new RTCPeerConnection({ iceServers: [
        { urls: 'stun:127.0.0.2:${udp.address().port}' },
        { urls: 'turn:${host}?transport=tcp', username: 'a', credential: 'b' }] });
      peer.createDataChannel('a');
      await peer.setLocalDescription();
      open('${refused.url}');
      navigator.sendBeacon('${refused.url}');
      await Promise.allSettled([
        fetch('${refused.url}', { mode: 'no-cors' }),
        fetch('${file}').then((r) => r.text()).then((text) => document.body.append(text)),
        tried(new WebSocket('ws://${host}')),
        tried(new EventSource('${refused.url}')),
        tried(new Worker(URL.createObjectURL(new Blob([worker])))),
        new Promise((end) => { peer.onicecandidate = peer.onicecandidateerror = end; setTimeout(end, 1000); }),
      ]);
      document.body.insertAdjacentHTML('beforeend', '<p id=done>tried');</script>`;
    for (const source of [{ html }, { url: serve('/tries', 'text/html', html) }]) {
      expect(await textOf({ ...source, wait_for: '#done' })).toBe('tried');
    }
    expect({ connections: refused.connections, datagrams }).toEqual({ connections: 0, datagrams: 0 });
  });
});

test('an image whose address is only "#" is named', async () => {
  await expect(render({ html: '<p style="background:url(\'#\')">Text<link>' })).rejects.toThrow(/^# was not loaded/);
});
