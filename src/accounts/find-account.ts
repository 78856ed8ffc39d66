import { notFound } from '../platform/api-error.js';
import type { Reader } from '../platform/database/index.js';
import type { AccountRow } from './tables.js';

export function findAccount({ db }: Reader, id: string): Promise<AccountRow> {
  return db
    .selectFrom('accounts')
    .selectAll()
    .where('id', '=', id)
    .executeTakeFirstOrThrow(() => notFound('account', id));
}
