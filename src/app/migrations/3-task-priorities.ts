import type { Migration } from '../../platform/database/index.js';

/** A task's `bulk` flag becomes the low bit of its priority, and the work of test keys moves behind all live work. */
export const taskPriorities: Migration = (tx) =>
  tx.script(`
    alter table tasks rename column bulk to priority;
    update tasks set priority = priority + 2 where
      kind = 'job.run' and exists (select 1 from jobs where jobs.id = tasks.subject_id and livemode = 0) or
      kind = 'signature seal' and exists (select 1 from signature_requests r where r.id = tasks.subject_id and livemode = 0)
  `);
