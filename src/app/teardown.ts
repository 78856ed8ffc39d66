import type { Log } from '../platform/log.js';

/** Undoes a start, in the reverse of its order: after a whole one, or one that failed half way. */
export class Teardown {
  readonly #steps: (() => unknown)[] = [];

  constructor(private readonly log: Log) {}

  add(step: () => unknown): void {
    this.#steps.push(step);
  }

  async run(): Promise<void> {
    for (let step = this.#steps.pop(); step; step = this.#steps.pop()) {
      try {
        await step();
      } catch (error) {
        this.log.error({ err: error }, 'A step of stopping failed');
      }
    }
  }
}
