// The sources of functions that run in the page. They also run with JavaScript off, where promises settle but
// no timer or listener fires, and in a minimized window, where `image.decode()` never settles.
import { wasCutShort } from '../browser/keep-page.js';
import { activity } from '../browser/watch-activity.js';

/** The size and margins that one `@page` rule declares. */
export type PageRule = {
  /** Empty for a plain rule, or such as `:first` or `wide`. */
  selector: string;
  declared: Partial<Record<'size' | 'top' | 'right' | 'bottom' | 'left', string>>;
};

/** What only the document knows about its resources. */
export type ResourceFacts = {
  /** Shown elements that have no content, whether or not a request failed. */
  broken: { url: string; kind: 'image' | 'script' | 'style sheet' | 'frame' }[];
  /** Addresses that the printed page does not need: hidden or replaced images, hints, and styles for other media. */
  unneeded: string[];
  /** Families in use of which no source gave a font. */
  brokenFonts: string[];
};

export type PageFacts = {
  /** From the weakest to the strongest of each selector. */
  pageRules: PageRule[];
  resources: ResourceFacts;
  title: string;
  /** Whether its style sheets and images have all been applied. */
  loaded: boolean;
  /** Whether a script tried to leave the page before all of it had been read. */
  isCutShort: boolean;
  /** Whether anything reaches past the page or its own box. Most documents need no closer look. */
  mayOverflow: boolean;
  tableCells: number;
};

/** Adds a style sheet whose important declarations beat the document's, as those of the first layer do. */
export const addStyle = `(css) => {
  const style = document.createElementNS('http://www.w3.org/1999/xhtml', 'style');
  style.textContent = '@layer {' + css + '}';
  (document.head ?? document.documentElement).prepend(style);
}`;

/** Text that fades in would be printed before it shows. */
export const finishAnimations = `() => {
  for (const animation of document.getAnimations()) {
    const ends = animation.playbackRate && Number.isFinite(animation.effect?.getComputedTiming().endTime);
    if (ends && animation.playState !== 'finished') animation.finish();
  }
}`;

/** The `@page` and `@font-face` rules of a document that apply on paper. */
const findRules = `(document, sheetTexts) => {
  const found = [];
  const applies = (media) => !media?.mediaText || matchMedia(media.mediaText).matches;
  const readSheet = (sheet) => {
    if (!sheet || sheet.disabled || !applies(sheet.media)) return;
    try {
      readRules(sheet.cssRules, sheet.href);
    } catch {
      readText(sheet.href, []);
    }
  };
  // The page may not read the rules of another origin's sheet, so its text is parsed again, in a document that loads
  // nothing.
  const readText = (href, trail) => {
    if (!sheetTexts[href] || trail.includes(href)) return;
    const inert = document.implementation.createHTMLDocument();
    const style = inert.head.appendChild(inert.createElement('style'));
    style.textContent = sheetTexts[href];
    for (const rule of style.sheet.cssRules) {
      if (rule.type !== CSSRule.IMPORT_RULE) readRules([rule], href);
      else if (applies(rule.media)) readText(URL.parse(rule.href, href)?.href, [...trail, href]);
    }
  };
  const readRules = (rules, href) => {
    for (const rule of rules) {
      const { type } = rule;
      if (type === CSSRule.PAGE_RULE || type === CSSRule.FONT_FACE_RULE) found.push({ rule, href });
      else if (type === CSSRule.IMPORT_RULE) readSheet(rule.styleSheet);
      else if (type !== CSSRule.STYLE_RULE && rule.cssRules && applies(rule.media)) readRules(rule.cssRules, href);
    }
  };
  for (const sheet of [...document.styleSheets, ...document.adoptedStyleSheets]) readSheet(sheet);
  return found;
}`;

