import { type Database, LOCKS } from '../platform/database/index.js';
import type { Pool } from './pools.js';
import type { TaskRow } from './tables.js';
import { isTaken } from './tables.js';

/** Resolves when the end of the run is stored. Never rejects. */
export type StartTask = (pool: Pool, row: TaskRow) => Promise<void>;

/**
 * Makes sure that a task which was taken runs, even if the node that took it dies. It is given only what can start now,
 * so that one account's backlog cannot delay another's.
 */
export interface TaskBackend {
  /** Starts the tasks, without waiting for their ends. Resolves with false if another node got some of them. */
  add(pool: Pool, rows: TaskRow[]): Promise<boolean>;
  /** Starts the tasks of nodes that have stopped renewing their locks. */
  recover?(): Promise<void>;
  close?(): Promise<void>;
}

/** The back end of a node that has the database to itself. */
export async function openLocalBackend(database: Database, start: StartTask): Promise<TaskBackend> {
  // A task that is still taken was running when the last process ended.
  await database.write(LOCKS.tasks, ({ db }) => db.updateTable('tasks').set({ taken: null }).where(isTaken).execute());
  return {
    async add(pool, rows) {
      for (const row of rows) void start(pool, row);
      return true;
    },
  };
}
