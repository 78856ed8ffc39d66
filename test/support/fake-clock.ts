/** A clock that moves only when told to. It starts at the real time, so that outside verifiers accept its signatures. */
export function createFakeClock(start = Date.now()) {
  let now = start;
  const timers = new Set<{ at: number; callback: () => void }>();
  const watchers: (() => void)[] = [];
  const fireDue = () => {
    for (const timer of [...timers].filter(({ at }) => at <= now).sort((a, b) => a.at - b.at)) {
      if (timers.delete(timer)) timer.callback();
    }
  };
  return {
    now: () => now,
    after(milliseconds: number, callback: () => void) {
      const timer = { at: now + milliseconds, callback };
      timers.add(timer);
      for (const watcher of watchers.splice(0)) watcher();
      if (milliseconds <= 0) setImmediate(fireDue);
      return () => void timers.delete(timer);
    },
    /** Resolves when something next begins to wait on this clock. */
    nextTimer: () => new Promise<void>((resolve) => watchers.push(resolve)),
    /** Jumps, then fires each timer that is due, once. */
    advance(milliseconds: number) {
      now += milliseconds;
      fireDue();
    },
  };
}
