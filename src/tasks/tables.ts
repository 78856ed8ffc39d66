export interface TaskRow {
  /** Its kind and subject. */
  id: string;
  kind: string;
  subject_id: string;
  account_id: string;
  priority: number;
  /** Its place in its account's line. New at each scheduling, so the end of a run can tell that it was replaced. */
  turn: string;
  run_at: number;
  /** 0 while it is a timer, so that looking for work never scans past timers. */
  due: number;
  failures: number;
  /** Names the one run that was handed out and has not ended. */
  taken: string | null;
}

declare module '../platform/database/database.js' {
  interface Tables {
    tasks: TaskRow;
  }
}

/** Signal topics, keyed by kind: a task is waiting, and a timer was set. */
export const TASKS_DUE = 'tasks';
export const TIMER_SET = 'timer';
