import { setTimeout as delay } from 'node:timers/promises';
import { WorkError } from '../../platform/work-error.js';
import { countPages } from './count-pages.js';
import { CommandError } from './devtools.js';
import { layOutPage } from './lay-out-page.js';
import { type PageFacts, settlePage, waitForSelector, yieldToScripts } from './page-scripts.js';
import type { RenderRequest } from './render-options.js';
import { htmlAnswer, type Resources } from './resources.js';
import { documentUrl, type Tab } from './tab.js';

export type Rendered = { bytes: Buffer; pages: number; warnings: string[] };

/** A page that polls never goes quiet, so only so many rounds of requests after loading are waited for. */
const maxRounds = 20;

/**
 * Whether the document could look different with JavaScript on, could leave the page, or could restrict the next
 * document. This decides speed, not safety: a script that it misses does not run.
 */
export function needsScripts({ html, wait_for }: RenderRequest): boolean {
  if (html === undefined || wait_for !== undefined) return true;
  return /<(?:script|noscript|canvas|i?frame|object|embed)\b|[\s"'/]on[a-z]{3,30}\s*=|http-equiv(?!=["']?(?:content-type|x-ua-compatible))/i.test(
    html,
  );
}

/**
 * Setting a tab's content is much quicker than navigating it, but gives no sign of when style sheets and the images in
 * them have been applied. So a document that may name any is navigated to.
 */
export const canBeSet = ({ html = '' }: RenderRequest): boolean =>
  !/<link|@import|url\((?![\s"']{0,9}(?:data:|#))/i.test(html);

/** Gives a tab without scripts a new, empty document, which remembers no resource of the one before. */
export async function clearTab(tab: Tab): Promise<void> {
  tab.server = async ({ request }) => (request.url === documentUrl ? htmlAnswer('<!doctype html>') : null);
  await tab.navigate(documentUrl);
  await tab.idle();
  tab.requests = 0;
}

async function load(tab: Tab, request: RenderRequest, scripts: boolean, resources: Resources): Promise<void> {
  // Drops a byte-order mark, and replaces half characters, which the protocol refuses.
  const html = request.html && new TextDecoder().decode(Buffer.from(request.html));
  const isSet = !scripts && canBeSet(request);
  let served = isSet;
  tab.server = async (paused) => {
    const isPage = paused.resourceType === 'Document' && paused.frameId === tab.frameId;
    if (!isPage) return resources.load(paused, { cookies: scripts });
    if (html === undefined) return resources.loadPage(paused);
    if (served) {
      resources.warnNotLoaded(paused.request.url, 'posted HTML may not leave its page. To print another, give its url');
      return null;
    }
    served = true;
    return htmlAnswer(html);
  };
  if (isSet) return tab.setContent(html ?? '');

  const url = request.url ?? documentUrl;
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? '')) {
    throw new WorkError('address_refused', 'The url must be a full address that starts with https:// or http://.');
  }
  const failure = await tab.navigate(url);
  if (!failure) return;
  throw (
    resources.pageFailure ??
    new WorkError('url_failed', `The url does not lead to a web page: it may be a download or empty (${failure}).`)
  );
}

async function waitAsAsked(tab: Tab, waitFor: string | number, signal: AbortSignal): Promise<void> {
  if (/^\d+$/.test(String(waitFor))) return delay(Number(waitFor), undefined, { signal });
  if (await tab.call(waitForSelector, waitFor)) return;
  throw new WorkError('invalid_options', `wait_for is not a valid CSS selector: ${waitFor}`);
}

/** Waits until the page has stopped asking for things. */
async function settle(tab: Tab, scripts: boolean, resources: Resources): Promise<PageFacts> {
  for (let round = 1; ; round += 1) {
    await tab.idle();
    const { requests } = tab;
    if (scripts) await tab.call(yieldToScripts);
    const facts = await tab.call<PageFacts>(settlePage, resources.pageSheets);
    if ((tab.requests === requests && facts.imagesLoaded) || round === maxRounds) return facts;
  }
}

/** A page that sends the browser on to another takes our running script with it. Then the next page is waited for. */
async function acrossNavigations<Result>(tab: Tab, step: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      await tab.idle();
      return await step();
    } catch (error) {
      if (!(error instanceof CommandError && /navigated|context/.test(error.message))) throw error;
    }
  }
}

export async function printDocument(
  tab: Tab,
  request: RenderRequest,
  { scripts, resources, signal }: { scripts: boolean; resources: Resources; signal: AbortSignal },
): Promise<Rendered> {
  await load(tab, request, scripts, resources);
  const { page, localFiles } = await acrossNavigations(tab, async () => {
    if (resources.pageFailure) throw resources.pageFailure;
    if (request.wait_for !== undefined) await waitAsAsked(tab, request.wait_for, signal);
    return settle(tab, scripts, resources);
  });
  if (resources.pageFailure) throw resources.pageFailure;
  for (const url of localFiles) resources.warnNotLoaded(url, "the server's files are never read");

  const parameters = await layOutPage(tab, request, page, resources);
  const { data } = await tab.send<{ data: string }>('Page.printToPDF', parameters);
  const bytes = Buffer.from(data, 'base64');
  return { bytes, pages: countPages(bytes), warnings: [...resources.warnings] };
}
