import { sql } from 'kysely';
import { HOUR, SECOND } from '../platform/clock.js';
import { LOCKS, type Reader, type Transaction } from '../platform/database/index.js';
import { ID_SKEW } from '../platform/find-objects.js';
import { firstIdAt } from '../platform/new-id.js';
import { retireTags } from '../platform/object-tags.js';
import { ownedBy } from '../platform/owner.js';
import { sweepInBatches } from '../platform/periodic-work.js';
import { customRetentions, type Retention, readRetentions } from '../platform/retention.js';
import type { JobContext } from './context.js';
import { keepLineageTags } from './erase-jobs.js';
import { hasFile, outputsOf } from './stored-job.js';

const SWEEP_SIZE = 200;
/** How soon the sweep checks again on something that has expired but is still needed. */
const RECHECK_AFTER = HOUR;

/** Removes ended jobs and batches that are past their retention, unless a delivery may still need them. */
export async function sweepExpired(context: JobContext, stopping: AbortSignal): Promise<void> {
  await markOverdue(context, stopping);
  for (const sweepSome of [sweepJobs, sweepBatches]) {
    await sweepInBatches(context.database, SWEEP_SIZE, stopping, (tx) => sweepSome(context, tx));
  }
}

/** Brings forward the next check of objects whose account has set a shorter retention. */
async function markOverdue({ clock, database, retentionBounds }: JobContext, stopping: AbortSignal): Promise<void> {
  for await (const { accountId, outputs_seconds } of customRetentions(database, retentionBounds)) {
    const now = clock.now();
    const cutoff = now - outputs_seconds * SECOND;
    for (const livemode of [true, false]) {
      // A batch has up to 10,000 items, so each batch is handled in a write of its own.
      for (const [table, prefix, size] of [
        ['jobs', 'job', SWEEP_SIZE],
        ['batches', 'bat', 1],
      ] as const) {
        for (let after: string | undefined = ''; after !== undefined && !stopping.aborted; ) {
          const overdue = sql<{ id: string }>`select id from ${sql.table(table)}
            where ${ownedBy({ accountId, livemode })} ${table === 'jobs' ? sql`and batch_id is null` : sql``}
              and id > ${after} and id < ${firstIdAt(prefix, cutoff + ID_SKEW)}
              and finished_at <= ${cutoff} and expires_at > ${now + RECHECK_AFTER} order by id limit ${size}`;
          const ids: string[] = (await database.scan(accountId, overdue)).map(({ id }) => id);
          if (ids.length === 0) break;
          // Take the sweep's lock, since this changes the same rows as the sweep.
          await database.write(LOCKS.sweep, async (tx) => {
            await tx.updateMany(
              table,
              ids.map((id) => ({ id, expires_at: now })),
            );
            if (table === 'batches')
              await tx.db
                .updateTable('jobs')
                .set({ expires_at: now })
                .where('batch_id', '=', ids[0] as string)
                .execute();
          });
          after = ids[size - 1];
        }
      }
    }
  }
}

interface Kept {
  id: string;
  account_id: string;
  retain_seconds: number | null;
}

const retentionsOf = (context: JobContext, reader: Reader, rows: Kept[]): Promise<(accountId: string) => Retention> =>
  readRetentions(
    reader,
    context.retentionBounds,
    rows.map(({ account_id }) => account_id),
  );

const secondsKept = ({ retain_seconds }: Kept, { outputs_seconds }: Retention): number =>
  Math.min(retain_seconds ?? Infinity, outputs_seconds);

/** When to check it again, or undefined if it can be removed. */
function nextReview(now: number, finishedAt: number | null, seconds: number, isNeeded: boolean): number | undefined {
  const due = (finishedAt ?? 0) + seconds * SECOND;
  if (due > now) return due;
  return isNeeded ? now + Math.min(seconds * SECOND, RECHECK_AFTER) : undefined;
}

