import type { Batch, BatchItem, JobOutput, Paperhook } from '../../client/index.js';
import { choosePaths, type OutputOptions } from '../files/destination.js';
import { saveDownload } from '../files/save-download.js';
import type { PreparedRow } from './prepare-rows.js';

export type RowResult = Pick<BatchItem, 'status' | 'error' | 'warnings'> & { line: number; file: string | null };

const DOWNLOADS_AT_ONCE = 4;

export const namesAZip = (output: string): boolean => /\.zip$|^-$/i.test(output);

/** Saves what succeeded, into a folder or as one ZIP, and says what became of each row. */
export async function saveBatch(
  client: Paperhook,
  batch: Batch,
  rows: PreparedRow[],
  destination: OutputOptions,
): Promise<RowResult[]> {
  const items: BatchItem[] = [];
  for await (const item of client.batches.items(batch.id, { limit: 100 })) items.push(item);
  const made = items.filter(({ status }) => status === 'succeeded');
  let files = made.map(({ index }) => rows[index]?.filename as string);

  if (namesAZip(destination.output)) {
    if (batch.zip) await saveDownload(client, batch.zip, destination.output);
  } else if (made.length > 0) {
    files = await choosePaths(destination, files);
    const waiting = made.entries();
    const download = async (): Promise<void> => {
      for (const [at, { outputs }] of waiting) await saveDownload(client, outputs[0] as JobOutput, files[at] as string);
    };
    await Promise.all(Array.from({ length: DOWNLOADS_AT_ONCE }, download));
  }
  const fileOf = new Map(made.map(({ index }, at) => [index, files[at]]));
  return items.map(({ index, status, error, warnings }) => ({
    line: rows[index]?.line as number,
    status,
    file: fileOf.get(index) ?? null,
    error,
    warnings,
  }));
}
