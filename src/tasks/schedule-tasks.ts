import type { Transaction } from '../platform/database/index.js';
import { newId } from '../platform/new-id.js';
import { TASKS_DUE, type TaskRow, TIMER_SET } from './tables.js';
import type { Task } from './tasks.js';

/** Well under both databases' limits on a statement's parameters. */
const ROWS_PER_STATEMENT = 500;

const idOf = (kind: string, subjectId: string): string => `${kind} ${subjectId}`;

export async function scheduleTasks(tx: Transaction, tasks: Task[], now: number): Promise<void> {
  const byId = new Map<string, Omit<TaskRow, 'taken'>>();
  for (const { kind, subjectId, accountId, runAt = now, priority = 0 } of tasks) {
    const id = idOf(kind, subjectId);
    const due = runAt <= now;
    byId.set(id, {
      id,
      kind,
      subject_id: subjectId,
      account_id: accountId,
      priority,
      turn: newId('turn'),
      run_at: Math.ceil(runAt),
      due: Number(due),
      failures: 0,
    });
    tx.signal(due ? TASKS_DUE : TIMER_SET, kind);
  }
  const rows = [...byId.values()];
  for (let at = 0; at < rows.length; at += ROWS_PER_STATEMENT) {
    await tx.db
      .insertInto('tasks')
      .values(rows.slice(at, at + ROWS_PER_STATEMENT))
      // `taken` stays, so that the new task waits for a run of the old one to end.
      .onConflict((conflict) =>
        conflict.column('id').doUpdateSet(({ ref }) => ({
          priority: ref('excluded.priority'),
          turn: ref('excluded.turn'),
          run_at: ref('excluded.run_at'),
          due: ref('excluded.due'),
          failures: ref('excluded.failures'),
        })),
      )
      .execute();
  }
}

export async function dropTasks(tx: Transaction, kind: string, subjectIds: string[]): Promise<void> {
  if (subjectIds.length === 0) return;
  const ids = subjectIds.map((subjectId) => idOf(kind, subjectId));
  await tx.db.deleteFrom('tasks').where(tx.oneOf('id', ids)).execute();
}
