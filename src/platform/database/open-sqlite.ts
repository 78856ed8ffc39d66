import { closeSync, existsSync, openSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { SqliteDialect, sql } from 'kysely';
import { batchByKey } from '../batch-by-key.js';
import { queryBuilder, quoted, type Row, type WriteConnection } from './connection.js';
import type { Database, Reader } from './database.js';
import { commitGroup, type Write } from './group-commit.js';
import { Signals } from './signals.js';

/** A group blocks the event loop while it runs. */
const GROUP_SIZE = 256;
const CACHED_STATEMENTS = 500;

export function openSqlite(path: string): Database {
  // SQLite gives its side files the mode of this one. An existing file is left alone: closing it would drop our locks.
  if (!existsSync(path)) closeSync(openSync(path, 'a', 0o600));
  const writer = new Sqlite(path);
  writer.pragma('journal_mode = WAL');
  writer.pragma('synchronous = FULL');
  // Savepoints keep their undo log here.
  writer.pragma('temp_store = MEMORY');
  // Readers have their own connection, or they would see a group's writes before its commit.
  const reader = new Sqlite(path, { readonly: true });

  const signals = new Signals();
  const connection = writeConnection(writer);
  // There is one writer, so one queue serves every lock.
  const writes = batchByKey<Write>(
    (lock, group) => commitGroup(async () => connection, signals, lock, group),
    () => GROUP_SIZE,
  );
  return {
    ...readerOn(reader, statementCache(reader)),
    signals,
    write: (_lock, work) => new Promise((resolve, reject) => writes.add('', { work, resolve, reject })),
    async close() {
      await writes.drained();
      reader.close();
      writer.close();
    },
  };
}

type Prepare = (text: string) => Sqlite.Statement;

function statementCache(sqlite: Sqlite.Database): Prepare {
  const statements = new Map<string, Sqlite.Statement>();
  return (text) => {
    let statement = statements.get(text);
    if (!statement) {
      if (statements.size >= CACHED_STATEMENTS) statements.clear();
      statement = sqlite.prepare(text);
      statements.set(text, statement);
    }
    return statement;
  };
}

function readerOn(sqlite: Sqlite.Database, prepare: Prepare): Reader {
  return {
    dialect: 'sqlite',
    db: queryBuilder(new SqliteDialect({ database: sqlite }), async (text, parameters) => {
      const statement = prepare(text);
      if (statement.reader) return { rows: statement.all(parameters) };
      return { rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) };
    }),
    oneOf: (column, values) =>
      sql`${typeof column === 'string' ? sql.ref(column) : column} in (select value from json_each(${JSON.stringify(values)}))`,
  };
}

function writeConnection(sqlite: Sqlite.Database): WriteConnection {
  const prepare = statementCache(sqlite);
  const runForEach = (text: string, columns: string[], rows: Row[]): void => {
    const statement = prepare(text);
    for (const row of rows) statement.run(...columns.map((column) => row[column]));
  };
  return {
    ...readerOn(sqlite, prepare),
    begin: async () => void prepare('begin immediate').run(),
    commit: async () => void prepare('commit').run(),
    async rollback() {
      if (sqlite.inTransaction) sqlite.exec('rollback');
    },
    script: async (statements) => void sqlite.exec(statements),
    lock: async () => {},
    insertMany: async (table, columns, rows) =>
      runForEach(`insert into ${table} (${quoted(columns)}) values (${columns.map(() => '?')})`, columns, rows),
    async updateMany(table, columns, rows) {
      const changed = columns.filter((column) => column !== 'id');
      runForEach(
        `update ${table} set ${changed.map((column) => `"${column}" = ?`)} where id = ?`,
        [...changed, 'id'],
        rows,
      );
    },
    release() {},
  };
}
