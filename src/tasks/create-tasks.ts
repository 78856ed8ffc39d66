import { setTimeout as delay } from 'node:timers/promises';
import type { Platform } from '../platform/platform.js';
import { countTasks } from './count-tasks.js';
import { dropTasks, scheduleTasks } from './schedule-tasks.js';
import { startWorker, type TaskSettings, type Worker } from './start-worker.js';
import type { Tasks } from './tasks.js';

/** In real milliseconds, since whoever drains may be holding the clock still. */
const DRAIN_CHECK = 15;
const CHECKS_PER_POLL = 20;

export function createTasks(platform: Platform, settings: TaskSettings): Tasks {
  const { database, clock } = platform;
  let worker: Worker | undefined;
  const depth: Tasks['depth'] = () => countTasks(database, clock.now());
  return {
    schedule: (tx, tasks) => scheduleTasks(tx, tasks, clock.now()),
    drop: dropTasks,
    depth,
    async start(handlers) {
      if (Object.keys(handlers).length > 0) worker = await startWorker(platform, settings, handlers);
    },
    async stop() {
      const stopping = worker;
      worker = undefined;
      await stopping?.stop();
    },
    async drain() {
      for (let checks = 1; worker?.busy() || Object.keys(await depth()).length > 0 || worker?.busy(); checks += 1) {
        if (checks % CHECKS_PER_POLL === 0) await worker?.poll();
        await delay(DRAIN_CHECK);
      }
    },
  };
}
