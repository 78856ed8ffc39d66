import type { Readable } from 'node:stream';
import { Agent, type Dispatcher } from 'undici';
import { AddressRefusedError, createAddressPolicy } from './address-policy.js';
import { createCheckedAddresses, type Resolve } from './checked-addresses.js';
import { createGuardedConnector } from './guarded-connector.js';
import { type Post, type PostResult, post } from './post.js';
import { splitCredentials } from './split-credentials.js';

export { describeFailure } from './describe-failure.js';
export { AddressRefusedError, type PostResult, type Resolve, splitCredentials };

export interface OutboundRequest {
  method?: string;
  headers?: Record<string, string>;
  body?: Uint8Array | string;
  signal: AbortSignal;
}

export interface OutboundResponse {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  /** Must be read to its end or destroyed. */
  body: Readable;
}

/** The one way to reach an address that a user gave. */
export interface Outbound {
  /** Throws `AddressRefusedError`. A name that does not resolve passes: each connection is checked again. */
  checkUrl(url: string | URL): Promise<void>;
  /** One request; redirects are not followed and the body is not decompressed. */
  request(url: string | URL, options: OutboundRequest): Promise<OutboundResponse>;
  /** A GET that follows redirects, each through the guard. */
  download(url: string | URL, options: { signal: AbortSignal }): Promise<OutboundResponse & { url: URL }>;
  post(request: Post): Promise<PostResult>;
  close(): Promise<void>;
}

const MAX_REDIRECTS = 10;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

export function createOutbound({ allowNetworks, resolve }: { allowNetworks: string[]; resolve?: Resolve }): Outbound {
  const checkedAddresses = createCheckedAddresses(createAddressPolicy(allowNetworks), resolve);
  // Every caller has a deadline of its own, for the whole exchange.
  const options = { connect: createGuardedConnector(checkedAddresses), headersTimeout: 0, bodyTimeout: 0 };
  const pooled = new Agent(options);
  const unpooled = new Agent({ ...options, pipelining: 0 });

  const checkProtocol = ({ protocol }: URL): void => {
    if (protocol !== 'https:' && protocol !== 'http:') {
      throw new AddressRefusedError(`${protocol} addresses are never fetched. Use https.`);
    }
  };

  const request: Outbound['request'] = async (address, { method = 'GET', headers, body, signal }) => {
    const { url, authorization } = splitCredentials(address);
    checkProtocol(url);
    const response = await pooled.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: method as Dispatcher.HttpMethod,
      headers: authorization ? { authorization, ...headers } : headers,
      body,
      signal,
    });
    // Destroying an unread body emits an error, which must not end the process. Readers still get theirs.
    response.body.on('error', () => {});
    return { status: response.statusCode, headers: response.headers, body: response.body };
  };

  return {
    request,
    post: (message) => post(pooled, unpooled, message),
    async checkUrl(address) {
      const url = new URL(address);
      checkProtocol(url);
      await checkedAddresses(url.hostname, url.protocol).catch((error: unknown) => {
        if (error instanceof AddressRefusedError) throw error;
        if (url.protocol === 'http:' && allowNetworks.length === 0) {
          throw new AddressRefusedError(`${url.hostname} may be reached over https only.`);
        }
      });
    },
    async download(address, { signal }) {
      let url = new URL(address);
      for (let hop = 0; hop <= MAX_REDIRECTS; hop += 1) {
        const response = await request(url, { signal, headers: { 'user-agent': 'Paperhook' } });
        const { location } = response.headers;
        if (!REDIRECTS.has(response.status) || typeof location !== 'string') return { ...response, url };
        response.body.destroy();
        url = new URL(location, url);
      }
      throw new Error(`there were more than ${MAX_REDIRECTS} redirects.`);
    },
    async close() {
      await Promise.all([pooled.destroy(), unpooled.destroy()]);
    },
  };
}
