import { closeSync, existsSync, openSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { SqliteDialect, type SqliteDialectConfig, sql } from 'kysely';
import { batchByKey } from '../batch-by-key.js';
import { type Execute, queryBuilder, quoted, type Row, type WriteConnection } from './connection.js';
import type { Database, Reader } from './database.js';
import { commitGroup } from './group-commit.js';
import { LOCKS } from './locks.js';
import { queueScans } from './scan-queue.js';
import { Signals } from './signals.js';
import { createSqliteScanner } from './sqlite-scanner.js';
import { runStatement, type StatementResult, statementCache, toQueryResult } from './sqlite-statements.js';
import { type SqliteWriter, startSqliteWriter } from './sqlite-writer.js';
import { WriteQueue } from './write-queue.js';

const ROWS_PER_INSERT = 16;
/** Pages given back to the disk in one write. */
const PAGES_PER_SHRINK = 500;
/** Steps in a row that readers may keep a scrub from taking. */
const SCRUB_TRIES = 10;

export async function openSqlite(path: string): Promise<Database> {
  // SQLite gives its side files the mode of this one. An existing file is left alone: closing it would drop our locks.
  if (!existsSync(path)) closeSync(openSync(path, 'a', 0o600));
  const writer = await startSqliteWriter(path);
  // Readers have their own connection, or they would see a group's writes before its commit.
  const reader = new Sqlite(path, { readonly: true });
  const prepare = statementCache(reader);
  const scanner = createSqliteScanner(path);
  const scanning = readerOn(async (text, parameters) => toQueryResult(await scanner.run(text, parameters)));

  const signals = new Signals();
  const connection = writeConnection(writer);
  const queue = new WriteQueue((first, more) => commitGroup(async () => connection, signals, '', [first], more));
  const write: Database['write'] = (lock, work) =>
    new Promise((resolve, reject) => queue.add(lock, { work, resolve, reject }));
  const pragma = (name: string): number => reader.pragma(name, { simple: true }) as number;

  const scrub = async (signal: AbortSignal): Promise<boolean> => {
    try {
      for (let tries = 0; tries < SCRUB_TRIES && !signal.aborted; ) {
        // An empty write, so that every waiting account gets a write between two steps.
        await write(LOCKS.sweep, async () => {});
        const progress = toQueryResult((await writer.send({ run: 'scrub' })) as StatementResult).rows[0]?.progress;
        if (progress === 'done') return true;
        tries = progress === 'busy' ? tries + 1 : 0;
      }
      return false;
    } finally {
      await writer.send({ run: 'end-scrub' });
    }
  };
  // Callers that arrive during a scrub share the next one.
  const scrubs = batchByKey<{ signal: AbortSignal; resolve(done: Promise<boolean>): void }>(
    async (_key, waiting) => {
      const done = scrub(AbortSignal.any(waiting.map(({ signal }) => signal)));
      for (const { resolve } of waiting) resolve(done);
      await done.catch(() => {});
    },
    (waiting) => waiting.length,
  );

  return {
    scrub: (signal) => new Promise((resolve) => scrubs.add('', { signal, resolve })),
    ...readerOn(async (text, parameters) => toQueryResult(runStatement(prepare(text), parameters))),
    scan: queueScans(scanning.query),
    signals,
    write,
    async shrink(stopping) {
      // A tenth of the file may stay free, since new rows will soon fill that.
      let spare = pragma('freelist_count') - pragma('page_count') / 10;
      for (; spare > 0 && !stopping.aborted; spare -= PAGES_PER_SHRINK) {
        await write(LOCKS.sweep, (tx) => tx.script(`pragma incremental_vacuum(${PAGES_PER_SHRINK})`));
      }
      // Sent the moment a group has ended, and so before the next one begins.
      await write(LOCKS.sweep, async () => {});
      await writer.send({ run: 'truncate-log' });
    },
    async close() {
      await queue.drained();
      await scanner.close();
      reader.close();
      await writer.close();
    },
  };
}

function readerOn(execute: Execute): Reader {
  return {
    dialect: 'sqlite',
    ...queryBuilder(new SqliteDialect({} as SqliteDialectConfig), execute),
    oneOf: (column, values) =>
      sql`${typeof column === 'string' ? sql.ref(column) : column} in (select value from json_each(${JSON.stringify(values)}))`,
  };
}

function writeConnection({ send }: SqliteWriter): WriteConnection {
  const script = async (sql: string): Promise<void> => void (await send({ run: 'script', sql }));
  const repeat = (sql: string, rowsPerRun: number, columns: string[], rows: Row[]): Promise<unknown> | undefined => {
    if (rows.length === 0) return undefined;
    const values: unknown[] = [];
    for (const row of rows) for (const column of columns) values.push(row[column]);
    return send({ run: 'repeat', sql, values, width: rowsPerRun * columns.length });
  };
  return {
    ...readerOn(async (sql, parameters) =>
      toQueryResult((await send({ run: 'statement', sql, parameters })) as StatementResult),
    ),
    // Nothing waits for this: it shares its trip with the first statement, which fails if this did.
    begin: async () => void send({ run: 'begin' }).catch(() => {}),
    commit: () => script('commit'),
    rollback: async () => void (await send({ run: 'rollback' }).catch(() => {})),
    script,
    lock: async () => {},
    async insertMany(table, columns, rows, onConflict) {
      const insert = (rowsPerRun: number, some: Row[]): Promise<unknown> | undefined => {
        const places = Array(rowsPerRun).fill(`(${columns.map(() => '?')})`);
        // With OR FAIL a statement keeps no undo log of its own. Its whole write is rolled back anyway.
        const text = `insert or fail into ${table} (${quoted(columns)}) values ${places} ${onConflict}`;
        return repeat(text, rowsPerRun, columns, some);
      };
      const inWholeRuns = rows.length - (rows.length % ROWS_PER_INSERT);
      await Promise.all([insert(ROWS_PER_INSERT, rows.slice(0, inWholeRuns)), insert(1, rows.slice(inWholeRuns))]);
    },
    async updateMany(table, columns, rows) {
      const changed = columns.filter((column) => column !== 'id');
      const text = `update ${table} set ${changed.map((column) => `"${column}" = ?`)} where id = ?`;
      await repeat(text, 1, [...changed, 'id'], rows);
    },
    release() {},
  };
}
