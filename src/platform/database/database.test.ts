import { join } from 'node:path';
import { sql } from 'kysely';
import { describe, expect, onTestFinished, test } from 'vitest';
import { databases, emptyPostgres, temporaryFolder } from '../../../test/support/installation.js';
import { silentLog } from '../log.js';
import { migrate, openDatabase, readFact } from './index.js';

const running = (statements) => (tx) => tx.script(statements);
const notes = running('create table notes (id text primary key, n bigint)');

async function open(place) {
  const database = await openDatabase(place, silentLog);
  onTestFinished(() => database.close());
  return database;
}
const ids = async ({ db }) => (await db.selectFrom('notes').select('id').orderBy('id').execute()).map(({ id }) => id);

describe.each(databases)('%s', (kind) => {
  const migrated = async () => {
    const database = await open(
      kind === 'sqlite' ? { path: join(temporaryFolder(), 'test.db') } : { url: await emptyPostgres() },
    );
    await migrate(database, [notes]);
    return database;
  };

  test('a write that throws is undone alone, signals and all, and those grouped with it commit', async () => {
    const database = await migrated();
    const heard = [];
    database.signals.on('note', (key) => heard.push(key));
    const results = await Promise.allSettled(
      ['a', 'b', 'a', 'c'].map((id) =>
        database.write('lock', async (tx) => {
          tx.signal('note', id);
          await tx.insertMany('notes', [{ id, n: 1 }]);
          if (id === 'b') throw new Error('No');
        }),
      ),
    );
    expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'rejected', 'fulfilled']);
    expect(await ids(database)).toEqual(['a', 'c']);
    expect(heard).toEqual(['a', 'c']);
  });

  test('a reader sees nothing of a write before its commit', async () => {
    const database = await migrated();
    const seen = await database.write('lock', async (tx) => {
      await tx.insertMany('notes', [{ id: 'a', n: 1 }]);
      return [await ids(tx), await ids(database)];
    });
    expect(seen).toEqual([['a'], []]);
  });

  test('a commit is synced to disk', async () => {
    const database = await migrated();
    const query = kind === 'sqlite' ? sql`pragma synchronous` : sql`show synchronous_commit`;
    const { rows } = await database.write('lock', (tx) => query.execute(tx.db));
    expect(rows).toEqual([kind === 'sqlite' ? { synchronous: 2 } : { synchronous_commit: 'on' }]);
  });

  test('a failed migration leaves nothing, and older code refuses a newer schema', async () => {
    const database = await migrated();
    await expect(migrate(database, [notes, running('create table more (id text); nonsense')])).rejects.toThrow();
    await migrate(database, [notes, running('create table more (id text)')]);
    expect(await readFact(database, 'schema_version')).toBe('2');
    await expect(migrate(database, [notes])).rejects.toThrow(/schema version 2/);
  });
});

describe('nodes on one PostgreSQL', () => {
  const twoNodes = async () => {
    const url = await emptyPostgres();
    const nodes = [await open({ url }), await open({ url })];
    await Promise.all(nodes.map((node) => migrate(node, [notes])));
    return nodes;
  };

  test('writes under one lock never race', async () => {
    const nodes = await twoNodes();
    const count = (node) =>
      node.write('lock', async (tx) => tx.insertMany('notes', [{ id: `${(await ids(tx)).length}`, n: 0 }]));
    await Promise.all(Array.from({ length: 80 }, (_, n) => count(nodes[n % 2])));
    expect(await ids(nodes[0])).toHaveLength(80);
  });

  test('a signal reaches the other node', async () => {
    const [one, other] = await twoNodes();
    const heard = new Promise((resolve) => other.signals.on('note', (key) => key === 'id_499' && resolve(key)));
    await one.write('lock', async (tx) => {
      for (let n = 0; n < 500; n += 1) tx.signal('note', `id_${n}`);
    });
    expect(await heard).toBe('id_499');
  });

  test('a deadlock is run again, unseen by either caller', async () => {
    const nodes = await twoNodes();
    let arrive: () => void;
    let waiting = 2;
    const bothHoldOne = new Promise<void>((resolve) => {
      arrive = () => --waiting === 0 && resolve();
    });
    const cross = (node, first, second) =>
      node.write(first, async (tx) => {
        arrive();
        await bothHoldOne;
        await tx.lock(second);
        await tx.insertMany('notes', [{ id: first, n: 0 }]);
      });
    await Promise.all([cross(nodes[0], 'a', 'b'), cross(nodes[1], 'b', 'a')]);
    expect(await ids(nodes[0])).toEqual(['a', 'b']);
    expect(waiting).toBe(-1);
  });

  test('a write that swallows a failed statement is not acknowledged', async () => {
    const [node] = await twoNodes();
    const write = node.write('lock', async (tx) => {
      await tx.insertMany('notes', [{ id: 'a', n: 0 }]);
      await tx.script('nonsense').catch(() => {});
    });
    await expect(write).rejects.toThrow(/aborted/);
  });
});
