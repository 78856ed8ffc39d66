import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import type { Storage } from '../../platform/files/storage.js';

/** Most of the time goes in waiting for a sync or an answer. */
const AT_ONCE = 8;

export interface CopiedFiles {
  files: number;
  bytes: number;
  /** Keys that a row names, and the source does not hold. */
  missing: string[];
}

/** Copies files as streams. `onCopied` gets the SHA-256 of what was read. */
export async function copyFiles(
  keys: Iterable<string>,
  from: Storage,
  to: Storage,
  onCopied?: (key: string, sha256: string) => void,
): Promise<CopiedFiles> {
  const copied: CopiedFiles = { files: 0, bytes: 0, missing: [] };
  const copy = async (key: string): Promise<void> => {
    const source = await from.open(key).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw error;
    });
    if (!source) return void copied.missing.push(key);
    const hash = createHash('sha256');
    const hashed = async function* (): AsyncGenerator<Buffer> {
      for await (const chunk of source) {
        hash.update(chunk);
        yield chunk;
      }
    };
    const size = await to.write(key, Readable.from(hashed())).finally(() => source.destroy());
    copied.files += 1;
    copied.bytes += size;
    onCopied?.(key, hash.digest('hex'));
  };

  // After a failure, the copies under way end first, so that the caller can clear up behind them.
  const failures: unknown[] = [];
  const remaining = keys[Symbol.iterator]();
  const copyNext = async (): Promise<void> => {
    for (let next = remaining.next(); !next.done && failures.length === 0; next = remaining.next()) {
      await copy(next.value).catch((error: unknown) => failures.push(error));
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, copyNext));
  remaining.return?.();
  if (failures.length > 0) throw failures[0];
  return copied;
}
