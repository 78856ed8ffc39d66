import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';

// A backup is laid out as a data folder is, with these two files beside the data.
export const MANIFEST = 'backup.json';
/** In the format of `sha256sum`, so that a backup can be checked without Paperhook. */
export const CHECKSUMS = 'SHA256SUMS';

export const manifestSchema = z.object({
  created_at: z.string(),
  schema_version: z.int(),
  files: z.int(),
  file_bytes: z.int(),
  has_secret_key: z.boolean(),
  /** Of the list of checksums, so that one which was cut short is noticed. */
  checksums_sha256: z.string(),
});

export type Manifest = z.output<typeof manifestSchema>;

export async function sha256Of(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex');
}
