import { isTaken } from './conditions.js';
import type { Lane } from './lanes.js';
import type { Queue, QueueParts } from './queue.js';

/** The pool of a node that is alone. */
export async function openLocalQueue({ platform, runs, onRoom }: QueueParts): Promise<Queue> {
  // Whatever is taken was running when the last process ended.
  await platform.database.write('tasks', ({ db }) =>
    db.updateTable('tasks').set({ taken: null }).where(isTaken).execute(),
  );
  const running = new Map<Lane, number>();
  const count = (lane: Lane): number => running.get(lane) ?? 0;
  return {
    room: async (lane) => lane.slots - count(lane),
    async add(lane, rows) {
      running.set(lane, count(lane) + rows.length);
      for (const row of rows) {
        // The slot is free before the end is stored, so that this and taking the next task share a commit.
        void runs.run(row, () => {
          running.set(lane, count(lane) - 1);
          onRoom(lane);
        });
      }
    },
  };
}
