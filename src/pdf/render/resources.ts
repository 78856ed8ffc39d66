import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { AddressRefusedError, describeFailure, type Outbound } from '../../platform/outbound/index.js';
import { createTurns } from '../../platform/turns.js';
import { WorkError } from '../../platform/work-error.js';
import { fetchResource, newAllowance, ResourceError } from './fetch-resource.js';
import { type Answer, documentUrl, type PausedRequest } from './tab.js';

const maxRequests = 2000;
const maxRedirects = 10;
const maxWarnings = 50;
const maxInFlight = 16;
/** None of these shows on paper, and some never end. */
const neverPrinted = new Set(['Media', 'EventSource', 'Ping', 'Prefetch', 'CSPViolationReport', 'Manifest']);

/** An address as a message names it: as it was written if relative, and without a password or a query's tokens. */
function shown(url: string): string {
  const relative = url.startsWith(documentUrl) ? url.slice(documentUrl.length) : url;
  return relative
    .replace(/^(\w+:\/\/)[^/]*@/, '$1')
    .replace(/\?.*/, '?…')
    .slice(0, 300);
}

const header = (answer: Answer, name: string): string | undefined => answer.headers.find(([key]) => key === name)?.[1];

function redirectTarget(answer: Answer, url: string): string | undefined {
  const location = answer.status >= 300 && answer.status < 400 ? header(answer, 'location') : undefined;
  return location && (URL.parse(location, url)?.href ?? location);
}

export const htmlAnswer = (html: string): Answer => ({
  status: 200,
  headers: [
    ['content-type', 'text/html; charset=utf-8'],
    ['referrer-policy', 'no-referrer'],
  ],
  body: Buffer.from(html),
});

/** Everything that one document loads, and what it could not. */
export class Resources {
  readonly warnings = new Set<string>();
  /** The text of style sheets with `@page` or `@import` rules, by address. A page may not read those from another origin. */
  readonly pageSheets: Record<string, string> = {};
  /** Why the page at the job's `url` cannot be printed. */
  pageFailure: WorkError | undefined;
  readonly #allowance = newAllowance();
  readonly #turns = createTurns(maxInFlight);
  readonly #chains = new Map<string, { first: string; hops: number }>();
  #ended: AbortController | undefined;
  #requests = 0;

  constructor(
    private readonly outbound: Outbound,
    private readonly timeoutMs: number,
  ) {}

  warn(warning: string): void {
    this.warnings.add(this.warnings.size < maxWarnings ? warning : 'There were more warnings than these.');
  }

  warnNotLoaded(url: string, reason: string): void {
    this.warn(`${shown(url)} was not loaded: ${reason.replace(/\.$/, '')}.`);
  }

  /** Something that the page refers to. If it fails, the job goes on with a warning. */
  async load(paused: PausedRequest, { cookies }: { cookies: boolean }): Promise<Answer | null> {
    const { resourceType, request } = paused;
    if (neverPrinted.has(resourceType) || (resourceType === 'Other' && request.url.endsWith('/favicon.ico')))
      return null;
    const first = this.#follow(paused);
    try {
      const answer = await this.#fetch(paused);
      if (answer.status >= 400) {
        this.warnNotLoaded(first, `it answered ${answer.status}`);
        // A script may want to read the error.
        if (resourceType !== 'XHR' && resourceType !== 'Fetch') return null;
      }
      if (resourceType === 'Stylesheet' && /@page|@import/i.test(`${answer.body}`))
        this.pageSheets[first] = `${answer.body}`;
      if (!cookies) answer.headers = answer.headers.filter(([name]) => name !== 'set-cookie');
      if (resourceType === 'Font') {
        // A site seldom lets other origins use its fonts, and posted HTML has no origin that it could name.
        answer.headers = answer.headers.filter(([name]) => name !== 'access-control-allow-origin');
        answer.headers.push(['access-control-allow-origin', '*']);
      }
      return answer;
    } catch (error) {
      this.warnNotLoaded(first, this.#reason(error));
      return null;
    }
  }

  /** The page at the job's `url`, or one that it leads to. If it fails, so does the job. */
  async loadPage(paused: PausedRequest): Promise<Answer | null> {
    const first = this.#follow(paused);
    const fail = (code: string, reason: string): null => {
      this.pageFailure = new WorkError(code, `The page ${shown(first)} was not loaded: ${reason.replace(/\.$/, '')}.`);
      return null;
    };
    try {
      const answer = await this.#fetch(paused);
      if (answer.status >= 400) return fail('url_failed', `it answered ${answer.status}`);
      if (/^application\/pdf/i.test(header(answer, 'content-type') ?? '')) {
        return fail('url_failed', 'it is a PDF already. Give it to another tool as an input');
      }
      return answer;
    } catch (error) {
      return fail(error instanceof AddressRefusedError ? 'address_refused' : 'url_failed', this.#reason(error));
    }
  }

  /** A file that the browser will not ask for itself, or undefined with a warning. */
  async download(address: string): Promise<{ url: string; type: string; body: Buffer } | undefined> {
    const requestId = randomUUID();
    for (let url = address; ; ) {
      const request = { url, method: 'GET', headers: {} };
      const paused = { requestId, redirectedRequestId: requestId, frameId: '', resourceType: 'Image', request };
      const answer = await this.load(paused, { cookies: false });
      if (!answer) return undefined;
      const next = redirectTarget(answer, url);
      const type = /^[\w.+-]+\/[\w.+-]+/.exec(header(answer, 'content-type') ?? '')?.[0] ?? 'application/octet-stream';
      if (!next) return { url, type, body: answer.body };
      url = next;
    }
  }

  /** Cuts off whatever is still loading. */
  end(): void {
    this.#ended?.abort();
  }

  /** Counts the hop, and gives the address that the document itself named. */
  #follow({ requestId, redirectedRequestId = '', request }: PausedRequest): string {
    const { first, hops } = this.#chains.get(redirectedRequestId) ?? { first: request.url, hops: -1 };
    if (this.#requests <= maxRequests) this.#chains.set(requestId, { first, hops: hops + 1 });
    return first;
  }

  async #fetch({ requestId, request }: PausedRequest): Promise<Answer> {
    if (++this.#requests > maxRequests) throw new ResourceError(`the document makes more than ${maxRequests} requests`);
    if ((this.#chains.get(requestId)?.hops ?? 0) > maxRedirects) {
      throw new ResourceError(`it redirects more than ${maxRedirects} times`);
    }
    if (request.url.startsWith(documentUrl)) {
      throw new ResourceError('the address is relative. Write it in full, or add <base href="https://…">');
    }
    this.#ended ??= new AbortController();
    const ended = this.#ended.signal;
    setMaxListeners(0, ended);
    return this.#turns(ended, async () => {
      const limit = new AbortController();
      const cutOff = (): void => limit.abort();
      const timer = setTimeout(cutOff, this.timeoutMs);
      ended.addEventListener('abort', cutOff);
      try {
        const answer = await fetchResource(this.outbound, request, this.#allowance, limit.signal);
        // The browser would drop such a redirect without a word.
        if (/^https?:/.test(redirectTarget(answer, request.url) ?? request.url)) return answer;
        throw new AddressRefusedError('it redirects to an address that is not http or https.');
      } catch (error) {
        throw limit.signal.aborted ? new ResourceError(`it took longer than ${this.timeoutMs / 1000} s`) : error;
      } finally {
        clearTimeout(timer);
        ended.removeEventListener('abort', cutOff);
      }
    });
  }

  #reason(error: unknown): string {
    return error instanceof ResourceError ? error.message : describeFailure(error);
  }
}
