import type { Ddl } from '../platform/database/index.js';
import type { JobStatus, Tool } from './schemas.js';

export interface JobRow {
  id: string;
  account_id: string;
  livemode: number;
  tool: Tool;
  status: JobStatus;
  batch_id: string | null;
  batch_index: number | null;
  /** As it was sent. */
  metadata: string | null;
  /** JSON of `TemplateFacts`. */
  templates: string | null;
  /** JSON of `Uploads`, until it ends. */
  uploads: string | null;
  /** JSON of `JobResult`, once it has ended. */
  result: string | null;
  /** The process that runs it. One that finds another's name here knows that the other died. */
  process_id: string | null;
  crashes: number;
  is_preview: number;
  event_id: string | null;
  created_at: number;
  finished_at: number | null;
  /** When the sweep next looks at it. */
  expires_at: number | null;
}

export interface BatchRow {
  id: string;
  account_id: string;
  livemode: number;
  total: number;
  succeeded: number;
  failed: number;
  metadata: string | null;
  event_id: string | null;
  created_at: number;
  finished_at: number | null;
  expires_at: number | null;
}

/** A template as it was when a job or batch was accepted. It is kept until that ends. */
export interface TemplateCopyRow {
  holder_id: string;
  template_id: number;
  /** JSON of `StoredTemplate`. */
  content: string;
}

declare module '../platform/database/database.js' {
  interface Tables {
    jobs: JobRow;
    /** What a job is to do, until it ends. All of it is encrypted: passwords can sit in options, inputs and URLs. */
    job_requests: { id: string; sealed: string };
    job_templates: TemplateCopyRow;
    batches: BatchRow;
  }
}

export const jobTables = ({ key }: Ddl): string => `
  create table batches (
    id ${key} primary key, account_id ${key} not null, livemode integer not null, total integer not null,
    succeeded integer not null, failed integer not null, metadata text, event_id ${key}, created_at bigint not null,
    finished_at bigint, expires_at bigint
  );
  create index batches_by_owner on batches (account_id, livemode, id);
  create index batches_by_expiry on batches (expires_at) where expires_at is not null;
  create table jobs (
    id ${key} primary key, account_id ${key} not null, livemode integer not null, tool text not null,
    status text not null, batch_id ${key}, batch_index integer, metadata text, templates text, uploads text,
    result text, process_id text, crashes integer not null, is_preview integer not null, event_id ${key},
    created_at bigint not null, finished_at bigint, expires_at bigint
  );
  create index jobs_by_owner on jobs (account_id, livemode, id) where batch_id is null;
  create index jobs_by_status on jobs (account_id, livemode, status, id) where batch_id is null;
  create index jobs_by_tool on jobs (account_id, livemode, tool, id) where batch_id is null;
  create index jobs_by_batch on jobs (batch_id, batch_index) where batch_id is not null;
  create index jobs_by_expiry on jobs (expires_at) where expires_at is not null;
  create table job_requests (id ${key} primary key, sealed text not null);
  create table job_templates (
    holder_id ${key} not null, template_id integer not null, content text not null, primary key (holder_id, template_id)
  );
`;
