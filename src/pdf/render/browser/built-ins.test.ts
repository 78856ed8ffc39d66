import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { words } from '../../../../test/support/printed-pages.js';
import { sharedRenderer } from '../../../../test/support/renderer.js';

const renderer = sharedRenderer();

// Every word in the code that runs in a page, so that a property which is read there later is covered too.
const sources = ['page', 'output', 'browser'].flatMap((name) => {
  const folder = new URL(`../${name}/`, import.meta.url);
  return readdirSync(folder)
    .filter((file) => !file.includes('.test.'))
    .map((file) => readFileSync(new URL(file, folder), 'utf8'));
});
const names = [...new Set(sources.join().match(/\b[a-z][a-zA-Z]+/g))];

const render = (request) => renderer.render({ ...request, owner: 'a' }, { timeoutMs: 120_000 });
const named = (tag, prefix) => names.map((name) => `<${tag} name=${prefix}${name} hidden>`).join('');
const form = (prefix, style, content) => `<form style="${style}">${named('input', prefix)}${content}</form>`;
const page = (prefix) => `<!doctype html><title>Title</title>${named('img', prefix)}
  <style>@page{size:A5;@top-left{content:"box"}}</style>
  ${form(prefix, 'overflow:auto;height:30px', '<p style="width:900px;text-align:right">wide<p>below<p>last')}
  ${form(prefix, '', 'x'.repeat(400))}
  ${form(prefix, 'position:absolute;left:9000px;opacity:0', 'parked')}`;

test.each([
  ['without scripts', '', { single_page: true }],
  ['with scripts', '<script>onscroll = () => {}</script>', {}],
])(
  "elements named as the browser's properties change nothing in a page %s",
  { tags: 'slow' },
  async (_name, script, options) => {
    const print = async (prefix) => {
      const footer = `<img name=${prefix}images><form name=${prefix}fonts><input name=${prefix}checkVisibility hidden>
      <b style="background:url(data:,)">foot</b></form><img name=${prefix}body>`;
      const { bytes, warnings } = await render({ html: page(prefix) + script, footer, ...options });
      return { words: words(bytes), warnings };
    };
    const expected = await print('plain-');
    expect(JSON.stringify(expected.words)).toMatch(/wide.*last.*foot/);
    expect(await print('')).toEqual(expected);
  },
);

test('a broken image is found beside such elements, also in a frame', async () => {
  const html = `${named('img', '')}<img src=data:image/png,broken>`;
  for (const document of [html, `<iframe srcdoc="${html}"></iframe>`]) {
    await expect(render({ html: document })).rejects.toThrow('it is no image that the browser can read');
  }
});

test('a screenshot can be taken of such a form', async () => {
  const { bytes } = await render({ html: form('', 'width:120px;height:40px', ''), image: { selector: 'form' } });
  expect([bytes.readUInt32BE(16), bytes.readUInt32BE(20)]).toEqual([120, 40]);
});
