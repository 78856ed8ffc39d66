import { createHash, randomBytes } from 'node:crypto';
import type { Transaction } from '../../platform/database/index.js';
import { type Owner, ownerColumns } from '../../platform/http/api.js';
import { newId } from '../../platform/new-id.js';
import type { KeyRow } from '../tables.js';

/** A key is long and random, so a fast hash guards it as well as a slow one would. */
export const hashKey = (key: string): string => createHash('sha256').update(key).digest('base64url');

/** `supplied` is the value of `PAPERHOOK_API_KEY`. The key itself is returned this once, and never stored. */
export async function createKey(
  tx: Transaction,
  owner: Owner,
  { name, supplied, now }: { name: string | null; supplied?: string; now: number },
): Promise<{ key: string; row: KeyRow }> {
  const key = supplied ?? `phk_${owner.livemode ? 'live' : 'test'}_${randomBytes(24).toString('hex')}`;
  const row: KeyRow = {
    id: newId('key'),
    ...ownerColumns(owner),
    name,
    hash: hashKey(key),
    hint: key.slice(-4),
    from_setting: Number(supplied !== undefined),
    created_at: now,
    revoked_at: null,
  };
  await tx.insertMany('api_keys', [row]);
  return { key, row };
}
