// A header and a footer are each written as a document, but Chromium puts both into one, which can load nothing.
import { tokenize, tokenTypes } from 'css-tree/tokenizer';
import { string as cssString, url as cssUrl } from 'css-tree/utils';
import { type DefaultTreeAdapterTypes, parse, serializeOuter, defaultTreeAdapter as tree } from 'parse5';
import { WorkError } from '../../../platform/errors.js';
import type { File } from './resources.js';

type Element = DefaultTreeAdapterTypes.Element;
type Token = { type: number; text: string };

export interface Links {
  /** What to write in place of the full address of an image or font. */
  address(url: string): string;
  sheet(url: string): Promise<File | undefined>;
  /** Receives the address of a resource that is left out, and what a header or footer cannot do with it. */
  refuse(url: string, limit: string): void;
}

// A header is parsed and laid out again for every page, so it must stay small.
const maxElements = 10_000;
const maxAddresses = 1000;
const maxImportDepth = 3;
const maxSheets = 100;
const maxDepth = 200;
/** Elements of these names take the place of `html` and `body`, in the markup and in selectors alike. */
const standIns: Record<string, string> = { html: 'paperhook-html', body: 'paperhook-body' };
const dropped = new Set(['base', 'meta', 'title', 'script', 'noscript', 'template', 'source', 'track', 'audio']);
const frames = new Set(['iframe', 'frame', 'object', 'embed']);

