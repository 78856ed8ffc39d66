import type { FastifyRequest } from 'fastify';
import { sql } from 'kysely';
import { DAY } from '../clock.js';
import { LOCKS, type Transaction } from '../database/index.js';
import { ApiError, invalid } from '../errors.js';
import { rawJson, stringifyJson } from '../json-text.js';
import { tenantTag } from '../object-tags.js';
import { sweepInBatches } from '../periodic-work.js';
import type { Platform } from '../platform.js';

interface KeyRow extends Idempotency {
  /** Empty once its subject has been erased. */
  sealed_answer: string;
  /** The object that the answer describes. */
  subject_id: string | null;
  expires_at: number;
}

declare module '../database/database.js' {
  interface Tables {
    idempotency_keys: KeyRow;
  }
}

const REPLACE_EXPIRED = `on conflict (id) do update set
  subject_id = excluded.subject_id, fingerprint = excluded.fingerprint, sealed_answer = excluded.sealed_answer, expires_at = excluded.expires_at`;
export const MAX_KEY_LENGTH = 255;
const SWEEP_SIZE = 500;

export function idempotencyKeyOf(request: FastifyRequest): string | undefined {
  const key = request.headers['idempotency-key']?.toString();
  if (key !== undefined && (key === '' || key.length > MAX_KEY_LENGTH)) {
    throw invalid('Idempotency-Key', `must be 1 to ${MAX_KEY_LENGTH} characters long.`);
  }
  return key;
}

/** A call's `Idempotency-Key` within its scope, and the body that came with it. */
export interface Idempotency {
  id: string;
  account_id: string | null;
  fingerprint: string;
}

export function idempotencyOf(
  { vault }: Platform,
  request: FastifyRequest,
  content = request.bodyText,
): Idempotency | undefined {
  const key = idempotencyKeyOf(request);
  if (key === undefined) return undefined;
  const scope = [request.caller?.accountId, request.caller?.livemode, request.routeOptions.url, request.params, key];
  if (request.caller?.tenant !== undefined) scope.push(request.caller.tenant);
  // A retry gets the original answer without the checks that guarded it, so it must come with the same scopes.
  const scopes = request.caller?.scopes;
  // The fingerprint is keyed with the secret key, since a body can hold a password.
  return {
    id: vault.sign('idempotency key', JSON.stringify(scope)),
    account_id: request.caller?.accountId ?? null,
    fingerprint: vault.sign('idempotent body', scopes ? `${scopes.join()}\n${content}` : content),
  };
}

/**
 * Runs the write of a POST that creates something, under the caller's lock. With an `Idempotency-Key`, the answer is
 * stored in the same transaction, and a retry gets that answer without running again. For a body that is not JSON,
 * `content` is what a retry is compared by.
 */
export function createOnce<Answer extends object>(
  platform: Platform,
  request: FastifyRequest,
  create: (tx: Transaction) => Promise<Answer>,
  {
    content = request.bodyText,
    lock = request.caller?.accountId ?? LOCKS.operator,
  }: { content?: string; lock?: string } = {},
): Promise<Answer> {
  const calls = [{ idempotency: idempotencyOf(platform, request, content) }];
  return platform.database.write(lock, async (tx) => {
    const [answer] = await createEachOnce(platform, tx, calls, async () => [await create(tx)]);
    if (answer instanceof ApiError) throw answer;
    return answer as Answer;
  });
}

/**
 * `createOnce` for several calls, which share their statements. `create` gets the calls that are not retries, if any,
 * and returns an answer for each. For a call whose key was used with another body, the error is returned and not
 * thrown.
 */
export async function createEachOnce<Call extends { idempotency: Idempotency | undefined }, Answer extends object>(
  { clock, vault }: Platform,
  tx: Transaction,
  calls: Call[],
  create: (fresh: Call[]) => Promise<Answer[]>,
): Promise<(Answer | ApiError)[]> {
  const ids = calls.flatMap(({ idempotency }) => idempotency?.id ?? []);
  if (ids.length === 0) return create(calls);
  const stored = await tx.query(
    sql<KeyRow>`select id, fingerprint, sealed_answer, expires_at from idempotency_keys where ${tx.oneOf('id', ids)}`,
  );
  const firsts = new Map(stored.filter((row) => row.expires_at > clock.now()).map((row) => [row.id, row]));

  const seen = new Set(firsts.keys());
  const fresh: Call[] = [];
  for (const call of calls) {
    if (call.idempotency && seen.has(call.idempotency.id)) continue;
    if (call.idempotency) seen.add(call.idempotency.id);
    fresh.push(call);
  }
  const created = fresh.length > 0 ? await create(fresh) : [];
  const answers = new Map(fresh.map((call, index) => [call, created[index] as Answer]));

  const rows: KeyRow[] = [];
  for (const [{ idempotency }, answer] of answers) {
    if (!idempotency) continue;
    rows.push({
      ...idempotency,
      subject_id: subjectOf(idempotency, answer),
      sealed_answer: vault.encrypt(stringifyJson(answer)),
      expires_at: clock.now() + DAY,
    });
  }
  await tx.insertMany('idempotency_keys', rows, REPLACE_EXPIRED);
  for (const row of rows) firsts.set(row.id, row);

  return calls.map((call) => {
    if (answers.has(call)) return answers.get(call) as Answer;
    const { id, fingerprint } = call.idempotency as Idempotency;
    const first = firsts.get(id) as KeyRow;
    if (first.sealed_answer === '') {
      return new ApiError(410, 'erased', 'Idempotency-Key: what its first call made has been erased. Do not retry.');
    }
    if (first.fingerprint !== fingerprint) {
      return new ApiError(
        409,
        'idempotency_conflict',
        'Idempotency-Key: it was used with another body, or by an API key with other limits. Use a new key.',
      );
    }
    const text = vault.decrypt(first.sealed_answer);
    return rawJson<Answer>(text, JSON.parse(text));
  });
}

/** Stands for a tenant as the subject of an answer that has no id, such as a portal link. */
export const tenantSubject = (accountId: string | null, tenant: string): string => tenantTag(`${accountId} ${tenant}`);

/** The subject of a delivery is its event, so that they are erased together. */
function subjectOf(
  { account_id }: Idempotency,
  answer: { id?: unknown; event_id?: unknown; tenant?: unknown },
): string | null {
  const id = answer.event_id ?? answer.id;
  if (typeof id === 'string') return id;
  return typeof answer.tenant === 'string' ? tenantSubject(account_id, answer.tenant) : null;
}

/** Blanks the stored answers. The keys stay until they expire, so that a retry cannot create the objects again. */
export async function eraseAnswers(tx: Transaction, subjectIds: string[]): Promise<void> {
  await tx.db
    .updateTable('idempotency_keys')
    .set({ sealed_answer: '', fingerprint: '', subject_id: null })
    .where(tx.oneOf('subject_id', subjectIds))
    .execute();
}

export async function sweepIdempotencyKeys({ database, clock }: Platform, stopping: AbortSignal): Promise<void> {
  await sweepInBatches(database, SWEEP_SIZE, stopping, async ({ db }) => {
    const now = clock.now();
    const expired = db.selectFrom('idempotency_keys').select('id').where('expires_at', '<=', now).limit(SWEEP_SIZE);
    const result = await db.deleteFrom('idempotency_keys').where('id', 'in', expired).executeTakeFirstOrThrow();
    return Number(result.numDeletedRows);
  });
}
