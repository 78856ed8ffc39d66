import { afterAll, expect, test } from 'vitest';
import { pdfText } from '../../../../test/support/pdf-judges.js';
import { sharedRenderer } from '../../../../test/support/renderer.js';
import { startSite } from '../../../../test/support/site.js';

const svg = (text) =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="200" height="40"><text y="20">${text}</text></svg>`;
const slowly = (type, body) => (_, response) =>
  setTimeout(() => response.setHeader('content-type', type).end(body), 60);
const waiting = [];
const site = await startSite({
  '/deferred.js': slowly('text/javascript', 'note("deferred")'),
  '/blocking.js': slowly('text/javascript', 'note("blocking"); document.write("written")'),
  '/image.svg': slowly('image/svg+xml', svg('behind')),
  '/sheet.css': slowly('text/css', 'div{height:50px;background:no-repeat url(image.svg)}'),
  '/moving.css': slowly('text/css', 'p{padding-left:200px;transition:all 9s}'),
  '/together.js': (_, response) => {
    if (waiting.push(response) < 3) return;
    for (const each of waiting.splice(0)) each.setHeader('content-type', 'text/javascript').end('note("script")');
  },
});
afterAll(() => site.close());

const textOf = async (request) => {
  const { bytes } = await sharedRenderer().render({ owner: 'a', ...request }, { timeoutMs: 120_000 });
  return pdfText(bytes).trim().replace(/\s+/g, ' ');
};

const notes = `const notes = [];
  window.note = (what) => notes.push(what + ':' + document.readyState);
  document.onreadystatechange = () => note('change');
  for (const type of ['DOMContentLoaded', 'load', 'pageshow']) addEventListener(type, () => note(type));
  onbeforeprint = () => document.body.append(' ' + [document.compatMode, ...notes].join(' '));`;
const noting = `<script>${notes}</script><body>`;

test.each([
  ['a deferred script', `<!doctype html>${noting}<script defer src=${site.url}/deferred.js></script>`],
  [
    'only modules',
    `<!doctype html><script type=module>${notes} note('module')</script><img src=${site.url}/image.svg>`,
  ],
  ['a script that writes', `${noting}<script src=${site.url}/blocking.js></script> after<noscript>off</noscript>`],
  [
    'a script that closes it',
    `${noting}<script>document.write('a'); document.close()</script>b<script>note('c')</script>`,
  ],
  ['a script that stops it', `${noting}a<script>stop()</script>b`],
  [
    'scripts that load together',
    noting + [1, 2, 3].map((n) => `<script src=${site.url}/together.js?${n}></script>`).join(''),
  ],
  ["a style sheet's background", `${noting}<link rel=stylesheet href=${site.url}/sheet.css><div></div>`],
  [
    "a style sheet's transition",
    `<script>${notes}</script><link rel=stylesheet href=${site.url}/moving.css><p><b id=b>x</b><script>note(b.offsetLeft)</script>`,
  ],
])('posted HTML with %s loads as it does from an address', async (_name, html) => {
  site.routes['/page'] = html;
  const navigated = await textOf({ url: `${site.url}/page` });
  expect(navigated).toContain(':');
  expect(await textOf({ html })).toBe(navigated);
});

test.each(['close()', "open('', '_self').close()", "open('about:blank', '_self')", 'history.back()', 'history.go(-1)'])(
  'a page that prints itself and then calls %s is printed',
  async (leave) => {
    const html = `kept<script>onload = () => { print(); ${leave}; setTimeout(() => {}, 100) }</script>`;
    site.routes['/leaving'] = html;
    expect([await textOf({ html }), await textOf({ url: `${site.url}/leaving` })]).toEqual(['kept', 'kept']);
  },
);

test('a page that stops itself in its head is printed', async () => {
  expect(await textOf({ html: '<script>stop()</script>unread' })).toBe('');
});

test('HTML that tries to leave fails if that cuts it short', async () => {
  const leave = "location = 'elsewhere.html'";
  const html = `read<script>${leave}</script> unread`;
  await expect(textOf({ html })).rejects.toMatchObject({ code: 'content_clipped' });
  expect(await textOf({ html, strict: false })).toBe('read');
  for (const script of [`onload = () => { ${leave} }`, "location.hash = 'part'", "location = 'about:blank'"]) {
    expect(await textOf({ html: `all<script>${script}</script> read` })).toBe('all read');
  }
});

test('a page can go back to its own earlier entry', async () => {
  const html = `<body><script>history.replaceState('first', ''); history.pushState('second', '');
    onpopstate = ({ state }) => document.body.append(state); history.back()</script>`;
  expect(await textOf({ html, wait_for_expression: 'document.body.innerText' })).toBe('first');
});

test('a page and a frame that a script writes and does not close are printed, and a slow writer is waited for', async () => {
  const html = `<script>setTimeout(() => {
    document.write('page<iframe></iframe>');
    frames[0].document.write('frame');
  })</script><script src=${site.url}/deferred.js></script>`;
  const slow = `<iframe></iframe><script>const inner = frames[0].document; inner.write(0); let n = 0;
    const id = setInterval(() => { inner.write(++n); if (n === 6) clearInterval(id), inner.close() }, 950)</script>`;
  const [open, written] = await Promise.all([textOf({ html }), textOf({ html: slow })]);
  expect([open.split(' ').sort(), written]).toEqual([['frame', 'page'], '0123456']);
});

test("a page that was opened after one job has the next job's settings and folder", async () => {
  const html = `<body><img src=a.svg><script>document.body.append([location.pathname, navigator.language,
    navigator.userAgent, new Date(0).getHours(), (1234.5).toLocaleString(), innerWidth].join(' '))</script>`;
  const inFolder = (folder, settings) => {
    const files = [
      { name: `${folder}index.html`, bytes: Buffer.from(html) },
      { name: `${folder}a.svg`, bytes: Buffer.from(svg(`in/${folder}`)) },
    ];
    return textOf({ document: files[0].name, files, margin: 0, ...settings });
  };
  const first = await inFolder('a/', { locale: 'de-DE', timezone: 'Asia/Tokyo', user_agent: 'One', width: '600px' });
  const second = await inFolder('', { locale: 'en-GB', timezone: 'UTC', user_agent: 'Two', width: '700px' });
  expect([first, second]).toEqual(['in/a/ /a/ de-DE One 9 1.234,5 600', 'in/ / en-GB Two 0 1,234.5 700']);
});
