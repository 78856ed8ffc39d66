import { notFound } from '../platform/api-error.js';
import type { Reader } from '../platform/database/index.js';
import type { Owner } from '../platform/http/api.js';
import type { JobRow } from './tables.js';

export const ownerOf = (row: { account_id: string; livemode: number }): Owner => ({
  accountId: row.account_id,
  livemode: row.livemode === 1,
});

export const belongsTo = (row: { account_id: string; livemode: number }, owner: Owner): boolean =>
  row.account_id === owner.accountId && row.livemode === Number(owner.livemode);

export function selectJob({ db }: Reader, id: string): Promise<JobRow | undefined> {
  return db.selectFrom('jobs').selectAll().where('id', '=', id).executeTakeFirst();
}

export async function findJob(reader: Reader, owner: Owner, id: string): Promise<JobRow> {
  const job = await selectJob(reader, id);
  if (!job || !belongsTo(job, owner)) throw notFound('job', id);
  return job;
}
