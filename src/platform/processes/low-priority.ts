// A batch of renders keeps every core busy. At the server's own priority, it would delay each delivery.
import type { ChildProcess } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { findProgram, placesOnPath } from '../find-program.js';

/** A third of the server's share of a busy core. Much less would use up a job's time limits while it waits. */
const NICENESS = '5';
/** Linux lets ordinary users change one session's priority in this time, on the whole machine. */
const RETRY_MS = 100;

const nice = findProgram(placesOnPath('nice'));

/** The arguments to put before a command. Set after the start, a priority would miss the first threads and children. */
export const lowPriorityCommand: string[] = nice ? [nice, '-n', NICENESS] : [];

/**
 * Outside containers and systemd's services, Linux first shares the cores among sessions, whatever the priority of their
 * processes. A detached child has a session of its own.
 */
export async function lowerSessionPriority(child: ChildProcess): Promise<void> {
  while (child.exitCode === null && child.signalCode === null) {
    try {
      return await writeFile(`/proc/${child.pid}/autogroup`, NICENESS, { flag: 'r+' });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return;
    }
    await delay(RETRY_MS, undefined, { ref: false });
  }
}
