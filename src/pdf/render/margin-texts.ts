import { inlineResources } from './inline-resources.js';
import type { Sides, Size } from './lengths.js';
import { measureMarginTexts } from './page-scripts.js';
import type { RenderOptions } from './render-options.js';
import type { Resources } from './resources.js';
import type { Tab } from './tab.js';

export type MarginTexts = { header: string; footer: string; room: { top: number; bottom: number } };

/** From the paper's edge, as printers need, and from the body. In points. */
const edgeGap = 17;
const bodyGap = 8;

/** The header and footer as Chromium's templates, with the margins that keep them clear of the body. */
export async function prepareMarginTexts(
  tab: Tab,
  { header, footer }: RenderOptions,
  size: Size,
  margins: Sides<number>,
  resources: Resources,
): Promise<MarginTexts | undefined> {
  if (!header?.trim() && !footer?.trim()) return undefined;
  const [left, right] = [margins.left || edgeGap, margins.right || edgeGap];
  const wrap = async (html: string | undefined, top: number, bottom: number): Promise<string> => {
    // An empty template would bring Chromium's own, with the date and the address.
    if (!html?.trim()) return '<span></span>';
    // Left alone, Chromium sets these texts in under 1 pt, against the paper's edge.
    const style =
      'display:flow-root;box-sizing:border-box;width:100%;font:9pt/1.3 sans-serif;print-color-adjust:exact;' +
      `padding:${top}pt ${right}pt ${bottom}pt ${left}pt`;
    const reset = '<style>#header,#footer{padding:0!important}</style>';
    return `${reset}<div style="${style}">${await inlineResources(html, resources)}</div>`;
  };
  const html = await Promise.all([wrap(header, edgeGap, bodyGap), wrap(footer, bodyGap, edgeGap)]);
  // Page numbers are empty until printing, and an empty line has no height.
  const standIn = '<style>:is(.pageNumber,.totalPages,.title,.date,.url):empty::before{content:"000"}</style>';
  const measure = (): Promise<number[] | null> =>
    tab.call(measureMarginTexts, { html: html.map((part) => standIn + part), width: size.width });
  let heights = await measure();
  while (!heights) heights = await tab.idle().then(measure);
  const [top = 0, bottom = 0] = heights;
  return { header: html[0], footer: html[1], room: { top, bottom } };
}
