// A thread of the tool process, so that it acts even while the main thread is stuck in a loop.
import { readdirSync, readFileSync, writeSync } from 'node:fs';
import { workerData } from 'node:worker_threads';
import { killGroup } from '../../platform/kill-group.js';

const { memoryLimitBytes, parentId } = workerData as { memoryLimitBytes: number; parentId: number };

function residentBytesIfOurs(processId: string): number {
  try {
    const [, , group] = readFileSync(`/proc/${processId}/stat`, 'latin1').split(') ').at(-1)?.split(' ') ?? [];
    if (Number(group) !== process.pid) return 0;
    return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${processId}/status`, 'latin1'))?.[1] ?? 0) * 1024;
  } catch {
    return 0; // It ended while we looked.
  }
}

/** Counts the programs that a tool started, such as LibreOffice, too. */
function groupResidentBytes(): number {
  return readdirSync('/proc').reduce((sum, entry) => sum + (/^\d+$/.test(entry) ? residentBytesIfOurs(entry) : 0), 0);
}

function enforceLimit(residentBytes: number): void {
  if (residentBytes <= memoryLimitBytes) return;
  try {
    // The parent looks for these words, which V8 also prints when its heap is full.
    writeSync(2, 'out of memory\n');
  } finally {
    killGroup(process.pid);
  }
}

// Memory fills at a few GB a second at most, so the limit is overshot by tens of MB.
setInterval(() => {
  if (process.ppid !== parentId) killGroup(process.pid);
  enforceLimit(process.memoryUsage.rss());
}, 25);
if (process.platform === 'linux') setInterval(() => enforceLimit(groupResidentBytes()), 1000);
