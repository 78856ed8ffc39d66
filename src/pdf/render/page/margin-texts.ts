import type { Tab } from '../browser/tab.js';
import type { RenderRequest } from '../render-options.js';
import { inspectResources, type ResourceFacts } from './inspect-page.js';
import type { PageBox, Room } from './lay-out-page.js';
import { addressOf } from './page-files.js';
import type { Problems } from './problems.js';
import type { File, Resources } from './resources.js';

export type MarginTexts = {
  header: string;
  footer: string;
  room: Room;
  resources: ResourceFacts;
  /** Both parts, if they have files in them, which the browser must read before each print. */
  embedded: string[] | undefined;
};
type Measured = { heights: [number, number]; resources: ResourceFacts };

/** From the paper's edge, as printers need, and from the body. In points. */
const edgeGap = 17;
const bodyGap = 8;
/** A header is laid out again for every page, so what it holds must stay small. */
const maxEmbeddedMiB = 8;

/**
 * Lays a header and a footer out apart from the document's styles, which loads just the images and fonts that they use.
 * It gives null while those are loading, and is then called again. Heights are in points.
 */
const measureMarginTexts = `async ({ html, width }) => {
  let frame = document.getElementById('paperhook-margin-texts');
  if (!frame) {
    frame = document.createElementNS('http://www.w3.org/1999/xhtml', 'iframe');
    frame.id = 'paperhook-margin-texts';
    frame.setAttribute('sandbox', 'allow-same-origin');
    frame.style.cssText = 'all:initial!important;position:absolute!important;width:' + width + 'pt!important';
    document.documentElement.append(frame);
    const inner = builtIn(frame.contentDocument);
    inner.write('<!doctype html><body style="margin:0"><div></div><div></div>');
    html.forEach((text, index) => { inner.body.children[index].innerHTML = text; });
    // These are empty until printing, and an empty line has no height.
    for (const field of inner.querySelectorAll('.pageNumber, .totalPages, .date, .url')) field.textContent = '000';
    for (const field of inner.querySelectorAll('.title')) field.textContent = document.title || '000';
    // An image in an SVG or a style gives no sign that it is loading, so an ordinary image loads the same address.
    const styled = html.join().includes('url(') ? [...inner.body.querySelectorAll('*')].filter((box) => builtIn(box).checkVisibility()) : [];
    const styles = styled.flatMap((box) => ['', '::before', '::after'].map((part) => frame.contentWindow.getComputedStyle(box, part)));
    const values = styles.flatMap((style) => [style.backgroundImage, style.content, style.listStyleImage, style.borderImageSource]);
    const addresses = [...new Set(values)].flatMap((value) => [...value.matchAll(/url\\("([^"]+)"/g)].map((match) => match[1]));
    addresses.push(...[...inner.querySelectorAll('image')].map(({ href }) => href.baseVal));
    frame.probes = addresses.filter(Boolean).map((src) => Object.assign(inner.createElement('img'), { src }));
    // Images that start to load before the document is closed hold back its "complete". Some start in a microtask.
    inner.body.offsetHeight;
    await null;
    inner.close();
  }
  const { body, images, fonts, readyState } = builtIn(frame.contentDocument);
  const heights = [...body.children].map((part) => part.scrollHeight * 0.75);
  const loading = [...images, ...frame.probes].some((image) => !image.complete) || [...fonts].some((font) => font.status === 'loading');
  if (loading || readyState !== 'complete') return null;
  const resources = (${inspectResources})(builtIn(frame.contentDocument));
  frame.remove();
  return { heights, resources };
}`;

/** Chromium gives each template a box as high as the page's margin, so a query can detect a page that has no margin. */
const templateStyle =
  '<style>body>#header,body>#footer{padding:0!important;container:margin/size;flex:none}' +
  '@container margin (height<1px){body>*>div{display:none!important}}</style>';

