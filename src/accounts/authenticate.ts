import type { Reader } from '../platform/database/index.js';
import type { Owner } from '../platform/http/api.js';
import { hashKey } from './create-key.js';

/** Read at each request, so that a revoked key stops at once on every node. */
export async function ownerOfKey({ db }: Reader, key: string): Promise<Owner | null> {
  const row = await db
    .selectFrom('api_keys')
    .select(['account_id', 'livemode'])
    .where('hash', '=', hashKey(key))
    .where('revoked_at', 'is', null)
    .executeTakeFirst();
  return row ? { accountId: row.account_id, livemode: row.livemode === 1 } : null;
}
