import { randomUUID } from 'node:crypto';
import { WorkError } from '../../../platform/errors.js';
import { isDataRequest, type PausedRequest } from '../browser/traffic.js';
import type { Answer, Fetch, Fetched } from '../messages.js';
import { Credentials, inLowerCase } from './credentials.js';
import { namesRulesToRead } from './find-needs.js';
import type { Job } from './open-job.js';
import { ownSite, shown } from './problems.js';
import type { TabMemory } from './tab-memory.js';

export type File = { url: string; type: string; body: Buffer };

const maxRequests = 2000;
const maxRedirects = 10;
const fileTypes = new Set(['Image', 'Stylesheet', 'Script', 'Font']);
/** None of these shows on paper, and some never end. */
const neverPrinted = new Set(['Media', 'EventSource', 'Ping', 'Prefetch', 'CSPViolationReport', 'Manifest']);
/** The browser's messages about what it refuses by itself. Each holds the address. */
const refusals: [pattern: RegExp, reason: string][] = [
  [/^Not allowed to load local resource: (\S+)/, "the server's files are never read"],
  [/^Failed to find a valid digest .*? for resource '([^']+)'/, 'it does not match its integrity attribute'],
];

const header = (answer: Answer, name: string): string | undefined => answer.headers.find(([key]) => key === name)?.[1];
const withoutFragment = (url: string): string => url.split('#', 1)[0] as string;

const isAmong = (status: number, statuses: (number | string)[]): boolean =>
  statuses.some((given) => String(status).startsWith(String(given).replace(/x/gi, '')));

function setHeader(answer: Answer, name: string, value?: string): void {
  answer.headers = answer.headers.filter(([key]) => key !== name);
  if (value) answer.headers.push([name, value]);
}

function redirectTarget(answer: Answer, url: string): string | undefined {
  const location = answer.status >= 300 && answer.status < 400 ? header(answer, 'location') : undefined;
  return location && (URL.parse(location, url)?.href ?? location);
}

/** Why an answer is not what the page asked for. Many sites answer a missing file with their home or login page. */
function faultOf(answer: Answer, resourceType: string): string | undefined {
  if (answer.status >= 400) return `it answered ${answer.status}`;
  const isFile = answer.status < 300 && fileTypes.has(resourceType);
  const isWebPage = isFile && /^\s*<(!doctype html|html|head|body)\b/i.test(answer.body.toString('utf8', 0, 500));
  return isWebPage ? 'it answered with a web page' : undefined;
}

/** Posted HTML has no origin that a site could allow, so the site's cross-origin rules would block it. */
function allowUse(answer: Answer, resourceType: string): void {
  setHeader(answer, 'cross-origin-resource-policy');
  setHeader(answer, 'x-frame-options');
  if (resourceType === 'Font' || resourceType === 'Stylesheet') setHeader(answer, 'access-control-allow-origin', '*');
  // Buckets and code hosts serve style sheets as plain text or bytes, which the browser would ignore.
  const type = header(answer, 'content-type') ?? '';
  if (resourceType === 'Stylesheet') setHeader(answer, 'content-type', type.replace(/^[^;]*/, 'text/css'));
}

/** Everything that one document loads. What it cannot load goes to `problems`. */
export class Resources {
  /** The text of style sheets with rules that we read, by address. A page may not read those from another origin. */
  readonly pageSheets: Record<string, string> = {};
  /** Why the page at the job's `url` cannot be printed. */
  pageFailure: WorkError | undefined;
  /** The size of what the page has been given. */
  loadedBytes = 0;
  readonly #files = new Map<string, File>();
  readonly #chains = new Map<string, { first: string; hops: number }>();
  #credentials: Credentials | undefined;
  #requests = 0;

  constructor(
    private readonly fetch: Fetch,
    private readonly job: Job,
    private readonly keeps: { cookies: boolean; files: boolean },
    readonly memory: TabMemory | undefined,
  ) {
    for (const [url, { sheet }] of job.needs.styleFiles ? (memory?.files ?? []) : []) {
      if (sheet) this.pageSheets[url] = sheet;
    }
  }

  logIn(address: string): Credentials {
    this.#credentials = new Credentials(address, this.job.request);
    return this.#credentials;
  }

  /** Something that the page refers to. */
  async load(paused: PausedRequest): Promise<Answer | null> {
    const { resourceType, request } = paused;
    if (neverPrinted.has(resourceType) || (resourceType === 'Other' && request.url.endsWith('/favicon.ico'))) {
      this.memory?.spoil();
      return null;
    }
    const first = this.#follow(paused);
    const answer = await this.#fetch(paused);
    this.#applyFailOn(request.url, answer);
    const fault = 'reason' in answer ? answer.reason : faultOf(answer, resourceType);
    if (fault) this.memory?.spoil();
    if (fault) this.job.problems.notLoaded(first, fault, resourceType);
    // A script may want to read the error.
    if ('reason' in answer || (fault && !isDataRequest(resourceType))) return null;

    this.loadedBytes += answer.body.length;
    const text = resourceType === 'Stylesheet' && !ownSite.test(first) ? `${answer.body}` : '';
    const sheet = namesRulesToRead(text) ? text : undefined;
    if (sheet) this.pageSheets[first] = sheet;
    if (!this.keeps.cookies) setHeader(answer, 'set-cookie');
    if (!isDataRequest(resourceType)) allowUse(answer, resourceType);
    const type = /^[\w.+-]+\/[\w.+-]+/.exec(header(answer, 'content-type') ?? '')?.[0] ?? 'application/octet-stream';
    const file = { url: withoutFragment(request.url), type, body: answer.body };
    if (this.keeps.files && !redirectTarget(answer, request.url)) this.#files.set(withoutFragment(first), file);

    const { hash, freshUntil } = answer;
    const isDirect = first === request.url && answer.status === 200;
    // `TabMemory`, and not the browser's clock, decides when the file expires.
    if (isDirect && this.memory?.keep({ file, sheet, hash, freshUntil }))
      setHeader(answer, 'cache-control', 'max-age=31536000');
    else this.memory?.spoil();
    return answer;
  }

