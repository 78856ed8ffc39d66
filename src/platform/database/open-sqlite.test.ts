import { copyFileSync, existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTick } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../../../test/support/installation.js';
import { openSqlite } from './open-sqlite.js';

async function open(prepare = (_path) => {}) {
  const path = join(temporaryFolder(), 'test.db');
  prepare(path);
  const database = await openSqlite(path);
  onTestFinished(() => database.close());
  await database.write('test', (tx) => tx.script('create table if not exists notes (text text)'));
  return { database, path };
}

test('the event loop goes on while the writer is blocked', async () => {
  const { database, path } = await open();
  const other = new Sqlite(path).exec('begin immediate');
  onTestFinished(() => void other.close());
  let started = false;
  const written = database.write('test', (tx) => {
    started = true;
    return tx.insertMany('notes', [{ text: 'a' }]);
  });
  // A writer on this thread would wait for the lock here, and give up before these lines could release it.
  while (!started) await nextTick();
  await nextTick();
  other.exec('commit');
  await expect(written).resolves.toBeUndefined();
});

test("a write waits for one of another lock's writes, however many that has queued", async () => {
  const { database } = await open();
  const order = [];
  const note = (lock) => database.write(lock, async () => order.push(lock));
  await Promise.all([...Array.from({ length: 500 }, () => note('busy')), note('quiet')]);
  expect(order.indexOf('quiet')).toBe(1);
});

test('once a transaction has ended by itself, no statement that was sent after commits alone', async () => {
  const { database } = await open();
  const write = database.write('test', (tx) =>
    Promise.all([tx.script('rollback'), tx.insertMany('notes', [{ text: 'a' }])]),
  );
  await expect(write).rejects.toThrow(/transaction has ended/);
  expect(await database.db.selectFrom('notes').selectAll().execute()).toEqual([]);
});

test('a database that is opened after another has closed, or failed to open, has its own rows', async () => {
  const first = await open();
  await first.database.write('test', (tx) => tx.insertMany('notes', [{ text: 'first' }]));
  await first.database.close();
  expect(existsSync(`${first.path}-wal`)).toBe(false);
  const second = await open();
  await expect(open((path) => writeFileSync(path, 'No database'.repeat(99)))).rejects.toThrow(/not a database/);
  await expect(first.database.write('test', (tx) => tx.insertMany('notes', [{ text: 'late' }]))).rejects.toThrow(
    /closed/,
  );
  await first.database.close();
  await second.database.write('test', (tx) => tx.insertMany('notes', [{ text: 'second' }]));
  const again = await open((path) => copyFileSync(first.path, path));
  const rowsOf = ({ database }) => database.db.selectFrom('notes').selectAll().execute();
  expect([await rowsOf(again), await rowsOf(second)]).toEqual([[{ text: 'first' }], [{ text: 'second' }]]);
});

test.each([
  ['a new file', () => {}],
  [
    'a file of the first release',
    (path) => new Sqlite(path).exec('pragma journal_mode = wal; create table notes (text text)').close(),
  ],
])('%s and its log shrink when rows have gone', async (_which, prepare) => {
  const { database, path } = await open(prepare);
  const bytes = () => statSync(path).size + statSync(`${path}-wal`).size;
  await database.write('test', (tx) => tx.insertMany('notes', Array(2000).fill({ text: 'x'.repeat(10_000) })));
  await database.write('test', (tx) => tx.script('delete from notes where rowid > 10'));
  expect(bytes()).toBeGreaterThan(20e6);
  await database.shrink(new AbortController().signal);
  expect(bytes()).toBeLessThan(3e6);
  expect(await database.db.selectFrom('notes').selectAll().execute()).toHaveLength(10);
});