/** Resolves with `ResourceFacts`. */
export const inspectResources = `(document = builtIn(window.document), rules = (${findRules})(document, {})) => {
  const facts = { broken: [], unneeded: [], brokenFonts: [] };
  const shown = new Set();
  for (const image of document.images) {
    const url = image.currentSrc || (image.getAttribute('src')?.trim() && image.src);
    if (!url) continue;
    const tracks = image.getAttribute('width') <= 1 && image.getAttribute('height') <= 1 && image.matches('[width][height]');
    if (tracks || !image.checkVisibility({ visibilityProperty: true })) facts.unneeded.push(url.slice(0, 2000));
    else {
      shown.add(url);
      const standsIn = /^(about:|data:[^,]*,$|data:image\\/svg.*(width|height)(=|%3D)(['"]|%2[27])0\\3)/i.test(url);
      if (image.complete && !image.naturalWidth && !standsIn) facts.broken.push({ url: url.slice(0, 2000), kind: 'image' });
    }
  }
  for (const link of document.querySelectorAll('link[href]')) {
    const applies = link.relList.contains('stylesheet') && !link.relList.contains('alternate');
    if (applies && (!link.media || matchMedia(link.media).matches)) shown.add(link.href);
    else facts.unneeded.push(link.href);
  }
  for (const script of document.scripts) shown.add(script.src);
  for (const frame of document.querySelectorAll('iframe[src]')) {
    if (!frame.checkVisibility({ visibilityProperty: true }) || frame.clientWidth <= 1) facts.unneeded.push(frame.src);
  }
  for (const { element, url } of document.defaultView.${activity}?.failedElements ?? []) {
    if (element.localName === 'img') facts.unneeded.push(url);
    else if (element.localName === 'script' && url) facts.broken.push({ url, kind: 'script' });
  }
  facts.unneeded = facts.unneeded.filter((url) => !shown.has(url));

  const unquoted = (family) => family.replace(/^["']|["']$/g, '');
  const faces = [...document.fonts];
  const key = (face) => [unquoted(face.family).toLowerCase(), face.weight, face.style, face.unicodeRange].join();
  const loaded = new Set(faces.filter((face) => face.status === 'loaded').map(key));
  for (const face of faces.filter((face) => face.status === 'error' && !loaded.has(key(face)))) {
    const family = unquoted(face.family);
    // A face with only local() sources is optional: it uses a font only if that happens to be installed.
    const own = rules.filter(({ rule }) => rule.type === CSSRule.FONT_FACE_RULE && unquoted(rule.style.fontFamily) === family);
    if (own.length === 0 || own.some(({ rule }) => rule.cssText.includes('url('))) facts.brokenFonts.push(family);
  }
  return facts;
}`;

/**
 * The browser starts to load what only a page's margin boxes use when it prints, which is too late. So this displays
 * that content first.
 */
const showMarginBoxes = `(pageRules) => {
  const make = (style, href) => {
    const element = document.createElementNS('http://www.w3.org/1999/xhtml', 'paperhook-box');
    const resolve = (_, url) => 'url("' + (URL.parse(url, href ?? document.baseURI)?.href ?? url) + '")';
    element.style.cssText = style.replace(/url\\("([^"]*)"\\)/g, resolve);
    return element;
  };
  const probe = make('position:fixed;width:0;height:0;overflow:hidden');
  const inherited = pageRules.filter(({ rule }) => !rule.selectorText).map(({ rule }) => rule.style.cssText).join('');
  // One rule may give a box its font, and another its text.
  const text = pageRules.flatMap(({ rule }) => [...rule.cssRules].map(({ style }) => style.content.slice(0, 2000))) + '0123456789';
  for (const { rule, href } of pageRules) {
    const page = probe.appendChild(make(inherited + rule.style.cssText, href));
    for (const { style } of rule.cssRules) {
      const box = page.appendChild(make(style.cssText, href));
      box.textContent = text;
      // An element shows no "content" of several parts, so the images in it are loaded as a background.
      const images = box.style.content.match(/url\\("[^"]*"\\)/g);
      if (images) box.appendChild(make('background-image:' + images.join()));
      box.style.content = 'normal';
    }
  }
  document.documentElement.append(probe);
  return probe;
}`;

/** Waits for fonts, and resolves with `PageFacts`. It takes the text of style sheets from other origins, by address. */
export const inspectPage = `async (sheetTexts) => {
  const wasComplete = document.readyState === 'complete';
  const root = document.documentElement;
  const rules = (${findRules})(document, sheetTexts);
  const pages = rules.filter(({ rule }) => rule.type === CSSRule.PAGE_RULE);
  const probe = pages.some(({ rule }) => rule.cssRules.length > 0 || rule.cssText.includes('url(')) && (${showMarginBoxes})(pages);
  root?.offsetHeight;
  await document.fonts.ready;
  if (probe) probe.remove();
  (${finishAnimations})();

  const pageRules = ['', 'important'].flatMap((priority) => pages.map(({ rule: { selectorText, style } }) => {
    const names = ['size', 'margin-top', 'margin-right', 'margin-bottom', 'margin-left']
      .filter((name) => style.getPropertyValue(name) && style.getPropertyPriority(name) === priority);
    const declared = names.map((name) => [name.replace('margin-', ''), style.getPropertyValue(name)]);
    return { selector: selectorText, declared: Object.fromEntries(declared) };
  }));

  const content = document.createRange();
  content.selectNodeContents(root ?? window.document);
  const { left, right } = content.getBoundingClientRect();
  const mayOverflow = left < -1 || right > innerWidth + 1 ||
    Array.prototype.some.call(document.querySelectorAll('*'), (element) => {
      const box = builtIn(element);
      return box.scrollWidth > box.clientWidth + 1 ||
        (box.scrollHeight > box.clientHeight + 20 && /auto|scroll/.test(getComputedStyle(element).overflowY));
    });

  const resources = (${inspectResources})(document, rules);
  const loaded = wasComplete && [...document.images].every((image) => image.complete);
  const isCutShort = ${wasCutShort};
  return { pageRules, resources, mayOverflow, loaded, isCutShort, title: document.title, tableCells: document.getElementsByTagName('td').length };
}`;
