import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { databases, emptyPostgres, temporaryFolder } from '../../../test/support/installation.js';
import { migrate, openDatabase } from '../../platform/database/index.js';
import { silentLog } from '../../platform/log.js';
import { migrations } from './index.js';

test.each(databases)('waiting jobs get the priority of their mode and batch on %s', async (kind) => {
  const place = kind === 'postgres' ? { url: await emptyPostgres() } : { path: join(temporaryFolder(), 'old.db') };
  const database = await openDatabase(place, silentLog);
  onTestFinished(() => database.close());
  await migrate(database, migrations.slice(0, 1));
  const job = { account_id: 'a', tool: 'render', status: 'queued', crashes: 0, is_preview: 0, created_at: 0 };
  const task = { kind: 'job.run', account_id: 'a', turn: 't', run_at: 0, due: 1, failures: 0 };
  await database.write('test', async (tx) => {
    for (const [id, livemode, bulk] of [
      ['live', 1, 0],
      ['live item', 1, 1],
      ['test', 0, 0],
      ['test item', 0, 1],
    ]) {
      await tx.insertMany('jobs', [{ ...job, id, livemode }]);
      await tx.insertMany('tasks', [{ ...task, id, subject_id: id, bulk }]);
    }
    await tx.insertMany('tasks', [{ ...task, id: 'mail', kind: 'mail', subject_id: 'test', bulk: 0 }]);
  });
  await migrate(database, migrations);
  const rows = await database.db.selectFrom('tasks').select(['id', 'priority']).execute();
  expect(Object.fromEntries(rows.map(({ id, priority }) => [id, priority]))).toEqual({
    live: 0,
    'live item': 1,
    test: 2,
    'test item': 3,
    mail: 0,
  });
});
