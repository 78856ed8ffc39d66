import { afterAll, vi } from 'vitest';
import './compare-bytes.js';
import { endFile } from './warm-processes.js';

const hasFailed = (task) => task.result?.state === 'fail' || Boolean(task.tasks?.some(hasFailed));

// In the quick run, the next file has the same process.
// biome-ignore lint/correctness/noEmptyPattern: Vitest demands it of a hook's first argument
afterAll(async ({}, file) => {
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
  vi.useRealTimers();
  await endFile(!hasFailed(file));
});
