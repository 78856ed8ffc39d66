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
