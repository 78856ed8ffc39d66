import { stat } from 'node:fs/promises';
import type { RunInput } from '../../pdf/index.js';
import { ApiError, formatBytes } from '../../platform/api-error.js';
import { WorkError } from '../../platform/work-error.js';
import { ownerOf } from '../find-job.js';
import { findStoredInput } from '../find-stored-input.js';
import type { JobInput } from '../schemas.js';
import { uploadsOf } from '../stored-job.js';
import { downloadInput, nameInUrl } from './download-input.js';
import { renderDocument } from './render-document.js';
import type { Workspace } from './workspace.js';

/** Brings each input to this node as a file, in order and all within one time limit. */
export async function gatherInputs(workspace: Workspace, inputs: JobInput[]): Promise<RunInput[]> {
  const { context, job, timeoutMs } = workspace;
  const uploads = uploadsOf(job);
  const deadline = new AbortController();
  const signal = AbortSignal.any([workspace.signal, deadline.signal]);
  const cancelTimer = context.clock.after(timeoutMs, () => {
    const message = `The inputs were not ready within ${timeoutMs / 1000} s. Look for a slow url, or send fewer.`;
    deadline.abort(new WorkError('timeout', message));
  });

  let fetchedBytes = 0;
  const gather = async (input: JobInput, index: number): Promise<RunInput> => {
    const { upload, url, template_id, data } = input;
    if (upload !== undefined) return { name: upload, path: await workspace.borrow(uploads[index] as string) };
    if (url !== undefined) {
      const path = workspace.newPath();
      await downloadInput(context, url, path, signal);
      // A tool holds all its inputs in memory, so fetching more than that could only fill the disk.
      fetchedBytes += (await stat(path)).size;
      if (fetchedBytes > context.limits.jobMemoryBytes) {
        const limit = formatBytes(context.limits.jobMemoryBytes);
        throw new WorkError('too_large', `the fetched files come to more than the limit of ${limit}. Send fewer.`);
      }
      return { name: nameInUrl(url), path };
    }
    if (template_id !== undefined) {
      const { name, bytes } = await renderDocument(workspace, { template_id, data }, signal);
      return { name, path: await workspace.write(bytes) };
    }
    const { name, key } = await findStoredInput(context, ownerOf(job), input, `inputs[${index}]`);
    return { name, path: await workspace.borrow(key) };
  };

  const gathered: RunInput[] = [];
  try {
    for (const input of inputs) {
      signal.throwIfAborted();
      gathered.push({ ...(await gather(input, gathered.length)), password: input.password });
    }
    return gathered;
  } catch (error) {
    const field = `inputs[${gathered.length}]`;
    if (error instanceof ApiError) throw new WorkError('input_missing', `${field}: it was deleted before the job ran.`);
    throw error instanceof WorkError ? new WorkError(error.code, `${field}: ${error.message}`, error.place) : error;
  } finally {
    cancelTimer();
  }
}
