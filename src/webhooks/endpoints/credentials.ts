import { randomBytes } from 'node:crypto';
import { invalid } from '../../platform/api-error.js';
import type { Vault } from '../../platform/vault.js';
import type { EndpointRow } from '../store/tables.js';

/** All of an endpoint that is stored encrypted. */
export interface Credentials {
  secret: string;
  previous: { secret: string; until: number } | null;
  /** From `user:password@` in its URL. */
  authorization: string | null;
  headers: Record<string, string>;
}

export const MASK = '********';

export const generateSecret = (): string => `whsec_${randomBytes(32).toString('base64')}`;

export const sealCredentials = (vault: Vault, credentials: Credentials): string =>
  vault.encrypt(JSON.stringify(credentials));

export const openCredentials = (vault: Vault, endpoint: Pick<EndpointRow, 'sealed_credentials'>): Credentials =>
  JSON.parse(vault.decrypt(endpoint.sealed_credentials));

export const masked = (headers: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.keys(headers).map((name) => [name, MASK]));

/** A client that reads an endpoint and writes it back sends the masks: those keep their stored values. */
export function unmasked(given: Record<string, string>, stored: Record<string, string>): Record<string, string> {
  const storedValues = new Map(Object.entries(stored).map(([name, value]) => [name.toLowerCase(), value]));
  return Object.fromEntries(
    Object.entries(given).map(([name, value]) => {
      const meant = value === MASK ? storedValues.get(name.toLowerCase()) : value;
      if (meant === undefined)
        throw invalid(
          `headers.${name}`,
          `${MASK} only keeps a stored value, and this header has none. Give its value.`,
        );
      return [name, meant];
    }),
  );
}
