import { createRenderer, createToolRunner, type Renderer, type ToolRunner } from '../pdf/index.js';
import { SECOND } from '../platform/clock.js';
import type { Platform } from '../platform/platform.js';
import { createTemplateSandbox, type TemplateSandbox } from '../templates/index.js';
import type { Settings } from './settings.js';
import type { Teardown } from './teardown.js';

export interface PdfTools {
  renderer: Renderer;
  /** For background work. */
  toolRunner: ToolRunner;
  /** For brief looks at a file that a request is waiting on, which must not queue behind jobs. */
  inspector: ToolRunner;
  /** For the pages that signers read, which wait for nothing else. */
  previewer: ToolRunner;
  sandbox: TemplateSandbox;
  countPages(file: { name: string; path: string }): Promise<number>;
}

const INSPECTIONS_AT_ONCE = 2;

/** None starts a process until it is used. */
export function wirePdfTools(platform: Platform, settings: Settings, teardown: Teardown): PdfTools {
  const { outbound, log, limits, scratchDir } = platform;
  // One more than bulk work can fill, so that a single job never waits for a batch.
  const concurrency = settings.concurrency + 1;
  const renderer = createRenderer({ outbound, log, browserPath: settings.browser, scratchDir, concurrency });
  const runnerOf = (size: number): ToolRunner =>
    createToolRunner({
      printHtml: (request, within) => renderer.render(request, within),
      scratchDir,
      concurrency: size,
      maxPages: limits.pages,
      memoryLimitBytes: limits.jobMemoryBytes,
    });
  const toolRunner = runnerOf(concurrency);
  const inspector = runnerOf(INSPECTIONS_AT_ONCE);
  const previewer = runnerOf(INSPECTIONS_AT_ONCE);
  const sandbox = createTemplateSandbox({ concurrency });
  for (const tool of [renderer, toolRunner, inspector, previewer, sandbox]) teardown.add(() => tool.close());

  return {
    renderer,
    toolRunner,
    inspector,
    previewer,
    sandbox,
    async countPages(file) {
      const timeoutMs = limits.jobSeconds * SECOND;
      const { data, dispose } = await inspector.run({ tool: 'inspect', inputs: [file] }, { timeoutMs });
      await dispose();
      return data.pages;
    },
  };
}
