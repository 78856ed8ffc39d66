import type { FastifyRequest } from 'fastify';
import { ApiError, invalid } from '../api-error.js';
import { DAY } from '../clock.js';
import type { Transaction } from '../database/index.js';
import { rawJson, stringifyJson } from '../json-text.js';
import type { Platform } from '../platform.js';
import { sweepInBatches } from '../sweep-in-batches.js';

declare module '../database/database.js' {
  interface Tables {
    idempotency_keys: { id: string; fingerprint: string; sealed_answer: string; expires_at: number };
  }
}

const MAX_KEY_LENGTH = 255;
const SWEEP_SIZE = 500;

export function idempotencyKeyOf(request: FastifyRequest): string | undefined {
  const key = request.headers['idempotency-key']?.toString();
  if (key !== undefined && (key === '' || key.length > MAX_KEY_LENGTH)) {
    throw invalid('Idempotency-Key', `must be 1 to ${MAX_KEY_LENGTH} characters long.`);
  }
  return key;
}

/**
 * The write of a creating POST, under the caller's lock. With an `Idempotency-Key`, its answer is stored in the same
 * transaction, and a repeat gets that answer in place of a second run. `content` stands for a body that is not JSON.
 */
export function createOnce<Answer extends object>(
  { database, clock, vault }: Platform,
  request: FastifyRequest,
  create: (tx: Transaction) => Promise<Answer>,
  { content = request.bodyText, lock = request.caller?.accountId ?? 'admin' }: { content?: string; lock?: string } = {},
): Promise<Answer> {
  const key = idempotencyKeyOf(request);
  if (key === undefined) return database.write(lock, create);

  const scope = [request.caller?.accountId, request.caller?.livemode, request.routeOptions.url, request.params, key];
  const id = vault.sign('idempotency key', JSON.stringify(scope));
  // Keyed, since a body can hold a password.
  const fingerprint = vault.sign('idempotent body', content);
  return database.write(lock, async (tx) => {
    const first = await tx.db.selectFrom('idempotency_keys').selectAll().where('id', '=', id).executeTakeFirst();
    if (first && first.expires_at > clock.now()) {
      if (first.fingerprint !== fingerprint) {
        throw new ApiError(
          409,
          'idempotency_conflict',
          'Idempotency-Key: it was used with another body. Use a new key.',
        );
      }
      const text = vault.decrypt(first.sealed_answer);
      return rawJson<Answer>(text, JSON.parse(text));
    }
    if (first) await tx.db.deleteFrom('idempotency_keys').where('id', '=', id).execute();
    const answer = await create(tx);
    const sealed_answer = vault.encrypt(stringifyJson(answer));
    await tx.insertMany('idempotency_keys', [{ id, fingerprint, sealed_answer, expires_at: clock.now() + DAY }]);
    return answer;
  });
}

export async function sweepIdempotencyKeys({ database, clock }: Platform, stopping: AbortSignal): Promise<void> {
  await sweepInBatches(database, SWEEP_SIZE, stopping, async ({ db }) => {
    const now = clock.now();
    const expired = db.selectFrom('idempotency_keys').select('id').where('expires_at', '<=', now).limit(SWEEP_SIZE);
    const result = await db.deleteFrom('idempotency_keys').where('id', 'in', expired).executeTakeFirstOrThrow();
    return Number(result.numDeletedRows);
  });
}
