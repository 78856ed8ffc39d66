import { availableParallelism } from 'node:os';
import { configDefaults, defineConfig } from 'vitest/config';
import { QuickOrder } from './test/support/quick-order.js';

/** `npm test` with no path sets the mode `quick`. Any other run has every test, on both databases. */
export default defineConfig(({ mode }) => {
  const quick = mode === 'quick';
  return {
    test: {
      include: ['src/**/*.test.ts', 'test/**/*.test.ts'],
      exclude: [...configDefaults.exclude, ...(quick ? ['test/chaos.test.ts'] : [])],
      globalSetup: ['test/support/global-setup.ts'],
      setupFiles: ['test/support/after-each-file.ts'],
      reporters: ['default', './test/support/closing-line-reporter.ts'],
      provide: { quick },
      tags: [
        { name: 'chaos', description: 'Kills real servers, fills their disk, or runs several at once' },
        { name: 'slow', description: 'Takes seconds, on a subject that also has quicker tests' },
      ],
      tagsFilter: quick ? ['!chaos && !slow'] : undefined,
      // Loading the server costs more than most files' tests, so a worker of the quick run does it once.
      isolate: !quick,
      ...(quick && {
        sequence: { sequencer: QuickOrder },
        // A worker starts hundreds of short-lived servers. With these it collects less often, and keeps their code.
        execArgv: ['--max-semi-space-size=64', '--no-flush-bytecode'],
      }),
      experimental: { fsModuleCache: quick },
      // Tests spend part of their time waiting for other processes, so there is a file to spare for the cores.
      maxWorkers: availableParallelism() + (quick ? 1 : 0),
      // Only a backstop against hangs: no test judges speed.
      testTimeout: 180_000,
      hookTimeout: 180_000,
      expect: { requireAssertions: true },
    },
  };
});
