import { notFound } from '../platform/api-error.js';
import type { Reader } from '../platform/database/index.js';
import type { PageQuery } from '../platform/http/schemas.js';
import type { AccountRow } from './tables.js';

export function findAccount({ db }: Reader, id: string): Promise<AccountRow> {
  return db
    .selectFrom('accounts')
    .selectAll()
    .where('id', '=', id)
    .executeTakeFirstOrThrow(() => notFound('account', id));
}

/** Newest first, and one more than `limit`, as `toPage` wants. */
export function listAccounts({ db }: Reader, { limit, cursor }: PageQuery): Promise<AccountRow[]> {
  return db
    .selectFrom('accounts')
    .selectAll()
    .$if(Boolean(cursor), (query) => query.where('id', '<', cursor as string))
    .orderBy('id', 'desc')
    .limit(limit + 1)
    .execute();
}

/** Names need not be unique, so there may be several. */
export async function accountIdsCalled({ db }: Reader, idOrName: string): Promise<string[]> {
  const having = (column: 'id' | 'name'): Promise<{ id: string }[]> =>
    db.selectFrom('accounts').select('id').where(column, '=', idOrName).execute();
  const byId = await having('id');
  return (byId.length > 0 ? byId : await having('name')).map(({ id }) => id);
}
