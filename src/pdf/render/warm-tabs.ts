import { setTimeout as delay } from 'node:timers/promises';
import type { DevTools } from './browser/devtools.js';
import { Tab } from './browser/tab.js';
import { type EmptyPage, openEmptyPage } from './page/empty-page.js';
import type { Job } from './page/open-job.js';
import type { ReadyTab } from './page/print-document.js';
import { TabMemory } from './page/tab-memory.js';

/** Only a tab with scripts has an `owner`. */
type WarmTab = ReadyTab & { owner?: string | undefined };

/** A tab's memory may grow with what it has printed, so it is replaced at either limit. That costs as much as 20 pages. */
const documentsPerTab = { plain: 1000, scripted: 200 };
const bytesPerTab = 100 * 2 ** 20;
const largeDocumentBytes = 2 * 2 ** 20;
const largeHeapBytes = 64 * 2 ** 20;
/** A script may be in an endless loop by now. */
const maxWipeMs = 3000;

async function hasLargeHeap(tab: Tab): Promise<boolean> {
  const { usedSize, embedderHeapUsedSize = 0, backingStorageSize = 0 } = await tab.send('Runtime.getHeapUsage');
  return usedSize + embedderHeapUsedSize + backingStorageSize > largeHeapBytes;
}

/**
 * Ends the page, and removes what its scripts could leave behind. The next page has an origin of its own, and so
 * other storage. Resolves with that page, unless the tab cannot be used again.
 */
async function wipe(tab: Tab): Promise<EmptyPage | undefined> {
  // Another site's frame would find its storage again, and a service worker outlives its page.
  if (tab.hadFramesOrWorkers) return undefined;
  const [isLarge] = await Promise.all([
    hasLargeHeap(tab),
    tab.send('Emulation.setScriptExecutionDisabled', { value: true }),
  ]);
  if (isLarge) {
    // Most often it is the garbage of earlier pages, and collecting that costs less than a new tab.
    await tab.send('HeapProfiler.collectGarbage');
    if (await hasLargeHeap(tab)) return undefined;
  }
  const emptyPage = await openEmptyPage(tab);
  await Promise.all([
    tab.send('Page.resetNavigationHistory'),
    tab.send('Network.clearBrowserCookies'),
    // Storage lives in the browser's memory, which counts against the next job.
    tab.send('Storage.clearDataForOrigin', { origin: new URL(tab.site).origin, storageTypes: 'all' }),
    tab.send('Emulation.setScriptExecutionDisabled', { value: false }),
  ]);
  return tab.hadFramesOrWorkers ? undefined : emptyPage;
}

/** Opening a tab takes longer than printing in it, so one with scripts and one without are kept between jobs. */
export class WarmTabs {
  #plain: WarmTab | undefined;
  #scripted: WarmTab | undefined;

  constructor(private readonly browser: Promise<DevTools>) {}

  async use<Result extends { size: number }>(job: Job, print: (ready: ReadyTab) => Promise<Result>): Promise<Result> {
    const warm = await this.#take(job);
    let isKept = false;
    try {
      if (warm.tab.scripts && job.request.url === undefined) warm.emptyPage ??= await openEmptyPage(warm.tab);
      const result = await print(warm);
      warm.tab.server = undefined;
      const bytes = result.size + (job.request.html?.length ?? 0);
      warm.tab.printedBytes += bytes;
      isKept = bytes <= largeDocumentBytes && (await this.#keep(warm));
      return result;
    } finally {
      warm.tab.server = undefined;
      // Close it before replying, so that the page neither runs nor holds memory during the next job.
      if (!isKept) await warm.tab.close();
    }
  }

  async #take({ request, needs }: Job): Promise<WarmTab> {
    // A process in which one owner's scripts ran never stays alive during another owner's job.
    if (this.#scripted && (this.#scripted.owner !== request.owner || !this.#scripted.tab.usable)) {
      await this.#scripted.tab.close();
      this.#scripted = undefined;
    }
    const open = async (): Promise<Tab> =>
      Tab.open(await this.browser, { scripts: needs.scripts, screenshots: request.image !== undefined });
    if (!needs.scripts) {
      const warm = this.#plain;
      this.#plain = undefined;
      return warm?.tab.usable ? warm : { tab: await open(), memory: new TabMemory() };
    }
    // A site would find its storage again, and a screenshot sets the screen's density.
    if (request.url !== undefined || request.image) return { tab: await open() };
    const warm = this.#scripted;
    this.#scripted = undefined;
    return warm ?? { tab: await open(), owner: request.owner };
  }

  async #keep(warm: WarmTab): Promise<boolean> {
    const { tab, owner } = warm;
    if (tab.documents >= documentsPerTab[tab.scripts ? 'scripted' : 'plain'] || tab.printedBytes >= bytesPerTab)
      return false;
    if (tab.traffic.unanswered.length > 0) return false;
    if (!tab.scripts) {
      this.#plain = warm;
      return true;
    }
    if (owner === undefined) return false;
    const timeUp = delay(maxWipeMs, undefined, { ref: false });
    const emptyPage = await Promise.race([wipe(tab).catch(() => undefined), timeUp]);
    this.#scripted = emptyPage && { tab, owner, emptyPage };
    return emptyPage !== undefined;
  }
}
