import type { Log } from '../platform/log.js';

export interface Chore {
  /** Runs it, or once more after the run that is under way. */
  wake(): void;
  /** Ignores later wakes, and waits for that run. */
  stop(): Promise<void>;
}

/** A failure is only logged: the next poll wakes the chore again. */
export function createChore(log: Log, name: string, work: () => Promise<void>): Chore {
  let running: Promise<void> | undefined;
  let woken = false;
  let stopped = false;
  const loop = async (): Promise<void> => {
    while (woken && !stopped) {
      woken = false;
      await work().catch((error: unknown) => log.error({ err: error }, `Could not ${name}; will try again`));
    }
    running = undefined;
  };
  return {
    wake() {
      woken = true;
      if (!stopped) running ??= loop();
    },
    async stop() {
      stopped = true;
      await running;
    },
  };
}
