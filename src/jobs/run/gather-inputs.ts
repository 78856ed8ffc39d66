import { stat } from 'node:fs/promises';
import type { RunInput } from '../../pdf/index.js';
import { ApiError, formatBytes } from '../../platform/api-error.js';
import { startTime } from '../../platform/time-limit.js';
import { WorkError } from '../../platform/work-error.js';
import { ownerOf } from '../find-job.js';
import { findStoredInput } from '../find-stored-input.js';
import { type StoredInput, uploadsOf } from '../stored-job.js';
import { downloadInput, nameInUrl } from './download-input.js';
import { renderDocument } from './render-document.js';
import type { Workspace } from './workspace.js';

function downloadInTime(workspace: Workspace, url: string, path: string): Promise<void> {
  const { context } = workspace;
  return workspace.timed((limit) => {
    const deadline = new AbortController();
    const cancelTimer = context.clock.after(startTime(limit), () => {
      const message = `The inputs were not ready within ${limit.timeoutMs / 1000} s. Look for a slow url, or send fewer.`;
      deadline.abort(new WorkError('timeout', message));
    });
    return downloadInput(context, url, path, AbortSignal.any([workspace.signal, deadline.signal])).finally(cancelTimer);
  });
}

/** Brings each input to this node as a file, in order. */
export async function gatherInputs(workspace: Workspace, inputs: StoredInput[]): Promise<RunInput[]> {
  const { context, job, signal } = workspace;
  const uploads = uploadsOf(job);
  let fetchedBytes = 0;
  const gather = async (input: StoredInput, index: number): Promise<RunInput> => {
    const { upload, url, template_id, data } = input;
    if (upload !== undefined) return { name: upload, path: await workspace.borrow(uploads[index] as string) };
    if (url !== undefined) {
      const path = workspace.newPath();
      await downloadInTime(workspace, url, path);
      // A tool holds all its inputs in memory, so fetching more than that could only fill the disk.
      fetchedBytes += (await stat(path)).size;
      if (fetchedBytes > context.limits.jobMemoryBytes) {
        const limit = formatBytes(context.limits.jobMemoryBytes);
        throw new WorkError('too_large', `the fetched files come to more than the limit of ${limit}. Send fewer.`);
      }
      return { name: nameInUrl(url), path };
    }
    if (template_id !== undefined) {
      const { name, path } = await renderDocument(workspace, { template_id, data });
      return { name, path };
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
  }
}
