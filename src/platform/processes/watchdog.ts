// The entry point of the watchdog. It is a process of its own, so that it acts while the server or a child is stuck in
// a loop, and after the server has been killed.
import { createInterface } from 'node:readline';
import { killGroup } from '../kill-group.js';
import { measureGroups } from './measure-groups.js';
import type { Watched } from './watch-group.js';

/** Memory fills at a few GB a second at most, so a group far below its limit needs few checks. */
const BYTES_PER_MS = 4 * 2 ** 20;
const MIN_INTERVAL_MS = 25;
const MAX_INTERVAL_MS = 500;

let limits = new Map<number, number>();
let timer: NodeJS.Timeout | undefined;

/** The group is only suspended here. The server kills it, and so knows the cause before it sees the effect. */
function report(groupId: number): void {
  killGroup(groupId, 'SIGSTOP');
  console.log(groupId);
}

function check(): void {
  let interval = MAX_INTERVAL_MS;
  for (const [groupId, bytes] of measureGroups([...limits.keys()])) {
    const headroom = (limits.get(groupId) as number) - bytes;
    if (headroom < 0) report(groupId);
    else interval = Math.min(interval, headroom / BYTES_PER_MS);
  }
  clearTimeout(timer);
  timer = setTimeout(check, Math.max(interval, MIN_INTERVAL_MS)).unref();
}

createInterface(process.stdin).on('line', (line) => {
  limits = new Map(JSON.parse(line) as Watched);
  check();
});
// Only stdin keeps this process alive, and it closes however the server ends.
process.on('exit', () => {
  for (const groupId of limits.keys()) killGroup(groupId);
});
