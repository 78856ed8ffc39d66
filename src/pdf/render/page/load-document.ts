import { WorkError } from '../../../platform/errors.js';
import { CommandError } from '../browser/devtools.js';
import type { Tab } from '../browser/tab.js';
import type { PausedRequest } from '../browser/traffic.js';
import { activity, restingMs, settleLimitMs } from '../browser/watch-activity.js';
import type { Answer } from '../messages.js';
import { type EmptyPage, htmlAnswer } from './empty-page.js';
import type { Job } from './open-job.js';
import { addressOf } from './page-files.js';
import type { Resources } from './resources.js';

/** This has no effect on a document that no script has opened. Writing to one that was closed would empty it. */
const closeDocument = `() => ${activity}.poll().quietMs > ${restingMs} && document.close()`;

/**
 * A document that a script writes to, and does not close, keeps the page loading for ever. So while `work` runs, this
 * closes such documents in a page that is loading with nothing to wait for.
 */
export async function closingOpenDocuments<Result>(tab: Tab, work: () => Promise<Result>): Promise<Result> {
  if (!tab.scripts) return work();
  const timer = setInterval(() => {
    if (!tab.traffic.stalled) return;
    void tab.callInFrames(closeDocument);
    // The page may be navigating, and `work` reports a tab that has ended.
    tab.call(closeDocument).catch(() => {});
  }, settleLimitMs);
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}

/** Loads the document, has `resources` answer all that it asks for from then on, and runs `next` on it. */
export async function loadDocument<Result>(
  { tab, emptyPage }: { tab: Tab; emptyPage?: EmptyPage },
  job: Job,
  resources: Resources,
  next: () => Promise<Result>,
): Promise<Result> {
  const { request, problems } = job;
  const { html } = request;
  const { memory } = resources;
  const url = request.url ?? addressOf(request, tab.site);
  // Setting the content is much quicker than navigating. A new document is needed to forget the last one's resources.
  const isSet = memory !== undefined && memory.address === url;
  if (memory && !isSet) {
    memory.address = url;
    memory.marginTexts = undefined;
  }
  if (job.needs.lasting) memory?.spoil();
  tab.documents += 1;

  let served = isSet || emptyPage !== undefined;
  const answer = async (paused: PausedRequest): Promise<Answer | null> => {
    const isPage = paused.resourceType === 'Document' && paused.frameId === tab.frameId;
    if (!isPage) return resources.load(paused);
    if (html === undefined) return resources.loadPage(paused);
    if (served) {
      const reason = 'posted HTML may not leave its page. To print another, give its url';
      problems.notLoaded(paused.request.url, reason, 'Navigation');
      return null;
    }
    served = true;
    return htmlAnswer(html);
  };
  tab.server = {
    answer,
    logError: (text) => resources.readBrowserError(text),
    scriptError(text) {
      if (request.fail_on?.script_errors) problems.fail('script_failed', `A script threw "${text}".`);
    },
  };
  if (isSet) return (await Promise.all([tab.setContent(html ?? ''), next()]))[1];
  if (emptyPage) return emptyPage.fill(url, html ?? '').then(next);

  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? '')) {
    throw new WorkError('address_refused', 'The url must be a full address that starts with https:// or http://.');
  }
  const { url: address, cookies } = resources.logIn(url);
  if (cookies.length > 0) {
    await tab.send('Network.setCookies', { cookies }).catch((error) => {
      if (!(error instanceof CommandError)) throw error;
      const remedy = 'Check their names, since one that starts with __Secure- or __Host- needs https.';
      throw new WorkError('invalid_options', `The browser refused the cookies. ${remedy}`);
    });
  }
  const failure = await tab.navigate(address.href);
  if (!failure) return next();
  throw (
    resources.pageFailure ??
    new WorkError('url_failed', `The url does not lead to a web page: it may be a download or empty (${failure}).`)
  );
}
