import { StartError } from '../errors.js';
import type { Database, Dialect, Reader, Transaction } from './database.js';
import { LOCKS } from './locks.js';

/** The words in which the two databases' table definitions differ. */
export interface Ddl {
  /** Text that is compared byte by byte, for ids and other keys. */
  key: string;
  /** Follows the definition of a table with small rows, to store them in their primary key. */
  clustered: string;
}

export type Migration = (tx: Transaction, ddl: Ddl) => Promise<void>;

const DDL: Record<Dialect, Ddl> = {
  sqlite: { key: 'text', clustered: 'without rowid' },
  postgres: { key: 'text collate "C"', clustered: '' },
};

/** Brings the schema up to date in one transaction. The lock makes nodes that start together do it once. */
export async function migrate(database: Database, migrations: Migration[]): Promise<void> {
  await database.write(LOCKS.migrate, async (tx) => {
    await tx.script('create table if not exists installation (name text primary key, value text not null)');
    const version = Number((await readFact(tx, 'schema_version')) ?? 0);
    if (version > migrations.length) {
      throw new StartError(
        `The database has schema version ${version}, and this Paperhook knows only ${migrations.length}. Upgrade Paperhook.`,
      );
    }
    if (version === migrations.length) return;
    for (const migration of migrations.slice(version)) await migration(tx, DDL[tx.dialect]);
    await tx.db.deleteFrom('installation').where('name', '=', 'schema_version').execute();
    await tx.insertMany('installation', [{ name: 'schema_version', value: String(migrations.length) }]);
  });
}

export async function readFact(reader: Reader, name: string): Promise<string | undefined> {
  const row = await reader.db.selectFrom('installation').select('value').where('name', '=', name).executeTakeFirst();
  return row?.value;
}

/** A fact about the whole installation: the stored one, or this one if no node has stored any yet. */
export function settleFact(database: Database, name: string, value: string): Promise<string> {
  return database.write(LOCKS.installation, async (tx) => {
    const stored = await readFact(tx, name);
    if (stored === undefined) await tx.insertMany('installation', [{ name, value }]);
    return stored ?? value;
  });
}
