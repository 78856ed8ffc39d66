import type { Log } from '../../platform/log.js';
import type { Outbound } from '../../platform/outbound/index.js';
import { startTime, type TimeLimit } from '../../platform/time-limit.js';
import { createTurns } from '../../platform/turns.js';
import { WorkError } from '../../platform/work-error.js';
import { CommandError, CrashError } from './devtools.js';
import { findBrowser, missingBrowserAdvice } from './find-browser.js';
import { type Browser, launchBrowser } from './launch-browser.js';
import { canBeSet, clearTab, needsScripts, printDocument, type Rendered } from './print-document.js';
import type { RenderRequest } from './render-options.js';
import { Resources } from './resources.js';
import { Tab } from './tab.js';

type Settings = {
  outbound: Outbound;
  log: Log;
  browserPath?: string;
  /** Holds the browser's profile. A killed server leaves that behind, so its owner empties it. */
  scratchDir: string;
  concurrency: number;
};

export type Renderer = {
  /** Rejects with a `WorkError`, or with the signal's reason. The time counts from when the document's turn comes. */
  render(request: RenderRequest, limit: TimeLimit): Promise<Rendered>;
  /** Why nothing can be rendered and what to do about it, or null. */
  unavailableReason(): string | null;
  close(): Promise<void>;
};

/** A tab's memory grows with what it has printed. Replacing it this often costs about 3% of the time. */
const documentsPerTab = 200;
const largeDocumentBytes = 2 * 2 ** 20;
const retriesAfterCrash = 2;
const maxResourceMs = 30_000;

function timeoutError({ wait_for }: RenderRequest, timeoutMs: number): WorkError {
  const advice =
    typeof wait_for === 'string'
      ? `Check that something on the page matches wait_for (${wait_for}).`
      : 'Look for a script that never ends or slow resources, or split the document.';
  return new WorkError('timeout', `Rendering passed the time limit of ${timeoutMs / 1000} s. ${advice}`);
}

export function createRenderer({ outbound, log, browserPath, scratchDir, concurrency }: Settings): Renderer {
  const turns = createTurns(concurrency);
  // Documents that met a crash are tried again one at a time, so the one that caused it cannot fail the others twice.
  const retryTurns = createTurns(1);
  const warmTabs: Tab[] = [];
  let path: string | null = null;
  let browser: Browser | undefined;
  let closed = false;

  function unavailableReason(): string | null {
    path ??= findBrowser(browserPath);
    return path ? null : missingBrowserAdvice(browserPath);
  }

  function newTab(): Tab {
    if (closed) throw new Error('The renderer is closed');
    if (!browser?.running) {
      path = findBrowser(browserPath);
      if (!path) throw new WorkError('renderer_unavailable', missingBrowserAdvice(browserPath));
      browser = launchBrowser(path, scratchDir, log);
    }
    return new Tab(browser);
  }

  function warmTab(): Tab {
    for (let tab = warmTabs.pop(); tab; tab = warmTabs.pop()) {
      if (tab.usable) return tab;
      void tab.close();
    }
    return newTab();
  }

  async function attempt(request: RenderRequest, timeoutMs: number, signal: AbortSignal): Promise<Rendered> {
    signal.throwIfAborted();
    const scripts = needsScripts(request);
    const tab = scripts ? newTab() : warmTab();
    // Under half the job's time, so that one dead address costs a warning and not the document.
    const resources = new Resources(outbound, Math.min(maxResourceMs, Math.ceil(timeoutMs / 3)));
    const print = async (): Promise<Rendered> => {
      if (tab.documents === 0) await tab.open({ scripts });
      if (!scripts && canBeSet(request) && (tab.documents === 0 || tab.requests > 0)) await clearTab(tab);
      tab.documents += 1;
      return printDocument(tab, request, { scripts, resources, signal });
    };
    let reusable = false;
    try {
      const rendered = await new Promise<Rendered>((resolve, reject) => {
        signal.addEventListener('abort', () => reject(signal.reason));
        print().then(resolve, reject);
      });
      const large = rendered.bytes.length + (request.html?.length ?? 0) > largeDocumentBytes;
      reusable = !scripts && !large && tab.documents < documentsPerTab;
      return rendered;
    } finally {
      tab.server = undefined;
      resources.end();
      if (reusable) warmTabs.push(tab);
      else void tab.close();
    }
  }

  async function attemptUntilDone(request: RenderRequest, timeoutMs: number, signal: AbortSignal): Promise<Rendered> {
    const once = (): Promise<Rendered> => attempt(request, timeoutMs, signal);
    for (let retries = 0; ; retries += 1) {
      try {
        return await (retries === 0 ? once() : retryTurns(signal, once));
      } catch (cause) {
        // Printing also fails as a command when the process that assembles PDFs has died.
        if (!(cause instanceof CrashError || cause instanceof CommandError)) throw cause;
        if (retries < retriesAfterCrash) continue;
        const [code, message] =
          cause instanceof CrashError
            ? ['browser_crashed', 'The browser crashed on this document three times. It may need too much memory.']
            : ['render_failed', 'The browser could not print this document. Check its @page size and margins.'];
        throw new WorkError(code, message, undefined, { cause });
      }
    }
  }

  return {
    unavailableReason,
    render: (request, limit) =>
      turns(limit.signal, async () => {
        const { signal, timeoutMs } = limit;
        const stop = new AbortController();
        const cancel = (): void => stop.abort(signal?.reason);
        const timer = setTimeout(() => stop.abort(timeoutError(request, timeoutMs)), startTime(limit));
        signal?.addEventListener('abort', cancel);
        try {
          signal?.throwIfAborted();
          return await attemptUntilDone(request, timeoutMs, stop.signal);
        } finally {
          clearTimeout(timer);
          signal?.removeEventListener('abort', cancel);
        }
      }),
    async close() {
      closed = true;
      await browser?.kill();
    },
  };
}
