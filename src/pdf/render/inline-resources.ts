import type { Resources } from './resources.js';
import { documentUrl } from './tab.js';

// Chromium loads nothing for a header or footer, and crashes on a style sheet or font that it would have to load.

/** A header is laid out again for every page, so what it holds must stay small. */
const maxInlinedMiB = 8;
const maxImportDepth = 3;

const attribute = (name: string): string => String.raw`\s${name}\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))`;
const cssUrl = String.raw`url\(\s*(?:"([^"]*)"|'([^']*)'|([^\s"'()]+))\s*\)`;
const cssReference = new RegExp(String.raw`@import\s*(?:${cssUrl}|"([^"]*)"|'([^']*)')[^;<]{0,200};?|${cssUrl}`, 'gi');
const imageTag = new RegExp(String.raw`<img\b[^<>]*?${attribute('src')}`, 'gi');

const addressIn = (match: RegExpMatchArray | null): string =>
  (match?.slice(1).find(Boolean) ?? '').replaceAll('&amp;', '&').replaceAll('&quot;', '').trim();
const isInline = (address: string): boolean => /^(data:|#|$)/i.test(address);

async function replaceEach(
  text: string,
  pattern: RegExp,
  replace: (match: RegExpMatchArray) => Promise<string>,
): Promise<string> {
  const replacements = (await Promise.all([...text.matchAll(pattern)].map(replace))).values();
  return text.replace(pattern, () => replacements.next().value as string);
}

/** The HTML with its images, style sheets and fonts inside it. What cannot be loaded is left out, with a warning. */
export async function inlineResources(html: string, resources: Resources): Promise<string> {
  const allowance = { bytes: maxInlinedMiB * 2 ** 20 };

  async function load(address: string, base: string): ReturnType<Resources['download']> {
    const file = await resources.download(URL.parse(address, base)?.href ?? address);
    allowance.bytes -= file?.body.length ?? 0;
    if (!file || allowance.bytes >= 0) return file;
    resources.warnNotLoaded(file.url, `a header or footer may load ${maxInlinedMiB} MiB in all`);
    return undefined;
  }

  async function asData(address: string, base: string): Promise<string> {
    const file = await load(address, base);
    return file ? `data:${file.type};base64,${file.body.toString('base64')}` : 'data:,';
  }

  async function sheet(address: string, base: string, depth: number): Promise<string> {
    const file = depth < maxImportDepth && !isInline(address) && (await load(address, base));
    return file ? inlineCss(`${file.body}`.replaceAll('</', '<\\/'), file.url, depth + 1) : '';
  }

  const inlineCss = (css: string, base: string, depth: number): Promise<string> =>
    replaceEach(css, cssReference, async (match) => {
      const address = addressIn(match);
      if (isInline(address)) return match[0];
      return match[0].startsWith('@') ? sheet(address, base, depth) : `url(${await asData(address, base)})`;
    });

  const withCss = await replaceEach(html, /<style\b.*?(?:<\/style|$)|\sstyle\s*=\s*(?:"[^"]*"|'[^']*')/gis, ([css]) =>
    inlineCss(css, documentUrl, 0),
  );
  const withSheets = await replaceEach(withCss, /<link\b[^<>]*>/gi, async ([tag]) => {
    if (!/stylesheet/i.test(addressIn(tag.match(new RegExp(attribute('rel'), 'i'))))) return '';
    return `<style>${await sheet(addressIn(tag.match(new RegExp(attribute('href'), 'i'))), documentUrl, 0)}</style>`;
  });
  return replaceEach(withSheets, imageTag, async (match) => {
    if (isInline(addressIn(match))) return match[0];
    const upToSource = match[0].slice(0, match[0].search(/\ssrc\s*=/i));
    return `${upToSource} src="${await asData(addressIn(match), documentUrl)}"`;
  });
}