async function sweepJobs(context: JobContext, tx: Transaction): Promise<number> {
  const { clock, files, webhooks } = context;
  const now = clock.now();
  const jobs = await tx.db
    .selectFrom('jobs')
    .leftJoin('batches', 'batches.id', 'jobs.batch_id')
    .select(['jobs.id', 'jobs.result', 'jobs.event_id', 'jobs.batch_id', 'batches.event_id as batch_event_id'])
    .select(['jobs.account_id', 'jobs.livemode', 'jobs.tenant', 'jobs.retain_seconds', 'jobs.is_preview'])
    .select(['jobs.finished_at', 'batches.finished_at as batch_finished_at'])
    .where('jobs.expires_at', '<=', now)
    .limit(SWEEP_SIZE)
    .execute();
  type Job = (typeof jobs)[number];
  const retentionOf = await retentionsOf(context, tx, jobs);
  // An item is part of its batch's ZIP, so the batch's event keeps the item too. So does a batch that has no event yet.
  const eventsOf = (job: Job): (string | null)[] =>
    job.batch_id === null ? [job.event_id].filter(Boolean) : [job.event_id, job.batch_event_id];
  // A stored event can be replayed, so it keeps its job. An event with a longer retention than the job keeps the job
  // only while a delivery is waiting.
  const goesFirst = (job: Job): boolean =>
    secondsKept(job, retentionOf(job.account_id)) < retentionOf(job.account_id).events_seconds;
  const eventIds = (some: Job[]): string[] => some.flatMap(eventsOf).filter((id) => id !== null);
  const holding = new Set([
    ...(await webhooks.awaitedEventIds(tx, eventIds(jobs.filter(goesFirst)))),
    ...(await webhooks.storedEventIds(tx, eventIds(jobs.filter((job) => !goesFirst(job))))),
  ]);
  const reviewOf = (job: Job): number | undefined => {
    if (job.is_preview) return undefined;
    const isNeeded = eventsOf(job).some((id) => id === null || holding.has(id));
    return nextReview(
      now,
      job.batch_finished_at ?? job.finished_at,
      secondsKept(job, retentionOf(job.account_id)),
      isNeeded,
    );
  };
  const gone = jobs.filter((job) => reviewOf(job) === undefined);
  await keepLineageTags(tx, gone);
  await removeOrPostpone(context, tx, 'jobs', jobs, reviewOf);
  await files.discard(
    tx,
    gone.flatMap((job) =>
      outputsOf(job)
        .filter(hasFile)
        .map(({ key }) => key),
    ),
  );
  return jobs.length;
}

async function sweepBatches(context: JobContext, tx: Transaction): Promise<number> {
  const batches = await tx.db
    .selectFrom('batches')
    .select((query) => [
      'id',
      'account_id',
      'retain_seconds',
      'finished_at',
      query.selectFrom('jobs').select('jobs.id').whereRef('jobs.batch_id', '=', 'batches.id').limit(1).as('item_id'),
    ])
    .where('expires_at', '<=', context.clock.now())
    .limit(SWEEP_SIZE)
    .execute();
  const now = context.clock.now();
  const retentionOf = await retentionsOf(context, tx, batches);
  // A batch's event keeps its items, so a batch with no items left can be removed.
  await removeOrPostpone(context, tx, 'batches', batches, (batch) =>
    nextReview(now, batch.finished_at, secondsKept(batch, retentionOf(batch.account_id)), batch.item_id !== null),
  );
  return batches.length;
}

async function removeOrPostpone<Row extends { id: string }>(
  { clock }: JobContext,
  tx: Transaction,
  table: 'jobs' | 'batches',
  rows: Row[],
  reviewOf: (row: Row) => number | undefined,
): Promise<void> {
  const reviews = rows.map((row) => ({ id: row.id, expires_at: reviewOf(row) }));
  await tx.updateMany(
    table,
    reviews.filter(({ expires_at }) => expires_at !== undefined),
  );
  const gone = reviews.filter(({ expires_at }) => expires_at === undefined).map(({ id }) => id);
  await tx.db.deleteFrom(table).where(tx.oneOf('id', gone)).execute();
  await retireTags(tx, gone, clock.now());
}
