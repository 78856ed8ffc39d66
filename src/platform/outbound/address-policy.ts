import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

export class AddressRefusedError extends Error {
  override name = 'AddressRefusedError';
  readonly code = 'address_refused';
}

export function checkProtocol({ protocol }: URL): void {
  if (protocol !== 'https:' && protocol !== 'http:') {
    throw new AddressRefusedError(`${protocol} addresses are never fetched. Use https.`);
  }
}

/** Says why an IP address may not be reached over this protocol, or null when it may. */
export type AddressPolicy = (address: string, protocol: string) => string | null;

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');
/** Azure serves its machines' metadata from an address in public space. */
const AZURE_HOST = '168.63.129.16';

export function createAddressPolicy(allowNetworks: string[]): AddressPolicy {
  const allowed = allowNetworks.map((network) => ipaddr.parseCIDR(network));
  return (text, protocol) => {
    const address = ipaddr.process(text);
    if (allowed.some((network) => network[0].kind() === address.kind() && address.match(network))) return null;
    if (!isPublic(address)) return 'is not a public address';
    return protocol === 'https:' ? null : 'may be reached over https only';
  };
}

function isPublic(address: Address): boolean {
  if (address instanceof ipaddr.IPv4) return address.range() === 'unicast' && address.toString() !== AZURE_HOST;
  const bytes = address.toByteArray();
  if (address.match(NAT64)) return isPublic(ipaddr.fromByteArray(bytes.slice(12)));
  if (address.range() === '6to4') return isPublic(ipaddr.fromByteArray(bytes.slice(2, 6)));
  return address.match(GLOBAL_IPV6) && address.range() === 'unicast';
}
