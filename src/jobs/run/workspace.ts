import { randomUUID } from 'node:crypto';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { RunInput, RunResult, ToolName } from '../../pdf/index.js';
import { SECOND } from '../../platform/clock.js';
import type { JobContext } from '../context.js';
import type { JobRow } from '../tables.js';

/** One run of a job: what it has borrowed and written on this node, and the warnings of its steps. */
export class Workspace {
  readonly warnings = new Set<string>();
  readonly timeoutMs: number;
  readonly #cleanUps: (() => Promise<unknown>)[] = [];

  constructor(
    readonly context: JobContext,
    readonly job: JobRow,
    readonly signal: AbortSignal,
  ) {
    this.timeoutMs = context.limits.jobSeconds * SECOND;
  }

  warn(warnings: string[]): void {
    for (const warning of warnings) this.warnings.add(warning);
  }

  newPath(): string {
    const path = join(this.context.scratchDir, randomUUID());
    this.#cleanUps.push(() => rm(path, { force: true }));
    return path;
  }

  async write(bytes: Uint8Array): Promise<string> {
    const path = this.newPath();
    await writeFile(path, bytes, { mode: 0o600 });
    return path;
  }

  async borrow(key: string): Promise<string> {
    const { path, release } = await this.context.files.borrow(key);
    this.#cleanUps.push(release);
    return path;
  }

  async runTool(tool: ToolName, options: object, inputs: RunInput[]): Promise<RunResult['outputs']> {
    const { signal, timeoutMs } = this;
    const result = await this.context.runner.run({ tool, options, inputs }, { signal, timeoutMs });
    this.#cleanUps.push(result.dispose);
    this.warn(result.warnings);
    return result.outputs;
  }

  async dispose(): Promise<void> {
    await Promise.allSettled(this.#cleanUps.map((cleanUp) => cleanUp()));
  }
}
