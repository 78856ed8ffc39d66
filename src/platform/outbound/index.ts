import { type Clock, systemClock } from '../clock.js';
import {
  AddressRefusedError,
  type CheckedAddresses,
  checkProtocol,
  createAddressPolicy,
  createCheckedAddresses,
} from './address-policy.js';
import { createPools } from './connection-pools.js';
import { createGuardedConnector } from './guarded-connector.js';
import { Http2Sessions } from './http2-sessions.js';
import { createNameResolver, type Resolve } from './name-resolver.js';
import { type Post, type PostResult, post } from './post.js';
import { type ProxySettings, proxyFor } from './proxy.js';
import { download, type OutboundRequest, type OutboundResponse, request, type Transport } from './request.js';

export { describeFailure } from './describe-failure.js';
export type { StreamedBody } from './post.js';
export { createAgents, type ProxySettings, proxyFor } from './proxy.js';
export { readRetryAfter } from './retry-after.js';
export { splitCredentials } from './split-credentials.js';
export { AddressRefusedError, type OutboundRequest, type OutboundResponse, type PostResult, type Resolve };

/** Gets pages, their resources and inputs. Of private addresses, it reaches only `allowFetchNetworks`. */
export interface Fetcher {
  /**
   * One hop: redirects are not followed. An idempotent request is sent again after a dropped connection, and once more
   * after a 502, 503 or 504.
   */
  request(url: string | URL, options: OutboundRequest): Promise<OutboundResponse>;
  /** A GET that follows redirects, each through the guard. `headers` go to the first address's origin alone. */
  download(
    url: string | URL,
    options: Pick<OutboundRequest, 'signal' | 'headers'>,
  ): Promise<OutboundResponse & { url: URL }>;
}

/** Sends webhooks and files to receivers. Of private addresses, it reaches only `allowNetworks`. */
interface Deliverer {
  /** Throws `AddressRefusedError`. A name that does not resolve passes: each connection is checked again. */
  checkReceiver(url: string | URL): Promise<void>;
  post(request: Post): Promise<PostResult>;
}

/**
 * The only way to reach an address that a user gave. Each method is bound to its allowed networks, so no caller chooses
 * them.
 */
export interface Outbound extends Fetcher, Deliverer {
  /** The proxy's URL for one of the operator's own servers, which the guard does not cover. */
  proxyFor(host: string): string | undefined;
  close(): Promise<void>;
}

interface OutboundOptions extends ProxySettings {
  allowNetworks?: string[];
  allowFetchNetworks?: string[];
  resolve?: Resolve | undefined;
  clock?: Clock;
}

interface Guard extends Transport {
  checkedAddresses: CheckedAddresses;
  close(): Promise<unknown>;
}

/** An address is checked when a connection opens, so two guards must share no connection, session or look-up. */
function createGuard(
  setting: string,
  networks: string[],
  { resolve = createNameResolver(), clock = systemClock, proxyUrl, noProxy }: OutboundOptions,
): Guard {
  const checkedAddresses = createCheckedAddresses(createAddressPolicy(networks), resolve, setting);
  const http2 = new Http2Sessions();
  // Every caller has a deadline of its own, for the whole exchange.
  const options = {
    connect: createGuardedConnector(checkedAddresses, { proxyUrl, noProxy }, http2),
    headersTimeout: 0,
    bodyTimeout: 0,
  };
  const agent = createPools(options);
  const unpooled = createPools({ ...options, pipelining: 0 });
  return {
    checkedAddresses,
    pooled: agent.compose(http2.interceptor),
    unpooled,
    clock,
    close() {
      http2.destroy();
      return Promise.all([agent.destroy(), unpooled.destroy()]);
    },
  };
}

export function createOutbound(options: OutboundOptions): Outbound {
  const { allowNetworks = [], allowFetchNetworks = [] } = options;
  const deliveries = createGuard('PAPERHOOK_ALLOW_NETWORKS', allowNetworks, options);
  const fetches = createGuard('PAPERHOOK_ALLOW_FETCH_NETWORKS', allowFetchNetworks, options);

  return {
    request: (address, message) => request(fetches, address, message),
    download: (address, message) => download(fetches, address, message),
    post: (message) => post(deliveries.pooled, deliveries.unpooled, message),
    proxyFor: (host) => proxyFor(options, host),
    async checkReceiver(address) {
      const url = new URL(address);
      checkProtocol(url);
      await deliveries.checkedAddresses(url.hostname, url.protocol).catch((error: unknown) => {
        if (error instanceof AddressRefusedError) throw error;
        if (url.protocol === 'http:' && allowNetworks.length === 0) {
          throw new AddressRefusedError(`${url.hostname} may be reached over https only.`);
        }
      });
    },
    close: async () => void (await Promise.all([deliveries.close(), fetches.close()])),
  };
}
