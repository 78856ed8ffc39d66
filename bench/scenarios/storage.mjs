// What a delivery takes on disk, and how long the first release's million deliveries take to migrate.
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { migrations } from '../../dist/app/migrations/index.js';
import { migrate, openDatabase } from '../../dist/platform/database/index.js';
import { silentLog } from '../../dist/platform/log.js';
import { DATA, publishInBatches } from '../support/load.mjs';
import { insertSeries, peakMegabytes, postgresUrl, runSql, startPaperhook } from '../support/paperhook.mjs';
import { scoped, temporaryFolder } from '../support/processes.mjs';
import { startReceiver } from '../support/receiver.mjs';

const STORED = 1_000_000;

function bytesEach({ PAPERHOOK_DATA_DIR }) {
  const sqlite = new Sqlite(join(PAPERHOOK_DATA_DIR, 'paperhook.db'), { readonly: true });
  const bytes = `select sum(pgsize) from dbstat where name in
    (select name from sqlite_schema where tbl_name in ('finished_deliveries', 'attempts'))`;
  const each = sqlite.prepare(`select (${bytes}) / count(*) from finished_deliveries`).pluck().get();
  sqlite.close();
  return each;
}

/** Events of 1 KB, each delivered to one of ten endpoints at the first attempt. */
async function storeFirstRelease(env) {
  const path = join(env.PAPERHOOK_DATA_DIR, 'paperhook.db');
  const database = await openDatabase(
    env.PAPERHOOK_DATABASE_URL ? { url: env.PAPERHOOK_DATABASE_URL } : { path },
    silentLog,
  );
  await migrate(database, migrations.slice(0, 1));
  await database.close();
  // The first release's files could not shrink.
  if (!env.PAPERHOOK_DATABASE_URL) await runSql(env, 'pragma auto_vacuum = none; vacuum');
  const now = Date.now();
  const stem = "'0000000000000000' || (10000000 + n)";
  const endpoint = {
    id: "'we_' || (n % 10)",
    account_id: "'acct'",
    url: "'https://hooks.test'",
    profile: "'standard'",
    events: "'[]'",
    mode: "'live'",
    status: "'active'",
  };
  const zeroes = ['held', 'failures_in_a_row', 'next_send_at', 'ordered', 'ever_live', 'created_at'].map((name) => [
    name,
    0,
  ]);
  const common = { position: 'n', is_test: 0, created_at: now };
  const delivery = {
    id: `'dlv_' || ${stem} || '0'`,
    endpoint_id: endpoint.id,
    event_type: "'order.paid'",
    attempt_count: 1,
    logged_attempts: 1,
  };
  const headers = JSON.stringify({
    'content-type': 'application/json',
    'user-agent': 'Paperhook',
    'webhook-id': `evt_${'0'.repeat(24)}`,
    'webhook-timestamp': '1700000000',
    'webhook-signature': `v1,${'A'.repeat(44)}`,
    'paperhook-attempt': '1',
  });
  const attempt = {
    ordinal: 1,
    number: 1,
    is_replay: 0,
    started_at: now,
    duration_ms: 8,
    link_expires_at: now,
    response_status: 200,
  };
  for (const statement of [
    insertSeries('endpoints', 10, {
      ...endpoint,
      ...Object.fromEntries(zeroes),
      sealed_credentials: "''",
      max_in_flight: 32,
      leases: "'[]'",
    }),
    insertSeries('events', STORED, {
      ...common,
      id: `'evt_' || ${stem}`,
      account_id: "'acct'",
      livemode: 1,
      type: "'order.paid'",
      data: `'${DATA}'`,
    }),
    insertSeries('finished_deliveries', STORED, { ...common, ...delivery, status: "'success'", finished_at: now }),
    insertSeries('attempts', STORED, { ...attempt, delivery_id: delivery.id, request_headers: `'${headers}'` }),
  ]) {
    await runSql(env, statement);
  }
}

export async function storage() {
  await scoped(async (defer) => {
    const receiver = await startReceiver(defer);
    const { call, addEndpoint, env } = await startPaperhook(defer);
    await addEndpoint(receiver.url);
    await receiver.measure(100_000, () => publishInBatches(call, 100_000));
    console.log(`  A finished delivery on SQLite, with its attempt and its index: ${bytesEach(env)} bytes`);
  });
  for (const database of ['sqlite', 'postgres']) {
    await scoped(async (defer) => {
      const env = { PAPERHOOK_DATA_DIR: temporaryFolder(defer) };
      if (database === 'postgres') env.PAPERHOOK_DATABASE_URL = await postgresUrl(defer);
      await storeFirstRelease(env);
      const { startMs, pid } = await startPaperhook(defer, database, env);
      const figures = `${(startMs / 1000).toFixed(1)} s, with ${peakMegabytes(pid).toFixed()} MB at the server's peak`;
      console.log(`  First start on ${database} with 1,000,000 deliveries of schema 1: ${figures}`);
    });
  }
}
