import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { SECOND } from '../clock.js';
import type { S3Address } from './s3-address.js';
import { placeOf, type Storage } from './storage.js';

/** The SDK tries a request three times, but cannot rewind a stream. */
const UPLOAD_TRIES = 3;

/** Files in a bucket, under the same names as in a folder, so that a plain copy moves them between the two. */
export async function s3Storage(address: S3Address, scratchDir: string): Promise<Storage> {
  // On Node 20 it would print a notice about its later versions, which is for our maintainers and not for the operator.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const { S3Client, DeleteObjectCommand, GetObjectCommand, PutObjectCommand } = await import('@aws-sdk/client-s3');
  const { bucket, prefix, region, endpoint, credentials } = address;
  // A slow download holds its socket, so a cap would let a few of them hold up everything.
  const agent = { keepAlive: true, maxSockets: Number.POSITIVE_INFINITY };
  const quiet = (): void => {};
  const client = new S3Client({
    region,
    endpoint,
    credentials,
    forcePathStyle: endpoint !== undefined,
    // Many compatible servers refuse the trailing checksums that the SDK would add.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: { connectionTimeout: 5 * SECOND, socketTimeout: 30 * SECOND, httpAgent: agent, httpsAgent: agent },
    // Otherwise it writes to the console, beside our log, about errors that it also throws.
    logger: { debug: quiet, info: quiet, warn: quiet, error: quiet },
  });
  const object = (key: string): { Bucket: string; Key: string } => ({ Bucket: bucket, Key: prefix + placeOf(key) });

  const put = (key: string, Body: Uint8Array | Readable, ContentLength: number): Promise<unknown> =>
    client.send(new PutObjectCommand({ ...object(key), Body, ContentLength })).catch(translate);

  const open: Storage['open'] = async (key, range) => {
    const Range = range && `bytes=${range.start}-${range.end}`;
    const { Body } = await client.send(new GetObjectCommand({ ...object(key), Range })).catch(translate);
    return Body as Readable;
  };

  const spool = async (source: Readable): ReturnType<Storage['borrow']> => {
    const path = join(scratchDir, randomUUID());
    const release = (): Promise<void> => rm(path, { force: true });
    try {
      await writeFile(path, source, { mode: 0o600 });
    } catch (error) {
      source.destroy();
      await release();
      throw error;
    }
    return { path, release };
  };

  return {
    name: `the bucket ${bucket}${prefix && ` under ${prefix}`}`,
    open,
    borrow: async (key) => spool(await open(key)),
    async write(key, source) {
      if (source instanceof Uint8Array) return put(key, source, source.length).then(() => source.length);
      // S3 wants the length first. Its uploads in parts do not, but a crash would leave those behind, unseen and billed.
      const { path, release } = await spool(source);
      try {
        const { size } = await stat(path);
        for (let tries = 1; ; tries += 1) {
          const body = createReadStream(path).on('error', quiet);
          try {
            await put(key, body, size);
            return size;
          } catch (error) {
            if ((error as NodeJS.ErrnoException).code !== 'EIO' || tries === UPLOAD_TRIES) throw error;
          } finally {
            body.destroy();
          }
        }
      } finally {
        await release();
      }
    },
    remove: async (key) => void (await client.send(new DeleteObjectCommand(object(key))).catch(translate)),
    close: () => client.destroy(),
  };
}

/** Gives a missing file and an outage the codes that a disk would, which is what the rest of the server looks for. */
function translate(cause: Error & { code?: string; $metadata?: { httpStatusCode?: number } }): never {
  const status = cause.$metadata?.httpStatusCode;
  const isOutage = status === undefined || status >= 500 || status === 429 || cause.name === 'RequestTimeout';
  const code = cause.name === 'NoSuchKey' ? 'ENOENT' : isOutage ? 'EIO' : cause.name;
  throw Object.assign(new Error(`${cause.code ?? cause.name} (${cause.message})`, { cause }), { code });
}
