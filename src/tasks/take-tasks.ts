import { sql } from 'kysely';
import type { Database } from '../platform/database/index.js';
import { newId } from '../platform/new-id.js';
import { isWaiting } from './conditions.js';
import type { Lane } from './lanes.js';
import type { TaskRow } from './tables.js';

/** One account's waiting tasks of one kind. Lines take turns, in the order of these two fields. */
interface Line {
  source: number;
  accountId: string;
}

type Head = Line & { id: string };

/** Gives the function that takes a lane's next tasks. It gives none only when none is waiting. */
export function createTaker(database: Database, lane: Lane): (count: number) => Promise<TaskRow[]> {
  let last: Line = { source: 0, accountId: '' };
  return async (count) => {
    for (;;) {
      const lines = await readLines(database, lane, last, count);
      const chosen = Array.from({ length: count }, (_, place) => lines.flatMap((line) => line[place] ?? []))
        .flat()
        .slice(0, count);
      if (chosen.length === 0) return [];
      last = chosen.at(-1) as Head;
      const ids = chosen.map(({ id }) => id);
      const rows = await database.write(`tasks ${lane.name}`, (tx) =>
        tx.db
          .updateTable('tasks')
          .set({ taken: sql<string>`turn || ${newId('')}` })
          .where(tx.oneOf('id', ids))
          // Not `isWaiting`, whose index would tempt the planner away from the primary key.
          .where(sql<boolean>`due + 0 = 1 and coalesce(taken, '') = ''`)
          .returningAll()
          .execute(),
      );
      // Otherwise another node took them first.
      if (rows.length > 0) return rows.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
    }
  };
}

/** The heads of the lines that follow `last`, once round. Each is one step in the index, however long the lines are. */
async function readLines({ db }: Database, { sources }: Lane, last: Line, count: number): Promise<Head[][]> {
  const lines: Head[][] = [];
  for (let step = 0; step <= sources.length; step += 1) {
    const source = (last.source + step) % sources.length;
    const { kind, bulk } = sources[source] as Lane['sources'][number];
    const closesRound = step === sources.length;
    for (let after = step === 0 ? last.accountId : ''; lines.length < count; ) {
      if (closesRound && after === last.accountId) break;
      const rows = await db
        .selectFrom('tasks')
        .select(['id', 'account_id'])
        .where(isWaiting)
        .where('kind', '=', kind)
        .where('bulk', '=', bulk)
        .where('account_id', '>', after)
        .$if(closesRound, (query) => query.where('account_id', '<=', last.accountId))
        .orderBy('account_id')
        .orderBy('turn')
        .limit(count)
        .execute();
      const accountId = rows[0]?.account_id;
      if (accountId === undefined) break;
      lines.push(rows.filter((row) => row.account_id === accountId).map(({ id }) => ({ id, source, accountId })));
      after = accountId;
    }
  }
  return lines;
}