/** The header and footer as Chromium's templates, with the margins that keep them clear of the body. */
export async function prepareMarginTexts(
  tab: Tab,
  options: RenderRequest,
  { page, title }: { page: PageBox; title: string },
  resources: Resources,
  problems: Problems,
): Promise<MarginTexts> {
  const { memory } = resources;
  const sources = [options.header, options.footer];
  const key = JSON.stringify([sources, page, sources.join().includes('title') && title]);
  if (memory?.marginTexts?.key === key) {
    const { texts } = memory.marginTexts;
    if (texts.embedded) await measure(tab, page, texts.embedded);
    return texts;
  }
  const { failureCount } = problems;
  const texts = await buildMarginTexts(tab, options, page, resources, problems);
  if (memory && problems.failureCount === failureCount) memory.marginTexts = { key, texts };
  return texts;
}

async function measure(tab: Tab, { size }: PageBox, html: string[]): Promise<Measured> {
  let measured = await tab.call<Measured | null>(measureMarginTexts, { html, width: size.width });
  while (!measured) measured = await tab.traffic.loaded().then(() => tab.call<Measured | null>(measureMarginTexts, {}));
  return measured;
}

async function buildMarginTexts(
  tab: Tab,
  options: RenderRequest,
  page: PageBox,
  resources: Resources,
  problems: Problems,
): Promise<MarginTexts> {
  const { margins } = page;
  const { isolateHtml } = await import('./isolate-html.js');
  const [left, right] = [margins.left || edgeGap, margins.right || edgeGap];

  async function prepare(part: 'header' | 'footer'): Promise<{ linked: string; embed(): Promise<string> }> {
    const html = options[part];
    if (!html?.trim()) return { linked: '', embed: async () => '' };

    let leftBytes = maxEmbeddedMiB * 2 ** 20;
    const within = (file: File | undefined): File | undefined => {
      leftBytes -= file?.body.length ?? 0;
      if (!file || leftBytes >= 0) return file;
      problems.notLoaded(file.url, `a header or footer may load ${maxEmbeddedMiB} MiB in all`, 'Image');
      return undefined;
    };
    const [top, bottom] = part === 'header' ? [edgeGap, bodyGap] : [bodyGap, edgeGap];
    // Left alone, Chromium sets these texts in under 1 pt, against the paper's edge.
    const style =
      'display:flow-root;box-sizing:border-box;width:100%;font:9pt/1.3 sans-serif;print-color-adjust:exact;' +
      `padding:${top}pt ${right}pt ${bottom}pt ${left}pt`;
    const build = async (address: (url: string) => string): Promise<string> => {
      leftBytes = maxEmbeddedMiB * 2 ** 20;
      const isolated = await isolateHtml(html, `paperhook-${part}`, addressOf(options, tab.site), {
        address,
        sheet: async (url) => within(await resources.downloadSheet(url)),
        refuse: (url, limit) => problems.notLoaded(url, `a ${part} ${limit}`, 'Document'),
      });
      return `<div style="${style}">${isolated}</div>`;
    };
    // Chromium loads nothing for a template, and crashes on a style sheet or font that it would have to load.
    const asData = (url: string): string => {
      const file = within(resources.file(url));
      return file ? `data:${file.type};base64,${file.body.toString('base64')}${new URL(url).hash}` : 'data:,';
    };
    let links = 0;
    const linked = await build((url) => {
      links += 1;
      return url;
    });
    return { linked, embed: async () => (links > 0 ? build(asData) : linked) };
  }

  const parts = await Promise.all([prepare('header'), prepare('footer')]);
  const { heights, resources: facts } = await measure(
    tab,
    page,
    parts.map(({ linked }) => linked),
  );
  const embedded = await Promise.all(parts.map((part) => part.embed()));
  // A template does not even wait for a data address, so the browser must have read those before.
  if (parts.some(({ linked }, index) => linked !== embedded[index])) await measure(tab, page, embedded);
  // Neither is ever empty, or Chromium would print its default, with the date and the address.
  const [header, footer] = embedded.map((html) => templateStyle + html) as [string, string];
  return {
    header,
    footer,
    room: { top: heights[0], bottom: heights[1] },
    resources: facts,
    embedded: /data:/i.test(embedded.join()) ? embedded : undefined,
  };
}
