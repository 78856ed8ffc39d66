import { sql } from 'kysely';
import { type Clock, HOUR, SECOND } from '../platform/clock.js';
import { isStorageFailure, LOCKS, type Transaction } from '../platform/database/index.js';
import type { Platform } from '../platform/platform.js';
import { TASKS_DUE, type TaskRow, TIMER_SET } from './tables.js';
import type { RunningTask, TaskHandler } from './tasks.js';

type TaskResult = 'done' | 'not run' | { failures: number; run_at: number };

const FIRST_RETRY = 5 * SECOND;
const STORAGE_RETRY = SECOND;
/** Both together stay under the 30 s after which Kubernetes kills a process. */
const TIME_TO_FINISH = 20 * SECOND;
const TIME_TO_ABORT = 5 * SECOND;

/** The runs that are under way on this node. */
export class Runs {
  readonly #underWay = new Map<AbortController, Promise<void>>();
  #stopped = false;

  constructor(
    private readonly platform: Platform,
    private readonly handlers: Record<string, TaskHandler>,
  ) {}

  get size(): number {
    return this.#underWay.size;
  }

  /** Runs a task that was taken, and stores how it ended. Never rejects. `onHandled` comes between the two. */
  run(row: TaskRow, { freeSlot, onHandled }: { freeSlot(): void; onHandled(): void }): Promise<void> {
    return this.#track(async (signal) => {
      let isFinished = false;
      const finish = async (tx: Transaction): Promise<void> => {
        if (await deleteTask(tx, row)) tx.afterCommit(() => (isFinished = true));
      };
      const result = await this.#handle(row, { signal, freeSlot, finish });
      const stored = isFinished || this.#store(row, result);
      onHandled();
      await stored;
    });
  }

  /** Returns a task that was taken to its place in its queue. */
  putBack(row: TaskRow): Promise<void> {
    return this.#track(() => this.#store(row, 'not run'));
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    const ended = (): Promise<unknown> => Promise.all(this.#underWay.values());
    await atMost(this.platform.clock, TIME_TO_FINISH, ended());
    for (const giveUp of this.#underWay.keys()) giveUp.abort(new Error('The server is stopping'));
    await atMost(this.platform.clock, TIME_TO_ABORT, ended());
  }

  #track(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const giveUp = new AbortController();
    const run = work(giveUp.signal).finally(() => this.#underWay.delete(giveUp));
    this.#underWay.set(giveUp, run);
    return run;
  }

  async #handle(row: TaskRow, controls: Pick<RunningTask, 'signal' | 'freeSlot' | 'finish'>): Promise<TaskResult> {
    const { signal } = controls;
    const { kind, subject_id: subjectId, account_id: accountId, failures } = row;
    const handler = this.handlers[kind];
    if (this.#stopped || !row.due || !handler) return 'not run';
    try {
      await handler.run({ subjectId, accountId, failures, ...controls });
      return signal.aborted ? 'not run' : 'done';
    } catch (error) {
      if (signal.aborted) return 'not run';
      const { clock, log } = this.platform;
      log.error({ err: error, kind, subject: subjectId }, 'A task failed; it will run again');
      // An outage is not the task's fault, and must not use up the tries that a handler allows.
      if (isStorageFailure(error)) return { failures, run_at: clock.now() + STORAGE_RETRY };
      return { failures: failures + 1, run_at: clock.now() + Math.min(FIRST_RETRY * 2 ** failures, HOUR) };
    }
  }

  async #store(row: TaskRow, result: TaskResult): Promise<void> {
    const { database, clock, log } = this.platform;
    for (;;) {
      try {
        // By account, since this waits for any write of that account which has touched the row.
        return await database.write(LOCKS.tasksOf(row.account_id), (tx) => endRun(tx, row, result));
      } catch (error) {
        log.warn({ err: error, kind: row.kind, subject: row.subject_id }, 'Could not store the end of a task');
        // The row is still taken, so the next start or another node runs it again.
        if (this.#stopped) return;
        await new Promise<void>((resolve) => clock.after(STORAGE_RETRY, resolve));
      }
    }
  }
}

/** Resolves with false if the task was dropped or scheduled again during its run. */
async function deleteTask(tx: Transaction, { id, turn }: TaskRow): Promise<boolean> {
  return (await tx.query(sql`delete from tasks where id = ${id} and turn = ${turn} returning id`)).length > 0;
}

/** A task that was scheduled again meanwhile is only released. A task that another run has taken is left alone. */
async function endRun(tx: Transaction, row: TaskRow, result: TaskResult): Promise<void> {
  if (result === 'done' && (await deleteTask(tx, row))) return;
  const { id, kind, turn, taken } = row;
  const thisRun = tx.db.updateTable('tasks').where('id', '=', id).where('taken', '=', taken);
  if (typeof result === 'object') {
    await thisRun
      .set({ ...result, due: 0 })
      .where('turn', '=', turn)
      .execute();
    tx.signal(TIMER_SET, kind);
  }
  await thisRun.set({ taken: null }).execute();
  tx.signal(TASKS_DUE, kind);
}

function atMost(clock: Clock, milliseconds: number, work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const cancel = clock.after(milliseconds, resolve);
    void work.then(cancel).then(resolve);
  });
}
