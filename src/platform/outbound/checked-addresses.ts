import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { type AddressPolicy, AddressRefusedError } from './address-policy.js';

export type Resolve = (hostname: string) => Promise<string[]>;

/** The addresses of a host that may be connected to. Throws when there is none. */
export type CheckedAddresses = (hostname: string, protocol: string) => Promise<string[]>;

const systemResolve: Resolve = async (hostname) =>
  (await lookup(hostname, { all: true })).map(({ address }) => address);

export function createCheckedAddresses(policy: AddressPolicy, resolve: Resolve = systemResolve): CheckedAddresses {
  // System look-ups share a few threads: a slow name must take one of them, not one for each request.
  const underWay = new Map<string, Promise<string[]>>();
  const resolveOnce: Resolve = (hostname) => {
    const answer = underWay.get(hostname) ?? resolve(hostname).finally(() => underWay.delete(hostname));
    underWay.set(hostname, answer);
    return answer;
  };

  return async (host, protocol) => {
    const hostname = host.replace(/^\[(.*)\]$/, '$1');
    let addresses = [hostname];
    // RFC 6761 makes these loopback, whatever a resolver says.
    if (/(^|\.)localhost\.?$/i.test(hostname)) addresses = ['127.0.0.1', '::1'];
    else if (!isIP(hostname)) addresses = await resolveOnce(hostname);

    const permitted = addresses.filter((address) => policy(address, protocol) === null);
    if (permitted.length > 0) return permitted;
    // The message leaves out what a name resolved to, which would map the operator's network for any account.
    const reason = addresses[0] ? policy(addresses[0], protocol) : 'has no address';
    throw new AddressRefusedError(
      `${hostname} ${reason}. Use a public https address, or have the operator list its network in PAPERHOOK_ALLOW_NETWORKS.`,
    );
  };
}
