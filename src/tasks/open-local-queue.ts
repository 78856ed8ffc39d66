import type { Database } from '../platform/database/index.js';
import { isTaken } from './conditions.js';
import type { Queue, StartTask } from './queue.js';

/** The queue of a node that is alone. */
export async function openLocalQueue(database: Database, start: StartTask): Promise<Queue> {
  // Whatever is taken was running when the last process ended.
  await database.write('tasks', ({ db }) => db.updateTable('tasks').set({ taken: null }).where(isTaken).execute());
  return {
    async add(lane, rows) {
      for (const row of rows) void start(lane, row);
      return true;
    },
  };
}