const isInline = (address: string): boolean => /^(data:|#|$)/i.test(address.trim());
const attribute = (element: Element, name: string): string | undefined =>
  element.attrs.find((attr) => attr.name === name)?.value;

function checkCount(count: number, limit: number, what: string): void {
  if (count <= limit) return;
  const message = `A header or footer may hold ${limit} ${what} at most. Move the rest to the document.`;
  throw new WorkError('invalid_options', message);
}

function checkDepth(depth: number): void {
  if (depth <= maxDepth) return;
  const message = `A header or footer may nest elements and style rules ${maxDepth} deep. Close its tags and braces.`;
  throw new WorkError('invalid_options', message);
}

/** The tokens, with each `url("…")` joined into one, as `url(…)` is. The tokenizer takes linear time on any input. */
function readTokens(css: string): Token[] {
  const tokens: Token[] = [];
  let open: number | undefined;
  tokenize(css, (type, start, end) => {
    const text = css.slice(start, end);
    if (type === tokenTypes.Function && /^url\($/i.test(text)) open = tokens.length;
    if (type === tokenTypes.RightParenthesis && open !== undefined) {
      const quoted = tokens.splice(open).find((token) => token.type === tokenTypes.String)?.text ?? '""';
      tokens.push({ type: tokenTypes.Url, text: cssUrl.encode(cssString.decode(quoted)) });
      open = undefined;
    } else if (type !== tokenTypes.Comment) tokens.push({ type, text });
  });
  return tokens;
}

/** Splits after each `{`, `}` and `;`, which gives selectors, at-rules and declarations. */
function readStatements(css: string): Token[][] {
  const statements: Token[][] = [[]];
  for (const token of readTokens(css)) {
    statements.at(-1)?.push(token);
    if (/^[{};]$/.test(token.text)) statements.push([]);
  }
  return statements;
}

function renameRoots(selector: Token[]): string {
  const texts = selector.map(({ type, text }, at) => {
    const [previous, next] = [selector[at - 1]?.text ?? '', selector[at + 1]?.text ?? ''];
    if (text === ':' && /^root$/i.test(next)) return '';
    if (previous === ':' && /^root$/i.test(text)) return `:is(${standIns.html})`;
    const isType = type === tokenTypes.Ident && !/^[.:=[]$/.test(previous) && /^(html|body)$/i.test(text);
    return isType ? standIns[text.toLowerCase()] : text;
  });
  return texts.join('');
}

class Isolator {
  #sheets = 0;
  #addresses = 0;

  constructor(
    private readonly id: string,
    private readonly links: Links,
    private base: string,
  ) {}

  async rewriteElement(element: Element, depth: number): Promise<void> {
    checkDepth(depth);
    const name = element.tagName;
    if (name === 'base') this.base = URL.parse(attribute(element, 'href') ?? '', this.base)?.href ?? this.base;
    const source = attribute(element, 'src') ?? attribute(element, 'data');
    if (frames.has(name) && source) this.#refuse(source, 'can hold no frame');
    // Files reach a header as data addresses, which Chromium does not take here.
    const used = name === 'use' && attribute(element, 'href')?.trim();
    if (used && !used.startsWith('#'))
      this.#refuse(used, 'cannot <use> another file. Show it with <img>, or copy its SVG in');
    if (dropped.has(name) || frames.has(name)) return tree.detachNode(element);
    if (name === 'link' || name === 'style') return this.#rewriteSheet(element);

    if (name === 'html' || name === 'body') element.tagName = standIns[name] as string;
    const [candidate] = attribute(element, 'srcset')?.match(/\S*[^\s,]/) ?? [];
    if (candidate && !source) element.attrs.push({ name: 'src', value: candidate });
    element.attrs = element.attrs.filter((attr) => attr.name !== 'srcset');
    for (const attr of element.attrs) {
      const loads = /^(src|poster|background)$/.test(attr.name) || (attr.name === 'href' && name !== 'a');
      if (loads) attr.value = this.#address(attr.value, this.base);
      else if (attr.name === 'style') attr.value = this.#printTokens(readTokens(attr.value), this.base);
    }
    for (const child of element.childNodes.filter(tree.isElementNode)) await this.rewriteElement(child, depth + 1);
  }

  #refuse(address: string, limit: string): void {
    this.links.refuse(URL.parse(address, this.base)?.href ?? address, limit);
  }

  /** Turns a `<link>` into a `<style>`, and keeps the rules of either from reaching the other part. */
  async #rewriteSheet(element: Element): Promise<void> {
    const own = element.childNodes.filter(tree.isTextNode).map((node) => node.value);
    const isLinked = /^\s*stylesheet\s*$/i.test(attribute(element, 'rel') ?? '');
    const css = isLinked
      ? await this.#importSheet(attribute(element, 'href') ?? '', this.base, 0)
      : await this.#rewriteCss(own.join(''), this.base, 0);
    element.tagName = 'style';
    element.attrs = element.attrs.filter((attr) => attr.name === 'media');
    element.childNodes = [];
    tree.insertText(element, `@scope (#${this.id}){${css.replaceAll('</', '<\\/')}}`);
  }

  async #importSheet(address: string, base: string, depth: number): Promise<string> {
    if (!address.trim()) return '';
    if (depth > maxImportDepth || ++this.#sheets > maxSheets) {
      const limit = `${maxSheets} style sheets, imported ${maxImportDepth} deep`;
      throw new WorkError('invalid_options', `A header or footer may use ${limit}. Join them into fewer.`);
    }
    const url = URL.parse(address, base)?.href ?? address;
    if (url.startsWith('data:')) return this.#rewriteCss(await (await fetch(url)).text(), base, depth + 1);
    const file = await this.links.sheet(url);
    return file ? this.#rewriteCss(new TextDecoder().decode(file.body), file.url, depth + 1) : '';
  }

  async #rewriteCss(css: string, base: string, depth: number): Promise<string> {
    const parts: string[] = [];
    let open = 0;
    for (const tokens of readStatements(css)) {
      const first = tokens.find(({ type }) => type !== tokenTypes.WhiteSpace);
      const last = tokens.at(-1)?.text;
      // A stray brace would end the scope.
      if (last === '}' && open === 0) continue;
      open += Number(last === '{') - Number(last === '}');
      checkDepth(open);
      if (/^@import$/i.test(first?.text ?? '')) parts.push(await this.#import(tokens, base, depth));
      else if (last === '{' && first?.type !== tokenTypes.AtKeyword) parts.push(renameRoots(tokens));
      else parts.push(this.#printTokens(tokens, base, depth));
    }
    return parts.join('');
  }

  async #import(rule: Token[], base: string, depth: number): Promise<string> {
    const at = rule.findIndex(({ type }) => type === tokenTypes.Url || type === tokenTypes.String);
    const source = rule[at];
    if (!source) return '';
    const address = (source.type === tokenTypes.Url ? cssUrl : cssString).decode(source.text);
    const condition = rule.slice(at + 1).map(({ text }) => (text === ';' ? '' : text));
    const css = await this.#importSheet(address, base, depth);
    return condition.some((text) => /^(layer|supports)/i.test(text)) ? css : `@media ${condition.join('')}{${css}}`;
  }

  #printTokens(tokens: Token[], base: string, depth = 0): string {
    const print = ({ type, text }: Token): string =>
      type === tokenTypes.Url ? cssUrl.encode(this.#address(cssUrl.decode(text), base, depth)) : text;
    return tokens.map(print).join('');
  }

  #address(address: string, base: string, depth = 0): string {
    // A linked sheet for a font may name thousands of its parts, of which few are loaded.
    if (depth === 0) checkCount(++this.#addresses, maxAddresses, 'images and fonts');
    return isInline(address) ? address : this.links.address(URL.parse(address, base)?.href ?? 'data:,');
  }
}

/** The document as one element with this id, with its style sheets inside it and applying to it alone. */
export async function isolateHtml(html: string, id: string, base: string, links: Links): Promise<string> {
  let elements = 0;
  const createElement: typeof tree.createElement = (...parts) => {
    checkCount(++elements, maxElements, 'elements');
    return tree.createElement(...parts);
  };
  const document = parse(`<!doctype html>${html.replace(/^\uFEFF/, '')}`, { treeAdapter: { ...tree, createElement } });
  const root = document.childNodes.find(tree.isElementNode) as Element;
  await new Isolator(id, links, base).rewriteElement(root, 0);
  const blocks = `<style>@layer{:where(${Object.values(standIns)}){display:block}}</style>`;
  return `${blocks}<div id="${id}">${serializeOuter(root)}</div>`;
}
