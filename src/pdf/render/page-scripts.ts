// The sources of functions that run in the page. They also run with JavaScript off, where promises settle but
// no timer or listener fires, and in a minimized window, where `image.decode()` never settles.

export type PageFacts = {
  /** The declarations of the document's plain `@page` rules. */
  page: Partial<Record<'size' | 'top' | 'right' | 'bottom' | 'left', string>>;
  /** Addresses that the browser refused without asking for them. */
  localFiles: string[];
  imagesLoaded: boolean;
};

/** Waits for fonts, and resolves with `PageFacts`. */
export const settlePage = `async (sheetTexts) => {
  document.documentElement?.offsetHeight;
  await document.fonts.ready;
  // Text that fades in would be printed before it shows.
  for (const animation of document.getAnimations()) {
    if (animation.playbackRate && Number.isFinite(animation.effect?.getComputedTiming().endTime)) animation.finish();
  }

  const page = {};
  const important = new Set();
  const applies = (media) => !media?.mediaText || matchMedia(media.mediaText).matches;
  const readSheet = (sheet) => {
    if (!sheet || sheet.disabled || !applies(sheet.media)) return;
    try {
      readRules(sheet.cssRules);
    } catch {
      readText(sheet.href, []);
    }
  };
  // The rules of another origin's sheet are closed to us, so its text is parsed again, in a document that loads nothing.
  const readText = (href, trail) => {
    if (!sheetTexts[href] || trail.includes(href)) return;
    const inert = document.implementation.createHTMLDocument();
    const style = inert.head.appendChild(inert.createElement('style'));
    style.textContent = sheetTexts[href];
    for (const rule of style.sheet.cssRules) {
      if (!(rule instanceof CSSImportRule)) readRules([rule]);
      else if (applies(rule.media)) readText(URL.parse(rule.href, href)?.href, [...trail, href]);
    }
  };
  const readRules = (rules) => {
    for (const rule of rules) {
      if (rule instanceof CSSPageRule) {
        for (const name of rule.selectorText ? [] : ['size', 'margin-top', 'margin-right', 'margin-bottom', 'margin-left']) {
          if (rule.style.getPropertyPriority(name)) important.add(name);
          else if (important.has(name)) continue;
          const value = rule.style.getPropertyValue(name);
          if (value) page[name.replace('margin-', '')] = value;
        }
      } else if (rule instanceof CSSImportRule) readSheet(rule.styleSheet);
      else if (!(rule instanceof CSSStyleRule) && rule.cssRules && applies(rule.media)) readRules(rule.cssRules);
    }
  };
  for (const sheet of document.styleSheets) readSheet(sheet);

  const localFiles = [...document.querySelectorAll('[src^="file:" i], link[href^="file:" i], [data^="file:" i]')]
    .slice(0, 50)
    .map((element) => element.getAttribute('src') ?? element.getAttribute('href') ?? element.getAttribute('data'));
  return { page, localFiles, imagesLoaded: [...document.images].every((image) => image.complete) };
}`;

/** Adds a style sheet whose important declarations beat the document's, as those of the first layer do. */
export const addStyle = `(css) => {
  const style = document.createElementNS('http://www.w3.org/1999/xhtml', 'style');
  style.textContent = '@layer {' + css + '}';
  (document.head ?? document.documentElement).prepend(style);
}`;

/**
 * The heights in points of a header and a footer, laid out apart from the document's styles. It gives null while
 * their images or fonts are loading, and is then called again.
 */
export const measureMarginTexts = `({ html, width }) => {
  let frame = document.getElementById('paperhook-margin-texts');
  if (!frame) {
    frame = document.createElementNS('http://www.w3.org/1999/xhtml', 'iframe');
    frame.id = 'paperhook-margin-texts';
    frame.setAttribute('sandbox', 'allow-same-origin');
    frame.style.cssText = 'all:initial!important;position:absolute!important;width:' + width + 'pt!important';
    document.documentElement.append(frame);
    frame.contentDocument.write('<!doctype html><body style="margin:0"><div id="header"></div><div id="footer"></div>');
    frame.contentDocument.close();
    html.forEach((text, index) => { frame.contentDocument.body.children[index].innerHTML = text; });
  }
  const { body, images, fonts } = frame.contentDocument;
  const heights = [...body.children].map((part) => part.scrollHeight * 0.75);
  if ([...images].some((image) => !image.complete) || [...fonts].some((font) => font.status === 'loading')) return null;
  frame.remove();
  return heights;
}`;

/** Resolves with true once an element matches, or with false if the selector is not valid. */
export const waitForSelector = `(selector) => new Promise((resolve) => {
  const look = () => {
    try {
      if (document.querySelector(selector)) resolve(true);
      else setTimeout(look, 20);
    } catch {
      resolve(false);
    }
  };
  look();
})`;

/** Lets what scripts have scheduled for "right after loading" run. */
export const yieldToScripts = `() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))`;
