import { headerValue, ownHeaders } from './headers.js';
import { foreignAnswer, noAnswer, refusal } from './paperhook-error.js';
import { toJson } from './raw-json.js';
import type { Answer, Exact, Input, ItemOf, ListRoute, Page, Route } from './routes.js';

export interface ClientOptions {
  /** The server's address: `http://127.0.0.1:8787` by default, and in a browser the page's origin. */
  url?: string;
  /** Leave it out in a browser that has a session cookie. */
  apiKey?: string;
  /** For `client.admin`. */
  adminKey?: string;
  /** Sent with every call. A function is asked each time. */
  headers?: Record<string, string> | (() => Record<string, string>);
  /** Used in place of the global `fetch`. */
  fetch?: (url: URL, init: RequestInit) => Promise<Response>;
}

export interface CallOptions {
  /** With the same key and body, a POST gives its first answer again for 24 hours. */
  idempotencyKey?: string;
  signal?: AbortSignal;
}

export interface Call extends CallOptions {
  query?: object;
  /** A form, a Blob or a stream goes as it is; anything else as JSON. */
  body?: unknown;
  accept?: string;
}

/** Await it for one page, or iterate over it for the items of all pages. A page of a search may be short or empty. */
export type Listing<Item, OnePage = Page<Item>> = Promise<OnePage> & AsyncIterable<Item>;

/** A `File`, or a Blob from Node's `fs.openAsBlob`, is streamed from disk. */
export interface Upload {
  name: string;
  data: Blob | Uint8Array<ArrayBuffer>;
}

/** An answer whose `body` is a stream that has not been read. */
export type Download = Response & { body: NonNullable<Response['body']> };

/** A field that is text goes as it is, and any other as JSON. */
export function toForm(fields: object, files: Upload[]): FormData {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    if (value !== undefined) form.append(name, typeof value === 'string' ? value : toJson(value));
  }
  for (const { name, data } of files) form.append('file', data instanceof Blob ? data : new Blob([data]), name);
  return form;
}

/** An id stays one segment of the path, whatever it holds. */
function segment(id: unknown): string {
  if (/^\.{0,2}$/.test(String(id ?? ''))) throw new TypeError('An id is missing.');
  return encodeURIComponent(String(id));
}

/** Joins a path and ids, for `request` and `requestText`. */
export const route = (parts: TemplateStringsArray, ...ids: (string | number)[]): string =>
  String.raw(parts, ...ids.map(segment));

function resolve(route: Route, input: object, options?: Call): [method: string, path: string, call: Call] {
  const [method, pattern] = route.split(' ') as [string, string];
  const { query, body, ...params } = input as Call & Record<string, unknown>;
  const path = pattern.replace(/\{(\w+)\}/g, (_, name: string) => segment(params[name]));
  return [method, path, { ...options, query, body }];
}

export class Transport {
  readonly url: string;

  constructor(private readonly options: ClientOptions) {
    const page = (globalThis as { location?: { origin: string } }).location;
    this.url = (options.url || page?.origin || 'http://127.0.0.1:8787').replace(/\/+$/, '');
  }

  /** Calls a route, and parses its answer. */
  json<R extends Route, Given extends Input<R>>(
    route: R,
    input: Exact<R, Given>,
    options?: CallOptions,
  ): Promise<NoInfer<Answer<R>>> {
    return this.requestJson(...resolve(route, input, options));
  }

  /** Calls a route that answers with a body, and gives the answer unread. */
  send<R extends Route, Given extends Input<R>>(
    route: R,
    input: Exact<R, Given>,
    options?: CallOptions & Pick<Call, 'accept'>,
  ): Promise<Download> {
    return this.request(...resolve(route, input, options)) as Promise<Download>;
  }

  list<R extends ListRoute, Given extends Input<R>>(
    route: R,
    input: Exact<R, Given>,
    options?: CallOptions,
  ): NoInfer<Listing<ItemOf<R>, Answer<R>>> {
    const [method, path, call] = resolve(route, input, options);
    const read = (paging?: { cursor: string }): Promise<Answer<R> & Page<ItemOf<R>>> =>
      this.requestJson(method, path, { ...call, query: { ...call.query, ...paging } });
    const first = read();
    return Object.assign(first, {
      async *[Symbol.asyncIterator](): AsyncGenerator<ItemOf<R>> {
        for (let page: Page<ItemOf<R>> = await first; ; page = await read({ cursor: page.next_cursor })) {
          yield* page.data;
          if (page.next_cursor === null) return;
        }
      },
    });
  }

  /** Calls any path, with no check of types. Gives a successful answer with its body unread. */
  async request(method: string, path: string, call: Call = {}): Promise<Response> {
    const { body, signal } = call;
    const url = new URL(this.url + path);
    const { metadata = {}, ...query }: { metadata?: object; [name: string]: unknown } = { ...call.query };
    for (const [key, value] of Object.entries(metadata)) url.searchParams.set(`metadata[${key}]`, String(value));
    for (const [name, value] of Object.entries(query)) {
      if (value === undefined || value === null) continue;
      url.searchParams.set(name, value instanceof Date ? value.toISOString() : String(value));
    }
    const headers = this.headersFor(path, call);
    const isBytes = body instanceof Blob || body instanceof ReadableStream;
    const isUpload = isBytes || body instanceof FormData;
    if (isBytes) headers.set('content-type', 'application/octet-stream');
    if (body !== undefined && !isUpload) headers.set('content-type', 'application/json');
    return this.fetch(url, {
      method,
      headers,
      signal,
      body: isUpload || body === undefined ? body : toJson(body),
      // A followed redirect would turn a POST into a GET. And only with 'error' and no window does Node's fetch
      // stream an upload without keeping a copy to send again.
      ...(isUpload ? { redirect: 'error', window: null, duplex: 'half' } : { redirect: 'manual' }),
    } as RequestInit);
  }

  private headersFor(path: string, { accept, idempotencyKey }: Call): Headers {
    const { headers: extra } = this.options;
    const headers = ownHeaders((typeof extra === 'function' ? extra() : extra) ?? {});
    const keyOption = path.startsWith('/admin/') ? 'adminKey' : 'apiKey';
    const key = this.options[keyOption];
    if (key) headers.set('authorization', headerValue(keyOption, `Bearer ${key}`, 'Copy the key again.'));
    if (idempotencyKey) {
      // The server compares keys as they arrive, so encoding one here could make it equal to another key.
      const remedy = 'Use printable ASCII, such as encodeURIComponent or a hash gives.';
      headers.set('idempotency-key', headerValue('idempotencyKey', idempotencyKey, remedy));
    }
    if (accept) headers.set('accept', headerValue('accept', accept, 'Give a media type, such as application/pdf.'));
    return headers;
  }

  async fetch(url: URL, init: RequestInit): Promise<Response> {
    const response = await (this.options.fetch ?? fetch)(url, init).catch((error: unknown) => {
      throw init.signal?.aborted ? error : noAnswer(url.origin, error);
    });
    if (!response.ok) throw await refusal(response);
    return response;
  }

  async requestJson<Result>(method: string, path: string, call: Call = {}): Promise<Result> {
    const response = await this.request(method, path, call);
    if (response.status === 204) return undefined as Result;
    return (await response.json().catch((error: unknown) => {
      if (call.signal?.aborted) throw error;
      throw error instanceof SyntaxError ? foreignAnswer(response) : noAnswer(this.url, error);
    })) as Result;
  }
}

/** A group of the client's methods, such as `client.jobs`. */
export abstract class Resource {
  constructor(protected readonly http: Transport) {}
}
