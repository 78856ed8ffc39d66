import type { Protocol } from 'devtools-protocol';
import { splitCredentials } from '../../../platform/outbound/split-credentials.js';
import type { Cookie, JobOptions } from '../job-options.js';
import type { RenderRequest } from '../render-options.js';

type Headers = Record<string, string>;

export const inLowerCase = (headers: Headers): Headers =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));

export const listCookies = ({ cookies = [] }: JobOptions): Cookie[] =>
  Array.isArray(cookies) ? cookies : Object.entries(cookies).map(([name, value]) => ({ name, value }));

/** What a job sends to the origin of its `url` and to no other: a password in that address, `headers` and `cookies`. */
export class Credentials {
  /** Without `user:password@`. A page that had those in its own address could not call `fetch()` with a relative one. */
  readonly url: URL;
  readonly #authorization: string | null;
  readonly #headers: Headers;
  readonly #cookies: Cookie[];

  constructor(address: string, request: RenderRequest) {
    ({ url: this.url, authorization: this.#authorization } = splitCredentials(address));
    this.#headers = inLowerCase(request.headers ?? {});
    this.#cookies = listCookies(request);
  }

  /** As `Network.setCookies` takes them. The browser holds them, so that scripts read them and the site can renew them. */
  get cookies(): Protocol.Network.CookieParam[] {
    const url = this.url.origin;
    return this.#cookies.map(({ name, value, path = '/', http_only }) => ({
      url,
      name,
      value,
      path,
      httpOnly: http_only,
    }));
  }

  /** The site may have moved the page from http to https. */
  #isOwn(url: string): boolean {
    return [this.url.origin, `https://${this.url.host}`].includes(URL.parse(url)?.origin ?? '');
  }

  /** Any of the job's own headers may be a secret. */
  addsHeadersTo(url: string): boolean {
    return Object.keys(this.#headers).length > 0 && this.#isOwn(url);
  }

  /** The headers for one request. Each hop of a redirect comes here with the browser's own. */
  apply(url: string, given: Headers): Headers {
    const { cookie: sent, ...headers } = given;
    const isOwn = this.#isOwn(url);
    // A browser sends a host's cookies to all its ports.
    const mayGo = (pair: string): boolean => isOwn || !this.#cookies.some(({ name }) => pair.startsWith(`${name}=`));
    const cookie = [...(sent?.split('; ').filter(mayGo) ?? []), isOwn && this.#headers.cookie]
      .filter(Boolean)
      .join('; ');
    return {
      ...(isOwn && this.#authorization && { authorization: this.#authorization }),
      ...headers,
      ...(isOwn && this.#headers),
      ...(cookie && { cookie }),
    };
  }
}
