import type { Ddl } from '../platform/database/index.js';

export interface TaskRow {
  /** Its kind and subject. */
  id: string;
  kind: string;
  subject_id: string;
  account_id: string;
  bulk: number;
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

export const taskTables = ({ key, clustered }: Ddl): string => `
  create table tasks (
    id ${key} primary key, kind ${key} not null, subject_id text not null, account_id ${key} not null,
    bulk smallint not null, turn ${key} not null, run_at bigint not null, due smallint not null,
    failures integer not null, taken ${key}
  ) ${clustered};
  create index tasks_waiting on tasks (kind, bulk, account_id, turn) where due = 1 and taken is null;
  create index tasks_timers on tasks (run_at) where due = 0;
  create index tasks_taken on tasks (taken) where taken is not null;
`;

/** Signal topics, keyed by kind: a task is waiting, and a timer was set. */
export const TASKS_DUE = 'tasks';
export const TIMER_SET = 'timer';
