import type { FastifyRequest } from 'fastify';
import { invalid } from '../../platform/api-error.js';
import type { Transaction } from '../../platform/database/index.js';
import type { Owner } from '../../platform/http/api.js';
import { createOnce, idempotencyKeyOf } from '../../platform/http/create-once.js';
import { lockEndpoint } from '../endpoints/find-endpoint.js';
import type { Engine } from '../engine.js';
import { startNewRounds } from './replay-deliveries.js';

interface Span {
  since: number;
  until: number;
}

const BATCH = 500;

/** Replays what was given up between two times. Returns how many. */
export async function recoverDeliveries(
  engine: Engine,
  request: FastifyRequest,
  endpointId: string,
  asked: { since: string; until?: string | undefined },
): Promise<number> {
  const owner = request.caller;
  const now = engine.clock.now();
  const since = Date.parse(asked.since);
  const until = asked.until ? Date.parse(asked.until) : now;
  if (since > until) throw invalid('since', asked.until ? 'must be before until.' : 'must be in the past.');
  const span = { since, until: Math.min(until, now) };
  if (idempotencyKeyOf(request) === undefined) return replaySpan(engine, owner, endpointId, span);

  // The work takes many transactions, so what the key stores is the span. A repeat then finishes a recovery that was
  // cut short, and leaves alone what has failed again since.
  const first = await createOnce(engine, request, async (tx) => {
    await lockEndpoint(tx, owner, endpointId);
    return { ...span, count: await countSpan(tx, endpointId, span) };
  });
  await replaySpan(engine, owner, endpointId, first);
  return first.count;
}

async function countSpan({ db }: Transaction, endpointId: string, { since, until }: Span): Promise<number> {
  const { count } = await db
    .selectFrom('finished_deliveries')
    .select(({ fn }) => fn.countAll<number>().as('count'))
    .where('endpoint_id', '=', endpointId)
    .where('status', '=', 'failed')
    .where('is_test', '=', 0)
    .where('finished_at', '>=', since)
    .where('finished_at', '<=', until)
    .executeTakeFirstOrThrow();
  return count;
}

async function replaySpan(
  { database, clock }: Engine,
  owner: Owner,
  endpointId: string,
  { since, until }: Span,
): Promise<number> {
  let count = 0;
  for (let after: number | undefined = 0; after !== undefined; ) {
    const from: number = after;
    const batch = await database.write(owner.accountId, async (tx) => {
      await lockEndpoint(tx, owner, endpointId);
      const failed = await tx.db
        .selectFrom('finished_deliveries')
        .select(['id', 'position', 'finished_at', 'is_test'])
        .where('endpoint_id', '=', endpointId)
        .where('status', '=', 'failed')
        .where('position', '>', from)
        .orderBy('position')
        .limit(BATCH)
        .execute();
      const ids = failed
        .filter((row) => !row.is_test && row.finished_at >= since && row.finished_at <= until)
        .map(({ id }) => id);
      return { count: await startNewRounds(tx, endpointId, ids, clock.now()), last: failed[BATCH - 1]?.position };
    });
    count += batch.count;
    after = batch.last;
  }
  return count;
}
