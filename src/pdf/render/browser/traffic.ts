import { EventEmitter, once } from 'node:events';
import type { Protocol } from 'devtools-protocol';

export type PausedRequest = Pick<
  Protocol.Fetch.RequestPausedEvent,
  'requestId' | 'redirectedRequestId' | 'frameId' | 'resourceType'
> & { request: Pick<Protocol.Network.Request, 'url' | 'method' | 'headers' | 'postDataEntries'> };

/** A request that a script made, whose response the browser does not render. */
export const isDataRequest = (resourceType: string): boolean => resourceType === 'XHR' || resourceType === 'Fetch';

/** What a tab is loading. The tab reports to it, and a job waits on it. */
export class Traffic {
  /** Grows with each request that the tab's pages make. */
  requests = 0;
  /** When a script's file was last handed to the page, by `performance.now()`. */
  scriptAnsweredAt = -Infinity;
  readonly #unanswered = new Set<PausedRequest>();
  /** The files that the page says it is loading, by the ids of their requests. */
  readonly #loadingFiles = new Set<string>();
  readonly #changes = new EventEmitter().setMaxListeners(0);
  #loadingPage = false;
  #ended: Error | undefined;

  /** Resolves when the page has loaded, and no request but a script's own is waiting for its answer. */
  loaded(): Promise<void> {
    return this.#until(
      () =>
        !this.#loadingPage &&
        this.#loadingFiles.size === 0 &&
        this.unanswered.every((paused) => isDataRequest(paused.resourceType)),
    );
  }

  /** Whether the page is loading, though no request is waiting for its answer. */
  get stalled(): boolean {
    return this.#loadingPage && this.#unanswered.size === 0;
  }

  get unanswered(): PausedRequest[] {
    return [...this.#unanswered];
  }

  /** Resolves when the requests that are waiting at this moment have their answers. */
  answered(): Promise<void> {
    const waiting = this.unanswered;
    return this.#until(() => !waiting.some((paused) => this.#unanswered.has(paused)));
  }

  /** Resolves when the request for this address, and no other, is waiting for its answer. */
  waitsOnlyFor(url: string): Promise<void> {
    return this.#until(() => this.#unanswered.size === 1 && this.unanswered[0]?.request.url === url);
  }

  /** Counts the request as unanswered while `answer` runs. */
  async whileAnswering(paused: PausedRequest, answer: () => Promise<void>): Promise<void> {
    this.requests += 1;
    this.#unanswered.add(paused);
    this.#changes.emit('change');
    try {
      await answer();
    } finally {
      this.#unanswered.delete(paused);
      this.#changes.emit('change');
    }
  }

  notePage({ loading }: { loading: boolean }): void {
    this.#loadingPage = loading;
    this.#changes.emit('change');
  }

  noteStart({ requestId, type, request }: Protocol.Network.RequestWillBeSentEvent): void {
    if (!request.url.startsWith('http')) return;
    this.requests += 1;
    if (/^(Image|Stylesheet|Font|Other)$/.test(type ?? '')) this.#loadingFiles.add(requestId);
  }

  noteEnd(requestId: string): void {
    this.#loadingFiles.delete(requestId);
    this.#changes.emit('change');
  }

  forgetLoadingFiles(): void {
    this.#loadingFiles.clear();
  }

  /** Every wait rejects with this from now on. */
  end(reason: Error): void {
    this.#ended = reason;
    this.#changes.emit('change');
  }

  async #until(holds: () => boolean): Promise<void> {
    while (!this.#ended && !holds()) await once(this.#changes, 'change');
    if (this.#ended) throw this.#ended;
  }
}
