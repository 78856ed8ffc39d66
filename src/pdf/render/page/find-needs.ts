import { tokenize, tokenTypes } from 'css-tree/tokenizer';
import { url as cssUrl, ident } from 'css-tree/utils';
import { type DefaultTreeAdapterMap, defaultTreeAdapter, parse, type TreeAdapter } from 'parse5';

/** What a document needs of its tab. This decides speed, not safety: a script that it misses does not run. */
export type Needs = {
  /** It could look different with JavaScript on, could leave the page, or could restrict the next document. */
  scripts: boolean;
  /** It names a style sheet, a font, or an image other than in an `<img>`. */
  styleFiles: boolean;
  markdown: boolean;
  /**
   * Whether it sets something that the browser's document keeps when its content is replaced, such as a colour scheme.
   */
  lasting: boolean;
};

export const markdownTag = 'paperhook-markdown';
const activeTags = new Set(['script', 'noscript', 'canvas', 'iframe', 'frame', 'object', 'embed']);
const linkingTags = new Set(['image', 'use', 'feImage', 'input']);
const harmlessMetaNames = /^(viewport|description|author|keywords|generator|robots)$/i;
/** The parser's time grows with the square of the depth. */
const maxDepth = 512;

const isFile = (address: string): boolean => !/^\s*(data:|#)/i.test(address);

function outlastsContent(tag: string, name: string, value: string): boolean {
  if (tag === 'meta') return name === 'name' && !harmlessMetaNames.test(value);
  if (tag === 'body') return /^[av]?link$/.test(name);
  // The first title of a style sheet switches off those with any other.
  return name === 'title' && (tag === 'style' || tag === 'link');
}

function cssNamesFile(css: string): boolean {
  if (!/[(@]/.test(css)) return false;
  let found = false;
  let inUrl = false;
  tokenize(css, (type, start, end) => {
    if (type === tokenTypes.Url) found ||= isFile(cssUrl.decode(css.slice(start, end)));
    else if (type === tokenTypes.String) found ||= inUrl && isFile(css.slice(start + 1, end));
    if (type === tokenTypes.WhiteSpace) return;
    const isNamed = type === tokenTypes.Function || type === tokenTypes.AtKeyword;
    const name = isNamed ? ident.decode(css.slice(start, end)).toLowerCase() : '';
    found ||= name === '@import' || name.endsWith('image-set(');
    inUrl = name === 'url(';
  });
  return found;
}

/** Whether a style sheet has rules for pages or fonts, or imports another that may. */
export function namesRulesToRead(css: string): boolean {
  let found = false;
  tokenize(css, (type, start, end) => {
    found ||= type === tokenTypes.AtKeyword && /^@(page|import|font-face)$/i.test(ident.decode(css.slice(start, end)));
  });
  return found;
}

export function findNeeds(html: string): Needs {
  const needs = { scripts: false, styleFiles: false, markdown: false, lasting: false };
  const readAttributes = (tag: string, attributes: { name: string; value: string }[]): void => {
    for (const { name, value } of attributes) {
      needs.scripts ||=
        name.startsWith('on') || (name === 'http-equiv' && !/^(content-type|x-ua-compatible)$/i.test(value));
      // With JavaScript off, a page that shows part of another SVG file never finishes loading.
      needs.scripts ||= tag === 'use' && name === 'href' && isFile(value);
      needs.lasting ||= outlastsContent(tag, name, value);
      const isAddress =
        name === 'background' || name === 'poster' || (linkingTags.has(tag) && /^(href|src)$/.test(name));
      // In SVG, attributes such as fill and mask are CSS too.
      needs.styleFiles ||= isAddress ? isFile(value) : cssNamesFile(value);
    }
  };
  const tooDeep = new Error();
  let depth = 0;
  const sheets = new Map<object, string>();
  // It builds no tree, so a long document takes no memory.
  const treeAdapter: TreeAdapter<DefaultTreeAdapterMap> = {
    ...defaultTreeAdapter,
    createElement(tag, namespace, attributes) {
      needs.scripts ||= activeTags.has(tag);
      needs.styleFiles ||= tag === 'link';
      needs.markdown ||= tag === markdownTag;
      readAttributes(tag, attributes);
      return defaultTreeAdapter.createElement(tag, namespace, attributes);
    },
    adoptAttributes: ({ tagName }, attributes) => readAttributes(tagName, attributes),
    insertText(parent, text) {
      if (parent.nodeName === 'style') sheets.set(parent, (sheets.get(parent) ?? '') + text);
    },
    appendChild() {},
    insertBefore() {},
    insertTextBefore() {},
    onItemPush() {
      if (++depth > maxDepth) throw tooDeep;
    },
    onItemPop() {
      depth -= 1;
    },
  };
  try {
    // Embedded files are most of many documents, and the parser would read them a letter at a time.
    parse(html.replace(/;base64,[A-Za-z0-9+/]+/g, ';base64,A'), { treeAdapter });
  } catch (error) {
    if (error !== tooDeep) throw error;
    return { scripts: true, styleFiles: true, markdown: true, lasting: true };
  }
  return { ...needs, styleFiles: needs.styleFiles || [...sheets.values()].some(cssNamesFile) };
}
