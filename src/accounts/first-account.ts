import { LOCKS, readFact } from '../platform/database/index.js';
import type { Platform } from '../platform/platform.js';
import { recordAudit } from '../platform/record-audit.js';
import { createAccount } from './accounts.js';
import { createKey, hashKey } from './keys/create-key.js';

/** Returns the id of the operator's own account, and creates it at the first start. */
export function ensureFirstAccount({ database, clock }: Platform, suppliedKey: string | undefined): Promise<string> {
  return database.write(LOCKS.firstAccount, async (tx) => {
    const now = clock.now();
    let accountId = await readFact(tx, 'first_account');
    if (accountId === undefined) {
      accountId = (await createAccount(tx, { name: 'Default', email: null }, now)).id;
      await tx.insertMany('installation', [{ name: 'first_account', value: accountId }]);
    }
    if (suppliedKey === undefined) return accountId;

    // The operator rotates this key by changing the setting, so the previous key must stop working.
    const hash = hashKey(suppliedKey);
    const replaced = await tx.db
      .deleteFrom('api_keys')
      .where('account_id', '=', accountId)
      .where('from_setting', '=', 1)
      .where('hash', '!=', hash)
      .returning(['id', 'revoked_at'])
      .execute();
    for (const { id, revoked_at } of replaced) {
      if (revoked_at === null) await recordAudit(tx, { accountId, livemode: true }, now, 'key.revoked', id);
    }
    const known = await tx.db.selectFrom('api_keys').select('id').where('hash', '=', hash).executeTakeFirst();
    if (!known)
      await createKey(tx, { accountId, livemode: true }, { name: 'PAPERHOOK_API_KEY', supplied: suppliedKey, now });
    return accountId;
  });
}

/** Makes the account's first key. Returns null if the account has had a key before. */
export function issueFirstKey({ database, clock }: Platform, accountId: string): Promise<string | null> {
  return database.write(LOCKS.firstAccount, async (tx) => {
    if (await tx.db.selectFrom('api_keys').select('id').where('account_id', '=', accountId).limit(1).executeTakeFirst())
      return null;
    return (await createKey(tx, { accountId, livemode: true }, { name: 'First key', now: clock.now() })).key;
  });
}
