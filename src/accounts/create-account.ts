import type { Transaction } from '../platform/database/index.js';
import { newId } from '../platform/new-id.js';
import type { AccountRow } from './tables.js';

export async function createAccount(
  tx: Transaction,
  { name, email }: Pick<AccountRow, 'name' | 'email'>,
  now: number,
): Promise<AccountRow> {
  const account = { id: newId('acct'), name, email, default_profile: 'standard', created_at: now };
  await tx.insertMany('accounts', [account]);
  return account;
}
