import { sql } from 'kysely';
import type { Database, Transaction } from '../platform/database/index.js';
import { chooseNext } from '../platform/fair-share.js';
import { newId } from '../platform/new-id.js';
import { isAmongUnlocked, isWaiting } from './conditions.js';
import type { Lane } from './lanes.js';
import { type Line, readLines } from './read-lines.js';
import type { TaskRow } from './tables.js';

/** Gives the function that takes the tasks which a lane may start now. Start each group before asking for the next. */
export function createTaker(database: Database, lane: Lane): () => AsyncGenerator<TaskRow[]> {
  /** The line that was served last, by priority. */
  const served = new Map<number, Line>();
  // Row locks keep nodes apart, so this one is shared with none.
  const lock = newId('taker');

  return async function* () {
    const lines = new Set(await readLines(database, lane, served));
    for (let shares = shareOut(lines, lane); shares.size > 0; shares = shareOut(lines, lane)) {
      const taken = await database.write(lock, async (tx) => {
        const byLine = new Map<Line, TaskRow[]>();
        for (const [line, count] of shares) byLine.set(line, await takeFrom(tx, line, count));
        return byLine;
      });
      for (const [line, rows] of taken) {
        if (rows.length > 0) served.set(line.priority, line);
        if (rows.length !== shares.get(line)) lines.delete(line);
      }
      yield [...taken.values()].flat();
      // Slots that have come free meanwhile are shared out after a new look, which may find other accounts.
      if ([...shares.keys()].every((line) => lines.has(line))) return;
    }
  };
}

/** How many tasks each line may start. Lines that get some move to the back. */
function shareOut(lines: Set<Line>, { running, slots }: Lane): Map<Line, number> {
  const shares = new Map<Line, number>();
  const claims = [...running];
  for (let line = chooseNext(lines, claims, slots); line; line = chooseNext(lines, claims, slots)) {
    shares.set(line, (shares.get(line) ?? 0) + 1);
    claims.push(line);
    lines.delete(line);
    lines.add(line);
  }
  return shares;
}

async function takeFrom(tx: Transaction, { kind, priority, accountId }: Line, count: number): Promise<TaskRow[]> {
  const oldest = tx.db
    .selectFrom('tasks')
    .select('id')
    .where(isWaiting)
    .where('kind', '=', kind)
    .where('priority', '=', priority)
    .where('account_id', '=', accountId)
    .orderBy('turn')
    .limit(count);
  const rows = await tx.db
    .updateTable('tasks')
    .set({ taken: sql<string>`turn || ${newId('')}` })
    .where(isAmongUnlocked(tx, oldest))
    .returningAll()
    .execute();
  return rows.sort((a, b) => (a.turn < b.turn ? -1 : 1));
}
