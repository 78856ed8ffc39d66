import { Queue as BullQueue, createPostgresBackend, DEFAULT_SCHEMA, runMigrations, Worker } from 'bullmq';
import type pg from 'pg';
import { SECOND } from '../platform/clock.js';
import { reachPostgres } from '../platform/database/index.js';
import { StartError } from '../platform/start-error.js';
import { isTaken } from './conditions.js';
import { type Lane, laneOf } from './lanes.js';
import type { Queue, QueueParts } from './queue.js';
import type { TaskRow } from './tables.js';

/** A silent node's task goes to another after its lock and at most two checks: within 20 s. */
const TAKE_OVER = { lockDuration: 10 * SECOND, lockRenewTime: 3 * SECOND, stalledInterval: 4 * SECOND };
/** Beside the one on which each lane listens. */
const QUERY_CONNECTIONS = 4;

/** BullMQ shares taken tasks among the nodes, and moves those of a node that falls silent. Our rows keep the rest. */
export async function openBullQueue(url: string, { platform, lanes, runs, onRoom }: QueueParts): Promise<Queue> {
  const { database, log } = platform;
  const onError = (error: Error): void => log.warn({ err: error }, 'The task queue met an error; it will go on');
  const server = await reachPostgres(url, log);
  const pool = server.pool({
    size: lanes.length + QUERY_CONNECTIONS,
    settings: `set search_path = ${DEFAULT_SCHEMA}; set idle_in_transaction_session_timeout = '10s'`,
    // A worker pauses only after ECONNREFUSED. After any other error it asks for its next job at once.
    failureDelay: SECOND,
  });
  const disconnect = (): Promise<void> => pool.end().finally(() => server.close());
  await migrateQueue(pool).catch(async (error) => {
    await disconnect();
    throw error;
  });

  const options = { connection: pool };
  const defaultJobOptions = { removeOnComplete: true, removeOnFail: true };
  const queues = new Map(
    lanes.map((lane) => [
      lane,
      new BullQueue(lane.name, { ...options, defaultJobOptions }, createPostgresBackend).on('error', onError),
    ]),
  );
  const queueOf = (lane: Lane): NonNullable<ReturnType<typeof queues.get>> => queues.get(lane) as never;
  // Each remembers a failed first connection for good, so that must fail the start.
  await Promise.all([...queues.values()].map((queue) => queue.waitUntilReady()));

  const workers = lanes.map((lane) => {
    const run = async ({ id = '' }: { id?: string }): Promise<void> => {
      onRoom(lane);
      const row = await database.db.selectFrom('tasks').selectAll().where('taken', '=', id).executeTakeFirst();
      if (row) await runs.run(row);
    };
    const settings = {
      ...options,
      ...TAKE_OVER,
      concurrency: lane.slots,
      maxStalledCount: 1000,
      runRetryDelay: SECOND,
    };
    return new Worker(lane.name, run, settings, createPostgresBackend).on('error', onError);
  });
  await Promise.all(workers.map((worker) => worker.waitUntilReady()));

  // BullMQ ignores a job whose id it holds, and a job whose row is no longer taken under that id does nothing.
  const add = async (lane: Lane, rows: TaskRow[]): Promise<void> => {
    if (rows.length === 0) return;
    await queueOf(lane).addBulk(rows.map(({ kind, taken }) => ({ name: kind, data: {}, opts: { jobId: `${taken}` } })));
  };

  return {
    add,
    room: async (lane) => lane.slots - (await queueOf(lane).getWaitingCount()),
    async reconcile() {
      const taken = await database.db.selectFrom('tasks').selectAll().where(isTaken).execute();
      for (const lane of lanes) {
        await add(
          lane,
          taken.filter((row) => laneOf(lanes, row) === lane),
        );
      }
    },
    async close(runsEnded) {
      await Promise.all([...workers.map((worker) => worker.pause(true)), runsEnded]);
      await Promise.all(workers.map((worker) => worker.close(runs.size > 0)));
      await Promise.all([...queues.values()].map((queue) => queue.close()));
      await disconnect();
    },
  };
}

/** BullMQ migrates in one transaction under a lock, so nodes that start together do it once. */
async function migrateQueue(pool: pg.Pool): Promise<void> {
  try {
    const client = await pool.connect();
    await runMigrations(client, DEFAULT_SCHEMA).finally(() => client.release());
  } catch (error) {
    throw new StartError(`Cannot set up the task queue in the schema ${DEFAULT_SCHEMA}: ${(error as Error).message}.`, {
      cause: error,
    });
  }
}
