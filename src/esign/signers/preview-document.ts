import { readFile } from 'node:fs/promises';
import type { FastifyReply } from 'fastify';
import type { RunRequest } from '../../pdf/index.js';
import { ApiError } from '../../platform/api-error.js';
import { SECOND } from '../../platform/clock.js';
import { WorkError } from '../../platform/work-error.js';
import type { Context } from '../context.js';
import { requireOpen } from '../end-request.js';
import { claimOf, filesOf, type KeptFile } from '../stored-request.js';
import type { Visit } from './answer-request.js';

/** Short, since an account's signers share a few processes. */
const TIME_LIMIT = 30 * SECOND;

/** Runs a tool on the document for a signer who is waiting, and gives up when they leave. */
export async function previewDocument(
  { files, inspector }: Context,
  { request, now }: Visit,
  reply: FastifyReply,
  work: Omit<RunRequest<'page_image' | 'extract'>, 'inputs'>,
): Promise<Buffer> {
  requireOpen(request, now);
  const left = new AbortController();
  reply.raw.once('close', () => left.abort(new ApiError(400, 'bad_request', 'The connection was closed.')));
  const { path, release } = await files.borrow((filesOf(request).original as KeptFile).key);
  try {
    const inputs = [{ name: request.title, path }];
    const { outputs, dispose } = await inspector.run(
      { ...work, inputs },
      { timeoutMs: TIME_LIMIT, signal: left.signal, claim: claimOf(request) },
    );
    return await readFile(outputs[0]?.path as string).finally(dispose);
  } catch (error) {
    throw error instanceof WorkError ? new ApiError(422, error.code, error.message) : error;
  } finally {
    await release();
  }
}
