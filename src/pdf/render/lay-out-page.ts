import { WorkError } from '../../platform/work-error.js';
import { findPaper, papers, type Sides, type Size, toPoints, toSides } from './lengths.js';
import { prepareMarginTexts } from './margin-texts.js';
import { addStyle, type PageFacts } from './page-scripts.js';
import type { RenderOptions } from './render-options.js';
import type { Resources } from './resources.js';
import type { Tab } from './tab.js';

const sides = ['top', 'right', 'bottom', 'left'] as const;
const defaultMargin = toPoints('10mm') as number;
/** Below this, Chromium drops the margins or fails. */
const minContentPoints = 12;

/** The size that a CSS `size` value names, apart from its orientation. */
function cssSize(words: string[]): Size | undefined {
  const [width, height = width] = words.map(toPoints).filter((points) => points !== undefined);
  return width && height ? { width, height } : words.map(findPaper).find(Boolean);
}

function paperSize({ format, landscape }: RenderOptions, css: string): Size {
  const words = css.toLowerCase().split(' ');
  const size = (format ? findPaper(format) : cssSize(words)) ?? papers.A4;
  const wide = landscape ?? (words.includes('landscape') || size.width > size.height);
  return wide === size.width > size.height ? size : { width: size.height, height: size.width };
}

function explicitMargins({ margin = {} }: RenderOptions): Partial<Sides<number>> {
  if (typeof margin !== 'object') return toSides(margin) ?? {};
  return Object.fromEntries(sides.map((side) => [side, toPoints(margin[side] ?? '')]));
}

/** Makes explicit options win over the document's CSS, and gives the parameters of `Page.printToPDF`. */
export async function layOutPage(
  tab: Tab,
  options: RenderOptions,
  css: PageFacts['page'],
  resources: Resources,
): Promise<object> {
  const size = paperSize(options, css.size ?? '');
  const forced = explicitMargins(options);
  const margins = Object.fromEntries(
    sides.map((side) => [side, forced[side] ?? toPoints(css[side] ?? '') ?? defaultMargin]),
  ) as Sides<number>;

  const texts = await prepareMarginTexts(tab, options, size, margins, resources);
  for (const side of ['top', 'bottom'] as const) {
    const needed = texts?.room[side] ?? 0;
    if (needed <= margins[side]) continue;
    if (forced[side]) {
      const millimetres = Math.ceil((needed * 25.4) / 72);
      resources.warn(
        `The ${side} margin was widened to ${millimetres} mm to fit the ${side === 'top' ? 'header' : 'footer'}.`,
      );
    }
    margins[side] = forced[side] = needed;
  }

  const rules = sides.flatMap((side) => (forced[side] === undefined ? [] : `margin-${side}:${forced[side]}pt`));
  const room = Math.min(size.width - margins.left - margins.right, size.height - margins.top - margins.bottom);
  if (rules.length > 0 && room < minContentPoints) {
    throw new WorkError(
      'invalid_options',
      'The margin, header and footer leave no room on the page. Make them smaller, or choose a larger format.',
    );
  }
  if (options.format || options.landscape !== undefined) rules.push(`size:${size.width}pt ${size.height}pt`);
  if (rules.length > 0) await tab.call(addStyle, `@page{${rules.map((rule) => `${rule}!important`).join(';')}}`);

  return {
    printBackground: true,
    preferCSSPageSize: true,
    paperWidth: papers.A4.width / 72,
    paperHeight: papers.A4.height / 72,
    marginTop: defaultMargin / 72,
    marginRight: defaultMargin / 72,
    marginBottom: defaultMargin / 72,
    marginLeft: defaultMargin / 72,
    ...(texts && { displayHeaderFooter: true, headerTemplate: texts.header, footerTemplate: texts.footer }),
  };
}
