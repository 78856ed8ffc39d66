import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { createFakeClock } from '../../test/support/fake-clock.js';
import { newInstallation } from '../../test/support/installation.js';
import { freePort } from '../../test/support/postgres-server.mjs';
import { openDatabase } from '../platform/database/index.js';
import { silentLog } from '../platform/log.js';
import { readSettings } from './settings.js';
import { startWhenStorageAllows } from './start-when-storage-allows.js';

test('a start that loses PostgreSQL part of the way through tries again', async () => {
  const env = await newInstallation('postgres');
  const clock = createFakeClock();
  const other = await openDatabase({ url: env.PAPERHOOK_DATABASE_URL }, silentLog);
  onTestFinished(() => other.close());
  const waitsToRetry = clock.nextTimer();
  const { starting } = await other.write('installation', async ({ db }) => {
    const starting = startWhenStorageAllows(readSettings(env), { clock, log: silentLog });
    const endWaiter = sql`select pg_terminate_backend(pid) from pg_locks
      where not granted and pg_backend_pid() = any(pg_blocking_pids(pid))`;
    while ((await endWaiter.execute(db)).rows.length === 0);
    return { starting };
  });
  await Promise.race([waitsToRetry, starting]);
  clock.advance(2000);
  const app = await starting;
  onTestFinished(() => app.stop());
  expect((await fetch(`${app.url}/readyz`)).status).toBe(200);
});

test('a start that never reaches PostgreSQL ends, and names the setting', async () => {
  const env = {
    ...(await newInstallation('postgres')),
    PAPERHOOK_DATABASE_URL: `postgres://127.0.0.1:${await freePort()}/none`,
  };
  const starting = startWhenStorageAllows(readSettings(env), { clock: createFakeClock(), log: silentLog });
  await expect(starting).rejects.toThrow(/PAPERHOOK_DATABASE_URL/);
});
