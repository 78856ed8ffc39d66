import type { Job, JobError, NewJob } from '../../client/index.js';
import type { JobOptions } from '../../client/resources/jobs.js';
import { onThisOrigin, testApi } from '../api/client.js';
import { explainJobError } from '../jobs/plain-words.js';

const PREVIEWED_PAGES = 5;

export class PreviewError extends Error {
  constructor(
    readonly reason: JobError,
    message: string,
  ) {
    super(message);
  }
}

export const needsPassword = (error: Error | null): boolean =>
  error instanceof PreviewError && /password/.test(error.reason.code);

/** A preview job is free, sends no event and is not listed. */
export async function runPreview(
  job: NewJob,
  options: JobOptions,
  describe: (error: JobError) => string = explainJobError,
): Promise<Job> {
  const ended = await testApi.jobs.run({ ...job, preview: true }, options);
  if (ended.error) throw new PreviewError(ended.error, describe(ended.error));
  return ended;
}

/** Gives the addresses of page images. Images, unlike PDFs, show on every phone and can run nothing. */
export async function drawPages(
  pdf: { url: string; name: string; pages: number | null },
  signal?: AbortSignal,
  /** The document or job that it belongs to, with which its images are removed. */
  id?: string,
): Promise<string[]> {
  // Uploaded, because test mode cannot refer to a live file.
  const data = await (await testApi.download(pdf, { signal })).blob();
  const pages = `1-${Math.min(pdf.pages ?? 1, PREVIEWED_PAGES)}`;
  const { outputs } = await runPreview(
    { tool: 'convert', options: { to: 'png', dpi: 120, pages }, metadata: id ? { preview_of: id } : undefined },
    { files: [{ name: pdf.name, data }], signal },
  );
  return outputs.map(({ url }) => onThisOrigin(url));
}
