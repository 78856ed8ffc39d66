import { setImmediate as nextTick } from 'node:timers/promises';
import type { Write } from './group-commit.js';

/** In real milliseconds. A group takes no further write after this, so that those in it are answered soon. */
const GROUP_TIME = 20;

/**
 * The writes that wait for SQLite's one writer. Locks take turns, one write each, so an account with a thousand writes
 * waiting delays another account by one of them.
 */
export class WriteQueue {
  /** In the order of their turns. No list is empty. */
  readonly #byLock = new Map<string, Write[]>();
  #draining: Promise<void> | undefined;

  /** `commit` runs the first write and those that `more` gives in one transaction. It must not throw. */
  constructor(private readonly commit: (first: Write, more: () => Write | undefined) => Promise<void>) {}

  add(lock: string, write: Write): void {
    const writes = this.#byLock.get(lock);
    if (writes) writes.push(write);
    else this.#byLock.set(lock, [write]);
    this.#draining ??= this.#drain();
  }

  async drained(): Promise<void> {
    await this.#draining;
  }

  async #drain(): Promise<void> {
    do {
      // Requests that were read in this pass of the event loop join the group.
      await nextTick();
      const closesAt = performance.now() + GROUP_TIME;
      await this.commit(this.#next() as Write, () => (performance.now() < closesAt ? this.#next() : undefined));
    } while (this.#byLock.size > 0);
    this.#draining = undefined;
  }

  #next(): Write | undefined {
    const [next] = this.#byLock;
    if (!next) return undefined;
    const [lock, writes] = next;
    this.#byLock.delete(lock);
    if (writes.length > 1) this.#byLock.set(lock, writes);
    return writes.shift();
  }
}
