import { LRUCache } from 'lru-cache';
import { batchByKey } from '../../platform/batch-by-key.js';
import { isoTime, MINUTE } from '../../platform/clock.js';
import { LOCKS } from '../../platform/database/index.js';
import { ApiError } from '../../platform/errors.js';
import type { Platform } from '../../platform/platform.js';
import { type Credential, parseScopes } from '../credential.js';
import { hashKey } from './create-key.js';

/** Runs for each request, so that a revoked key stops working at once on every node. Throws for an expired key. */
export async function findKey({ database, clock }: Platform, key: string): Promise<Credential | null> {
  const row = await database.db
    .selectFrom('api_keys')
    .select(['id', 'account_id', 'livemode', 'scopes', 'expires_at'])
    .where('hash', '=', hashKey(key))
    .where('revoked_at', 'is', null)
    .executeTakeFirst();
  if (!row) return null;
  if (row.expires_at !== null && row.expires_at <= clock.now()) {
    throw new ApiError(401, 'key_expired', `That API key expired at ${isoTime(row.expires_at)}. Use another.`);
  }
  return {
    accountId: row.account_id,
    livemode: row.livemode === 1,
    scopes: parseScopes(row.scopes),
    keyId: row.id,
    keyExpiresAt: row.expires_at,
    endsBy: row.expires_at,
  };
}

/**
 * `findKey` with batching: concurrent requests with the same key share one query. The query starts after all of them
 * arrived, so none sees a stale answer.
 */
export function keyFinder(platform: Platform): (key: string) => Promise<Credential | null> {
  const lookUps = batchByKey<(found: Promise<Credential | null>) => void>(
    async (key, waiting) => {
      const found = findKey(platform, key);
      for (const answer of waiting) answer(found);
      await found.catch(() => {});
    },
    (waiting) => waiting.length,
  );
  return (key) => new Promise((resolve) => lookUps.add(key, resolve));
}

/**
 * Keeps `last_used_at` accurate to a minute. A node writes it at most once a minute for each key, outside the account's
 * lock, and no request waits for that write or fails with it.
 */
export function keyUseRecorder({ database, clock, log }: Platform): (keyId: string) => void {
  const writtenAt = new LRUCache<string, number>({ max: 10_000 });
  return (keyId) => {
    const now = clock.now();
    if (now - (writtenAt.get(keyId) ?? -Infinity) < MINUTE) return;
    writtenAt.set(keyId, now);
    database
      .write(LOCKS.keyUse, (tx) => tx.updateMany('api_keys', [{ id: keyId, last_used_at: now }]))
      .catch((error: unknown) => log.debug({ err: error }, 'Could not store when a key was last used'));
  };
}
