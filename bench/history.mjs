// Times what an endpoint's page reads, with a thousand deliveries stored and with a million.
// Usage: node bench/history.mjs [sqlite] [postgres]

import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import pg from 'pg';
import { buildServer } from '../scripts/build-server.mjs';
import { startPaperhook } from './support/paperhook.mjs';
import { scoped } from './support/processes.mjs';
import { percentile } from './support/report.mjs';

const SIZES = [1000, 1_000_000];
const ROUNDS = 21;
const HOUR = 3_600_000;
/** The oldest 25 rows differ from all others in type and status, which is the worst case for a filter. */
const rare = (value, usual) => `case when n <= 25 then ${value} else ${usual} end`;

function seedSql(shape, endpointId, size) {
  const now = Date.now();
  const series = (last) =>
    `with recursive numbers(n) as (select 1 union all select n + 1 from numbers where n < ${last})`;
  const insert = (table, values, last = size) =>
    `${series(last)} insert into ${table} (${Object.keys(values)}) select ${Object.values(values)} from numbers;`;
  const id = `'dlv_0000000000000000' || (10000000 + n) || '0'`;
  const tried = { finished: 1, pending: rare(1, 0), retrying: rare(0, 1) }[shape];
  const delivery = {
    id,
    endpoint_id: `'${endpointId}'`,
    position: 'n',
    event_type: rare("'order.lost'", "'order.paid'"),
    is_test: 0,
    attempt_count: tried,
    logged_attempts: tried,
    created_at: now,
  };
  const hour = `${now - (now % HOUR)} - cast(n - 1 as bigint) * ${HOUR}`;
  const attempt = { delivery_id: id, ordinal: 1, number: 1, is_replay: 0, started_at: now, duration_ms: 80 };
  return [
    shape === 'finished'
      ? insert('finished_deliveries', { ...delivery, status: rare("'failed'", "'success'"), finished_at: now })
      : insert('pending_deliveries', {
          ...delivery,
          due_at: now + 24 * HOUR,
          is_replay: 0,
          replay_wanted: 0,
          round_started_at: now,
        }),
    shape === 'pending'
      ? ''
      : insert('attempts', { ...attempt, request_headers: "'{}'", link_expires_at: now, response_status: 200 }),
    insert(
      'endpoint_hours',
      { endpoint_id: delivery.endpoint_id, hour, successes: Math.ceil(size / 720), failures: 0, duration_ms: 80 },
      720,
    ),
  ].join('\n');
}

/** It runs no ANALYZE, since a backlog can build up between two of them. */
async function runSql({ PAPERHOOK_DATABASE_URL, PAPERHOOK_DATA_DIR }, sql) {
  if (!PAPERHOOK_DATABASE_URL) return new Sqlite(join(PAPERHOOK_DATA_DIR, 'paperhook.db')).exec(sql).close();
  const client = new pg.Client(PAPERHOOK_DATABASE_URL);
  await client.connect();
  await client.query(sql).finally(() => client.end());
}

/** Gives a function that reads one view and answers with its number of rows. */
async function startSeeded(defer, database, shape, size) {
  const { call, addEndpoint, env } = await startPaperhook(defer, database);
  const { id } = await addEndpoint('http://127.0.0.1/never-sent-to');
  await call(`/v1/webhooks/${id}`, { status: 'disabled' }, 'PATCH');
  await runSql(env, seedSql(shape, id, size));
  return async (path) => (await call(`/v1/webhooks/${id}/${path}`, undefined, 'GET')).data.length;
}

const STATUSES = ['success', 'failed', 'pending', 'retrying'];
const filters = [
  'cursor=100',
  ...STATUSES.map((status) => `status=${status}`),
  'event_type=order.lost',
  ...STATUSES.map((status) => `event_type=order.paid&status=${status}`),
];
const VIEWS = ['deliveries?limit=25', ...filters.map((filter) => `deliveries?limit=25&${filter}`), 'stats?hours=720'];

async function compare(readers, view) {
  const times = readers.map(() => []);
  const rows = new Set();
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, read] of readers.entries()) {
      const start = performance.now();
      rows.add(await read(view));
      times[index].push(performance.now() - start);
    }
  }
  if (rows.size > 1) throw new Error(`${view} gave different numbers of rows: ${[...rows]}`);
  const [small, large] = times.map((all) => percentile(all, 0.5));
  const rounded = (value) => Number(value.toFixed(1));
  return {
    rows: [...rows][0],
    'thousand, ms': rounded(small),
    'million, ms': rounded(large),
    ratio: rounded(large / small),
  };
}

await buildServer();
for (const database of process.argv.length > 2 ? process.argv.slice(2) : ['sqlite', 'postgres']) {
  for (const shape of ['finished', 'pending', 'retrying']) {
    await scoped(async (defer) => {
      const readers = [];
      for (const size of SIZES) readers.push(await startSeeded(defer, database, shape, size));
      const table = {};
      for (const view of VIEWS) table[view] = await compare(readers, view);
      console.log(`${database}, nearly all ${shape}`);
      console.table(table);
    });
  }
}
