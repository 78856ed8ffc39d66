import type { Clock } from '../../platform/clock.js';

/** The endpoints that may have work, in the order of their turns. */
export class WaitingLine {
  readonly #ready = new Set<string>();
  readonly #timers = new Map<string, { at: number; cancel(): void }>();

  constructor(
    private readonly clock: Clock,
    private readonly onReady: () => void,
  ) {}

  get length(): number {
    return this.#ready.size;
  }

  /** Puts it at the back, unless it already has a place. */
  join(id: string): void {
    this.#ready.add(id);
    this.onReady();
  }

  joinAt(id: string, at: number): void {
    const timer = this.#timers.get(id);
    // Waking early is harmless: that turn sets the timer again.
    if (timer && timer.at <= at) return;
    timer?.cancel();
    const cancel = this.clock.after(Math.ceil(at - this.clock.now()), () => {
      this.#timers.delete(id);
      this.join(id);
    });
    this.#timers.set(id, { at, cancel });
  }

  take(count: number): string[] {
    const taken: string[] = [];
    for (const id of this.#ready) {
      if (taken.length === count) break;
      this.#ready.delete(id);
      taken.push(id);
    }
    return taken;
  }

  clear(): void {
    this.#ready.clear();
    for (const { cancel } of this.#timers.values()) cancel();
    this.#timers.clear();
  }
}
