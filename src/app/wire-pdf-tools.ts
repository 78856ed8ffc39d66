import { createRenderer, createToolRunner, type Renderer, type ToolRunner } from '../pdf/index.js';
import { SECOND } from '../platform/clock.js';
import { capacityOf, requesterFor } from '../platform/fair-share.js';
import type { Owner } from '../platform/http/api.js';
import type { Platform } from '../platform/platform.js';
import { createTemplateSandbox, type TemplateSandbox } from '../templates/index.js';
import type { Settings } from './settings.js';
import type { Teardown } from './teardown.js';

interface PdfTools {
  renderer: Renderer;
  /** For background work. */
  toolRunner: ToolRunner;
  /** For short operations that a request is waiting on, such as checking an upload or drawing a page for a signer. */
  inspector: ToolRunner;
  sandbox: TemplateSandbox;
  countPages(file: { name: string; path: string }, owner: Owner): Promise<number>;
}

const INSPECTIONS_AT_ONCE = 2;

/** Creates the renderer and the tool runners. None of them starts a process until it is used. */
export function wirePdfTools(platform: Platform, settings: Settings, teardown: Teardown, idleMs?: number): PdfTools {
  const { outbound, log, limits, scratchDir } = platform;
  // Enough for every task that can run at once, so that a task which has started never waits for a process.
  const concurrency = capacityOf(settings.concurrency);
  const renderer = createRenderer({
    outbound,
    log,
    browserPath: settings.browser,
    scratchDir,
    concurrency,
    memoryLimitBytes: limits.jobMemoryBytes,
  });
  const runnerOf = (size: number): ToolRunner =>
    createToolRunner({
      printHtml: renderer.renderToFile,
      scratchDir,
      dataDir: settings.dataDir,
      concurrency: size,
      idleMs,
      maxPages: limits.pages,
      memoryLimitBytes: limits.jobMemoryBytes,
    });
  const toolRunner = runnerOf(concurrency);
  const inspector = runnerOf(INSPECTIONS_AT_ONCE);
  const sandbox = createTemplateSandbox({ concurrency });
  for (const tool of [renderer, toolRunner, inspector, sandbox]) teardown.add(() => tool.close());

  return {
    renderer,
    toolRunner,
    inspector,
    sandbox,
    async countPages(file, owner) {
      const limit = { timeoutMs: limits.jobSeconds * SECOND, requester: requesterFor(owner, { bulk: true }) };
      const { data, dispose } = await inspector.run({ tool: 'inspect', inputs: [file] }, limit);
      await dispose();
      return data.pages;
    },
  };
}
