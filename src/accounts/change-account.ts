import type { Transaction } from '../platform/database/index.js';
import { findAccount } from './find-account.js';
import type { AccountRow } from './tables.js';

/** Needs the account's lock. */
export async function changeAccount(
  tx: Transaction,
  id: string,
  changes: Partial<Pick<AccountRow, 'name' | 'email' | 'default_profile'>>,
): Promise<AccountRow> {
  const account = { ...(await findAccount(tx, id)), ...changes };
  await tx.updateMany('accounts', [account]);
  return account;
}
