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
const ROWS_PER_INSERT = 16;
const CACHED_STATEMENTS = 500;

export function openSqlite(path: string): Database {
  // SQLite gives its side files the mode of this one. An existing file is left alone: closing it would drop our locks.
  if (!existsSync(path)) closeSync(openSync(path, 'a', 0o600));
  const writer = new Sqlite(path);
  // Events of a kilobyte or so fill these better than the default 4 KiB, in half as many writes.
  writer.pragma('page_size = 8192');
  writer.pragma('journal_mode = WAL');
  writer.pragma('synchronous = FULL');
  // On macOS a plain fsync stops at the drive's cache.
  writer.pragma('fullfsync = ON');
  // Fewer, larger checkpoints copy the pages that every commit touches less often.
  writer.pragma('wal_autocheckpoint = 2000');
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

const columnNames = new WeakMap<Sqlite.Statement, string[]>();

/** The driver's own objects are hash tables, slow to make and slow to read, so rows are made here from its arrays. */
function readRows(statement: Sqlite.Statement, parameters: readonly unknown[]): Row[] {
  const lists = statement.raw().all(parameters) as unknown[][];
  const names = columnNames.get(statement) ?? statement.columns().map(({ name }) => name);
  columnNames.set(statement, names);
  return lists.map((values) => {
    const row: Row = {};
    for (let at = 0; at < names.length; at += 1) row[names[at] as string] = values[at];
    return row;
  });
}

function readerOn(sqlite: Sqlite.Database, prepare: Prepare): Reader {
  return {
    dialect: 'sqlite',
    db: queryBuilder(new SqliteDialect({ database: sqlite }), async (text, parameters) => {
      const statement = prepare(text);
      if (statement.reader) return { rows: readRows(statement, parameters) };
      return { rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) };
    }),
    oneOf: (column, values) =>
      sql`${typeof column === 'string' ? sql.ref(column) : column} in (select value from json_each(${JSON.stringify(values)}))`,
  };
}

function runOver(statement: Sqlite.Statement, rowsPerRun: number, columns: string[], rows: Row[]): void {
  let values: unknown[] = [];
  for (const row of rows) {
    for (const column of columns) values.push(row[column]);
    if (values.length < rowsPerRun * columns.length) continue;
    statement.run(...values);
    values = [];
  }
}

function writeConnection(sqlite: Sqlite.Database): WriteConnection {
  const prepare = statementCache(sqlite);
  return {
    ...readerOn(sqlite, prepare),
    begin: async () => void prepare('begin immediate').run(),
    commit: async () => void prepare('commit').run(),
    async rollback() {
      if (sqlite.inTransaction) sqlite.exec('rollback');
    },
    script: async (statements) => void sqlite.exec(statements),
    lock: async () => {},
    async insertMany(table, columns, rows) {
      // With OR FAIL a statement keeps no undo log of its own. Its whole write is rolled back anyway.
      const insertOf = (count: number): Sqlite.Statement =>
        prepare(
          `insert or fail into ${table} (${quoted(columns)}) values ${Array(count).fill(`(${columns.map(() => '?')})`)}`,
        );
      const inWholeGroups = rows.length - (rows.length % ROWS_PER_INSERT);
      if (inWholeGroups > 0) runOver(insertOf(ROWS_PER_INSERT), ROWS_PER_INSERT, columns, rows.slice(0, inWholeGroups));
      if (inWholeGroups < rows.length) runOver(insertOf(1), 1, columns, rows.slice(inWholeGroups));
    },
    async updateMany(table, columns, rows) {
      const changed = columns.filter((column) => column !== 'id');
      const update = prepare(`update ${table} set ${changed.map((column) => `"${column}" = ?`)} where id = ?`);
      runOver(update, 1, [...changed, 'id'], rows);
    },
    release() {},
  };
}
