import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import sharp from 'sharp';
import { expect, onTestFinished, test } from 'vitest';
import { sharedServer } from '../../../test/support/cli.js';
import { pdfInfo, pdfText } from '../../../test/support/pdf-judges.js';
import { startSite } from '../../../test/support/site.js';
import { addressesInCss } from '../page-files/find-addresses.js';

const shared = sharedServer();
const { run, ok } = shared;
const at = (name) => join(shared.folder, name);
function write(files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), content);
  }
}
const svg = (text) =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="200" height="40"><text id="t" y="20">${text}</text></svg>`;
const wordsOf = (name) => pdfText(at(name)).match(/\w+/g);

test('the addresses in CSS are those that load something', () => {
  const css = `@import "a"; @import url("b") supports(content: "no"); /* url(no) */
    p { content: "url(no)"; background: image-set("c" type("no"), url(d\\ e) 2x), URL( 'f' ); font-family: "no" }`;
  expect(addressesInCss(css)).toEqual(['a', 'b', 'c', 'd e', 'f']);
});

test('render sends what the page, its style sheets, its modules and its footer load', async () => {
  write({
    'site/page.html': `<link rel=stylesheet href="css/a.css?v=1"><p class=styled></p><p><img srcset="Bür%C3%B6%201.svg 1x">
      <p><svg height=40><use href="/icons.svg#t"/></svg><p><iframe height=60 src=index.html></iframe>
      <script type=module src=js/main.js></script>`,
    'site/css/a.css': '@import "b.css"; @import "a.css";',
    'site/css/b.css': '.styled { height: 40px; background: no-repeat url(../img/back.svg) }',
    'site/img/back.svg': svg('Behind'),
    'site/Bürö 1.svg': svg('Chosen'),
    'site/icons.svg': svg('Used'),
    'site/index.html': 'Framed',
    'site/js/main.js':
      'import { word } from "./word.js"; document.body.append(word, await (await fetch("data.txt")).text())',
    'site/js/word.js': 'export const word = "Imported "',
    'site/data.txt': 'Fetched',
    'site/parts/footer.html': '<img src="../img/foot.svg">',
    'site/img/foot.svg': svg('Footed'),
  });
  const then = '[{"tool":"rotate","options":{"degrees":180}}]';
  const line = `render site/page.html --footer site/parts/footer.html --file site/data.txt --width 6in --then ${then} -o a.pdf`;
  expect(await run(line)).toMatchObject({ code: 0, stderr: '' });
  expect(wordsOf('a.pdf').sort().join()).toBe('Behind,Chosen,Fetched,Footed,Framed,Imported,Used');
  expect(pdfInfo(at('a.pdf'))).toMatchObject({ 'Page rot': '180', 'Page size': expect.stringMatching(/^432 /) });
});

test('no name or link leads out of the folder', async () => {
  const names = ['../secret.svg', '..%2Fsecret.svg', '/../secret.svg', 'link.svg', 'up/secret.svg', at('secret.svg')];
  write({ 'secret.svg': svg('Secret'), 'own/page.html': `Own${names.map((name) => `<img src="${name}">`).join('')}` });
  symlinkSync('../secret.svg', at('own/link.svg'));
  symlinkSync('..', at('own/up'));
  const { stderr } = await run('render own/page.html --no-strict -o b.pdf');
  expect(wordsOf('b.pdf')).toEqual(['Own']);
  expect(stderr).toContain("link.svg is outside the page's folder");
});

test('advice about an option names its flag', async () => {
  write({ 'lacking.html': '<img src="gone.png">' });
  expect((await run('render lacking.html')).stderr).toContain(', or add --no-strict ');
});

test("an image's name asks for a screenshot, and a site gets its header and cookie", async () => {
  let seen = [];
  const site = await startSite({
    '/': ({ headers }, response) => {
      seen = [headers['x-token'], headers.cookie];
      response.setHeader('content-type', 'text/html').end('Page');
    },
  });
  onTestFinished(site.close);
  await ok(`render ${site.url} --http-header X-Token:a --cookie b=c --width 300 --height 200 --image-scale 2 -o c.jpg`);
  expect(await sharp(readFileSync(at('c.jpg'))).metadata()).toMatchObject({ format: 'jpeg', width: 600, height: 400 });
  expect(seen).toEqual(['a', 'b=c']);
});