  /** The page at the job's `url`, or one that it leads to. If it fails, so does the job. */
  async loadPage(paused: PausedRequest): Promise<Answer | null> {
    const first = this.#follow(paused);
    const fail = (code: string, reason: string): null => {
      this.pageFailure = new WorkError(code, `The page ${shown(first)} was not loaded: ${reason.replace(/\.$/, '')}.`);
      return null;
    };
    const answer = await this.#fetch(paused);
    if ('reason' in answer) return fail(answer.refused ? 'address_refused' : 'url_failed', answer.reason);
    const { statuses = ['4xx', '5xx'] } = this.job.request.fail_on ?? {};
    if (isAmong(answer.status, statuses)) return fail('url_failed', `it answered ${answer.status}`);
    // The browser would show an error page of its own in place of an empty one.
    if (answer.status >= 400) answer.status = 200;
    if (/^application\/pdf/i.test(header(answer, 'content-type') ?? '')) {
      return fail('url_failed', 'it is a PDF already. Give it to another tool as an input');
    }
    return answer;
  }

  /** What this address has given, if files are kept. */
  file(url: string): File | undefined {
    return this.#files.get(withoutFragment(url)) ?? this.memory?.files.get(withoutFragment(url))?.file;
  }

  /** A style sheet that the browser will not ask for itself. */
  async downloadSheet(address: string): Promise<File | undefined> {
    const requestId = randomUUID();
    for (let url: string | undefined = address; url && !this.file(address); ) {
      const request = { url, method: 'GET', headers: {} };
      const paused: PausedRequest = {
        requestId,
        redirectedRequestId: requestId,
        frameId: '',
        resourceType: 'Stylesheet',
        request,
      };
      const answer = await this.load(paused);
      url = answer ? redirectTarget(answer, url) : undefined;
    }
    return this.file(address);
  }

  readBrowserError(text: string): void {
    const socket = /^WebSocket connection to '([^']+)' failed/.exec(text)?.[1];
    if (socket) this.job.problems.notLoaded(socket, 'a page can open no WebSocket. Have it use fetch()', 'WebSocket');
    for (const [pattern, reason] of refusals) {
      const url = pattern.exec(text)?.[1];
      // The message does not say what it was for, and a font may have another source.
      if (url) this.job.problems.notLoaded(url, reason, /\.(woff2?|[ot]tf|eot)\b/i.test(url) ? 'Font' : 'Image');
    }
  }

  /** Counts the hop, and gives the address that the document itself named. */
  #follow({ requestId, redirectedRequestId = '', request }: PausedRequest): string {
    const { first, hops } = this.#chains.get(redirectedRequestId) ?? { first: request.url, hops: -1 };
    if (this.#requests <= maxRequests) this.#chains.set(requestId, { first, hops: hops + 1 });
    return first;
  }

  #applyFailOn(url: string, answer: Fetched): void {
    const { resource_statuses = [], unreachable_resources, ignore_hosts = [] } = this.job.request.fail_on ?? {};
    if (!('reason' in answer ? unreachable_resources : isAmong(answer.status, resource_statuses))) return;
    const host = `.${URL.parse(url)?.hostname}`;
    if (ignore_hosts.some((ignored) => host.endsWith(ignored.toLowerCase().replace(/^(\*?\.)?/, '.')))) return;
    const reason = 'reason' in answer ? answer.reason.replace(/\.$/, '') : `it answered ${answer.status}`;
    this.job.problems.fail('resource_failed', `${shown(url)} was not loaded: ${reason}.`);
  }

  async #fetch({ requestId, request, resourceType }: PausedRequest): Promise<Fetched> {
    const { url, method, postDataEntries } = request;
    if (++this.#requests > maxRequests) return { reason: `the document makes more than ${maxRequests} requests` };
    if ((this.#chains.get(requestId)?.hops ?? 0) > maxRedirects) {
      return { reason: `it redirects more than ${maxRedirects} times` };
    }
    if (ownSite.test(url)) return this.job.files.answer(url);
    const body =
      postDataEntries && Buffer.concat(postDataEntries.map(({ bytes = '' }) => Buffer.from(bytes, 'base64')));
    const given = inLowerCase(request.headers);
    const headers = this.#credentials?.apply(url, given) ?? given;
    const cacheable = fileTypes.has(resourceType) && !this.#credentials?.addsHeadersTo(url);
    const answer = await this.fetch({ url, method, headers, body, cacheable });
    // The browser would silently drop such a redirect.
    if ('reason' in answer || /^https?:/.test(redirectTarget(answer, url) ?? url)) return answer;
    return { reason: 'it redirects to an address that is not http or https', refused: true };
  }
}
