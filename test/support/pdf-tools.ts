import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { createToolRunner, type RunRequest, type ToolRunnerSettings } from '../../src/pdf/index.js';
import { newFolder } from './installation.js';
import { printHtml, sharedRenderer } from './renderer.js';
import { heldByFile, WARM_MS } from './warm-processes.js';

export type TestInput = Uint8Array | { name: string; bytes?: Uint8Array; path?: string; password?: string };

const createTestRunner = (scratchDir: string, settings?: Partial<ToolRunnerSettings>) =>
  createToolRunner({
    printHtml: (...args) => sharedRenderer().renderToFile(...args),
    scratchDir,
    concurrency: 1,
    maxPages: 10_000,
    memoryLimitBytes: 2 ** 30,
    ...settings,
  });

/**
 * A real runner and browser for a test file. `run` takes and gives bytes; `pdf` is the first output. With settings, the
 * file has a `runner` and a `scratchDir` of its own.
 */
export function setUpTools(settings?: Partial<ToolRunnerSettings>) {
  const folder = newFolder();
  const scratchDir = join(folder, 'scratch');
  const own = settings && createTestRunner(scratchDir, settings);
  afterAll(async () => {
    await own?.close();
    rmSync(folder, { recursive: true });
  });
  let files = 0;
  const store = (given: TestInput) => {
    const input = given instanceof Uint8Array ? { name: 'file.pdf', bytes: given } : given;
    const path = ('path' in input && input.path) || join(folder, `${files++}`);
    if (input.bytes) writeFileSync(path, input.bytes);
    return { name: input.name, path, password: 'password' in input ? input.password : undefined };
  };
  async function run(tool: RunRequest['tool'], inputs: TestInput[], options = {}, limits = {}) {
    const runner = own ?? heldByFile('runner', () => createTestRunner(newFolder(), { idleMs: WARM_MS }));
    const result = await runner.run({ tool, options, inputs: inputs.map(store) }, { timeoutMs: 120_000, ...limits });
    const outputs = result.outputs.map((output) => ({ ...output, bytes: readFileSync(output.path) }));
    await result.dispose();
    return { ...result, outputs, pdf: outputs[0]?.bytes };
  }
  return { run, print: printHtml, runner: own, store, folder, scratchDir };
}
