import { notFound } from '../../platform/api-error.js';
import type { Reader } from '../../platform/database/index.js';
import type { Owner } from '../../platform/http/api.js';
import { ownedBy } from '../../platform/owned-by.js';
import type { EventRow } from '../tables.js';

export function findEvent({ db }: Reader, owner: Owner, id: string): Promise<EventRow> {
  return db
    .selectFrom('events')
    .selectAll()
    .where('id', '=', id)
    .where(ownedBy(owner))
    .executeTakeFirstOrThrow(() => notFound('event', id));
}

/** Which of these events are still stored. A producer keeps what an event announces for as long as that. */
export async function storedEventIds(reader: Reader, ids: string[]): Promise<Set<string>> {
  const rows = await reader.db.selectFrom('events').select('id').where(reader.oneOf('id', ids)).execute();
  return new Set(rows.map(({ id }) => id));
}
