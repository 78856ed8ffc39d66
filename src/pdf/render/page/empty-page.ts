import { randomUUID } from 'node:crypto';
import { CommandError } from '../browser/devtools.js';
import type { Tab } from '../browser/tab.js';
import type { Answer } from '../messages.js';
import { documentUrl } from './problems.js';

/**
 * Where posted HTML with scripts is put: a page on a new origin, in which no script has run. A navigation is a fifth of
 * a short job's work, so the one that ends a job's page also opens this for the next job.
 */
export interface EmptyPage {
  site: string;
  /** Gives the page an address on its site, and its content. */
  fill(url: string, html: string): Promise<void>;
}

export const htmlAnswer = (html: string): Answer => ({
  status: 200,
  headers: [
    ['content-type', 'text/html; charset=utf-8'],
    ['referrer-policy', 'no-referrer'],
  ],
  body: Buffer.from(html),
});

/**
 * The browser closes content that it was given by setting `readyState` to "complete", even before deferred scripts have
 * run. It does not if the content was closed during parsing. The parser calls observers before each script.
 *
 * The browser starts to draw a document that has a body as soon as its last pending style sheet goes. Without a body it
 * waits for the content's own style sheets, so that no transition starts from the unstyled page.
 */
const prepare = `(url) => {
  window.name = '';
  document.body?.remove();
  if (url !== location.href) history.replaceState(null, '', url);
  new MutationObserver((_, observer) => {
    if (document.scripts.length === 0) return;
    observer.disconnect();
    document.close();
  }).observe(window.document, { childList: true, subtree: true });
}`;

/**
 * Resolves once the tab's previous page has gone. The new page waits for a style sheet until it is filled, so the
 * browser reports the end of loading for the content, as it would after a navigation to it.
 */
export async function openEmptyPage(tab: Tab): Promise<EmptyPage> {
  const site = documentUrl.replace('//', `//${randomUUID()}.`);
  const sheet = `${site}${randomUUID()}`;
  let dropSheet: (answer: null) => void;
  const answers = new Map<string, Answer | Promise<null>>([
    [site, htmlAnswer(`<link rel=stylesheet href=${sheet}>`)],
    [sheet, new Promise((resolve) => (dropSheet = resolve))],
  ]);
  tab.server = { answer: async ({ request }) => answers.get(request.url) ?? null };
  const failure = await tab.navigate(site);
  if (failure) throw new CommandError(`An empty page did not open: ${failure}`);
  await tab.traffic.waitsOnlyFor(sheet);
  tab.server = undefined;
  return {
    site,
    async fill(url, html) {
      await Promise.all([tab.call(prepare, url), tab.send('Page.setDocumentContent', { frameId: tab.frameId, html })]);
      dropSheet(null);
    },
  };
}
