import type { Platform } from '../platform/platform.js';
import type { Lane } from './lanes.js';
import type { Runs } from './runs.js';
import type { TaskRow } from './tables.js';

/** What runs the tasks that were taken. It is kept short, so that whose turn it is gets decided as late as can be. */
export interface Queue {
  /** How many more tasks the lane wants now. */
  room(lane: Lane): Promise<number>;
  add(lane: Lane, rows: TaskRow[]): Promise<void>;
  /** Makes sure that every taken task is in the queue. */
  reconcile?(): Promise<void>;
  /** Starts no more runs, and closes once `runsEnded` has resolved. */
  close?(runsEnded: Promise<void>): Promise<void>;
}

export interface QueueParts {
  platform: Platform;
  lanes: Lane[];
  runs: Runs;
  onRoom(lane: Lane): void;
}
