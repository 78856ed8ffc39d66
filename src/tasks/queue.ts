import type { Lane } from './lanes.js';
import type { TaskRow } from './tables.js';

/** Resolves when the end of the run is stored. Never rejects. */
export type StartTask = (lane: Lane, row: TaskRow) => Promise<void>;

/**
 * Makes sure that a task which was taken runs, even if the node that took it dies. It is given only what can start now,
 * so that one account's backlog cannot delay another's.
 */
export interface Queue {
  /** Starts the tasks, without waiting for their ends. Resolves with false if another node got some of them. */
  add(lane: Lane, rows: TaskRow[]): Promise<boolean>;
  /** Starts the tasks of nodes that have fallen silent. */
  recover?(): Promise<void>;
  close?(): Promise<void>;
}
