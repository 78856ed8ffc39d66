import { randomBytes } from 'node:crypto';
import type { Vault } from '../../platform/vault.js';
import type { EndpointRow } from '../tables.js';

/** All of an endpoint that is stored encrypted. */
export interface Credentials {
  secret: string;
  previous: { secret: string; until: number } | null;
  /** From `user:password@` in its URL. */
  authorization: string | null;
  headers: Record<string, string>;
}

const MASK = '********';

export const generateSecret = (): string => `whsec_${randomBytes(32).toString('base64')}`;

export const sealCredentials = (vault: Vault, credentials: Credentials): string =>
  vault.encrypt(JSON.stringify(credentials));

export const openCredentials = (vault: Vault, endpoint: Pick<EndpointRow, 'sealed_credentials'>): Credentials =>
  JSON.parse(vault.decrypt(endpoint.sealed_credentials));

export const masked = (headers: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.keys(headers).map((name) => [name, MASK]));

/** A client that reads an endpoint and writes it back sends the masks: those keep their stored values. */
export const unmasked = (given: Record<string, string>, stored: Record<string, string>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(given).map(([name, value]) => [
      name,
      value === MASK && Object.hasOwn(stored, name) ? (stored[name] as string) : value,
    ]),
  );
