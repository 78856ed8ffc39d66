import { batchByKey } from '../../platform/batch-by-key.js';
import type { Reader } from '../../platform/database/index.js';
import type { Credential } from '../credential.js';
import { hashKey } from './create-key.js';

/** Read at each request, so that a revoked key stops at once on every node. */
export async function findKey({ db }: Reader, key: string): Promise<Credential | null> {
  const row = await db
    .selectFrom('api_keys')
    .select(['id', 'account_id', 'livemode'])
    .where('hash', '=', hashKey(key))
    .where('revoked_at', 'is', null)
    .executeTakeFirst();
  return row ? { accountId: row.account_id, livemode: row.livemode === 1, keyId: row.id } : null;
}

/** `findKey` for a busy server. Requests that wait with one key share a look-up, which starts after each of them came. */
export function keyFinder(reader: Reader): (key: string) => Promise<Credential | null> {
  const lookUps = batchByKey<(found: Promise<Credential | null>) => void>(
    async (key, waiting) => {
      const found = findKey(reader, key);
      for (const answer of waiting) answer(found);
      await found.catch(() => {});
    },
    (waiting) => waiting.length,
  );
  return (key) => new Promise((resolve) => lookUps.add(key, resolve));
}
