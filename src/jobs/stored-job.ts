import type { JobError, JobEventData, JobInput, JobStatus } from './schemas.js';

// The shapes of the JSON in a job's columns.

/** Here and in the options of a render, `data` is the JSON text that was sent. */
export type StoredInput = Omit<JobInput, 'data'> & { data?: string | undefined };

export interface JobRequest {
  options: Record<string, unknown>;
  inputs: StoredInput[];
  save: boolean;
}

/** The file key of each input that is an upload, by its index. Null until its bytes have come. */
export type Uploads = Record<number, string | null>;

export type TemplateFacts = Pick<JobEventData, 'template_id' | 'template_name' | 'template_ids'>;

export type StoredOutput = JobEventData['outputs'][number] & { key: string };

export interface JobResult {
  outputs: StoredOutput[];
  error: JobError | null;
  warnings: string[];
}

export const UNFINISHED: JobStatus[] = ['awaiting_files', 'queued', 'running'];
export const hasEnded = (job: { finished_at: unknown }): boolean => job.finished_at !== null;

export const outputsOf = ({ result }: { result: string | null }): StoredOutput[] =>
  result === null ? [] : (JSON.parse(result) as JobResult).outputs;

export const uploadsOf = ({ uploads }: { uploads: string | null }): Uploads => JSON.parse(uploads ?? '{}');
