import { createWriteStream } from 'node:fs';
import { realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Paperhook } from '../../client/paperhook.js';
import { undoOnInterrupt } from '../on-interrupt.js';

/** Streams a link to a file, which changes only once all of it has come. `-` is standard output. */
export async function saveDownload(client: Paperhook, link: { url: string }, path: string): Promise<void> {
  const body = (await client.download(link)).body as ReadableStream<Uint8Array>;
  if (path === '-') return pipeline(body, process.stdout, { end: false });
  const existing = await stat(path).catch(() => null);
  // A device or a pipe, such as /dev/null, must not be replaced.
  if (existing && !existing.isFile()) return pipeline(body, createWriteStream(path));
  const target = existing ? await realpath(path) : path;
  const partial = join(dirname(target), `.paperhook-${crypto.randomUUID()}`);
  const remove = (): Promise<void> => rm(partial, { force: true });
  await undoOnInterrupt(remove, async () => {
    await pipeline(body, createWriteStream(partial, { mode: existing?.mode }));
    await rename(partial, target);
  }).finally(remove);
}
