import { SECOND } from '../platform/clock.js';
import type { Platform } from '../platform/platform.js';
import { repeat } from '../platform/repeat.js';
import { type Chore, createChore } from './create-chore.js';
import { fireTimers } from './fire-timers.js';
import { type Lane, lanesFor } from './lanes.js';
import { openLocalQueue } from './open-local-queue.js';
import type { QueueParts } from './queue.js';
import { Runs } from './runs.js';
import { TASKS_DUE, TIMER_SET } from './tables.js';
import { createTaker } from './take-tasks.js';
import type { TaskHandler } from './tasks.js';

export interface TaskSettings {
  databaseUrl?: string | undefined;
  /** How many single tasks of the `pdf` pool run at once on this node, and how many bulk ones beside them. */
  pdfConcurrency: number;
}

export interface Worker {
  busy(): boolean;
  /** Looks for work that no signal announced. */
  poll(): Promise<void>;
  stop(): Promise<void>;
}

/** Only the safety net: a commit wakes the worker. */
const POLL_INTERVAL = 2 * SECOND;

/** Moves tasks from our table to the queue as it has room, and runs those that the queue gives this node. */
export async function startWorker(
  platform: Platform,
  { databaseUrl, pdfConcurrency }: TaskSettings,
  handlers: Record<string, TaskHandler>,
): Promise<Worker> {
  const { database, clock, log } = platform;
  const lanes = lanesFor(handlers, pdfConcurrency);
  const runs = new Runs(platform, handlers);
  const feeders = new Map<Lane, Chore>();
  const parts: QueueParts = { platform, lanes, runs, onRoom: (lane) => feeders.get(lane)?.wake() };
  const queue = databaseUrl
    ? await (await import('./open-bull-queue.js')).openBullQueue(databaseUrl, parts)
    : await openLocalQueue(parts);

  for (const lane of lanes) {
    const take = createTaker(database, lane);
    const feeder = createChore(log, 'hand out tasks', async () => {
      const room = await queue.room(lane);
      const rows = room > 0 ? await take(room) : [];
      if (rows.length > 0) await queue.add(lane, rows);
    });
    feeders.set(lane, feeder);
  }

  let cancelTimer = (): void => {};
  const timers = createChore(log, 'fire timers', async () => {
    const next = await fireTimers(platform);
    cancelTimer();
    if (next !== undefined) cancelTimer = clock.after(next - clock.now(), timers.wake);
  });
  const chores = [timers, ...feeders.values()];

  const poll = async (): Promise<void> => {
    for (const chore of chores) chore.wake();
    await queue.reconcile?.();
  };
  const stopListening = [
    database.signals.on(TIMER_SET, timers.wake),
    database.signals.on(TASKS_DUE, (kind) => {
      for (const [{ sources }, feeder] of feeders) if (sources.some((source) => source.kind === kind)) feeder.wake();
    }),
    repeat(platform, 'look for tasks', POLL_INTERVAL, poll),
  ];

  return {
    busy: () => runs.size > 0,
    poll,
    async stop() {
      await Promise.all([...chores.map((chore) => chore.stop()), ...stopListening.map((stopOne) => stopOne())]);
      cancelTimer();
      const runsEnded = runs.stop();
      await Promise.all([runsEnded, queue.close?.(runsEnded)]);
    },
  };
}
