// The thread that owns SQLite's one writing connection, so that statements, commits and checkpoints never block the
// thread that serves the API. `sqlite-writer.ts` is the other end.
import { closeSync, openSync } from 'node:fs';
import { type MessagePort, parentPort } from 'node:worker_threads';
import Sqlite from 'better-sqlite3';
import { Scrub, type ScrubProgress } from './scrub-pages.js';
import { runStatement, type StatementResult, statementCache } from './sqlite-statements.js';

export type Command =
  /** The first command, and the only one that may follow `close`. */
  | { run: 'open'; path: string }
  | { run: 'begin' }
  | { run: 'rollback' }
  | { run: 'truncate-log' }
  /** The next step of a scrub, whose one row is its `ScrubProgress`. */
  | { run: 'scrub' }
  | { run: 'end-scrub' }
  | { run: 'close' }
  | { run: 'script'; sql: string }
  | { run: 'statement'; sql: string; parameters: readonly unknown[] }
  /** Runs the statement once for every `width` values. */
  | { run: 'repeat'; sql: string; values: unknown[]; width: number };

export interface Failure {
  message: string;
  code: string | undefined;
}

export type Reply = { result?: StatementResult } | { failure: Failure };

const INCREMENTAL = 2;
const BUSY_TIMEOUT = 5000;
/** Fewer, larger checkpoints copy the pages that every commit touches less often. */
const CHECKPOINT_PAGES = 2000;
/** Long enough for an ordinary read to end, in milliseconds. */
const SCRUB_TIMEOUT = 20;

const describe = (error: unknown): Failure => ({
  message: (error as Error).message,
  code: (error as { code?: string }).code,
});

function open(path: string): Sqlite.Database {
  const sqlite = new Sqlite(path, { timeout: BUSY_TIMEOUT });
  // Events of a kilobyte or so fill these better than the default 4 KiB, in half as many writes.
  sqlite.pragma('page_size = 8192');
  // What is deleted is overwritten, so that an erasure leaves nothing in free pages.
  sqlite.pragma('secure_delete = ON');
  // This lets the file shrink. A file that was created without it must be rewritten once to get it.
  if (sqlite.pragma('auto_vacuum', { simple: true }) !== INCREMENTAL) {
    try {
      sqlite.exec('pragma auto_vacuum = incremental; vacuum');
    } catch (error) {
      // With no space for a second copy, or another process in the file, the next start tries again.
      if (!/^SQLITE_(FULL|BUSY|IOERR)/.test(String(describe(error).code))) throw error;
    }
  }
  sqlite.pragma('journal_mode = WAL');
  sqlite.pragma('synchronous = FULL');
  // On macOS a plain fsync stops at the drive's cache.
  sqlite.pragma('fullfsync = ON');
  sqlite.pragma(`wal_autocheckpoint = ${CHECKPOINT_PAGES}`);
  sqlite.pragma(`journal_size_limit = ${64 * 2 ** 20}`);
  // Savepoints keep their undo log here.
  sqlite.pragma('temp_store = MEMORY');
  return sqlite;
}

type Execute = (command: Exclude<Command, { run: 'open' }>) => StatementResult | undefined;

function executorOn(sqlite: Sqlite.Database): Execute {
  const prepare = statementCache(sqlite);

  let file: number | undefined;
  let scrub: Scrub | undefined;

  /** It must not wait long for a reader, such as a backup. */
  const emptyLog = (timeout: number): boolean => {
    sqlite.pragma(`busy_timeout = ${timeout}`);
    try {
      return sqlite.pragma('wal_checkpoint(truncate)', { simple: true }) === 0;
    } finally {
      sqlite.pragma(`busy_timeout = ${BUSY_TIMEOUT}`);
    }
  };
  const scrubMore = (): ScrubProgress => {
    if (sqlite.inTransaction) return 'busy';
    file ??= openSync(sqlite.name, 'r+');
    scrub ??= new Scrub(sqlite, file);
    sqlite.pragma('wal_autocheckpoint = 0');
    return scrub.step(() => emptyLog(SCRUB_TIMEOUT));
  };

  return (command) => {
    switch (command.run) {
      case 'begin':
        return void prepare('begin immediate').run();
      case 'rollback':
        return void (sqlite.inTransaction && sqlite.exec('rollback'));
      case 'truncate-log':
        return void (scrub || emptyLog(0));
      case 'scrub':
        return { columns: ['progress'], values: [scrubMore()] };
      case 'end-scrub':
        scrub = undefined;
        return void sqlite.pragma(`wal_autocheckpoint = ${CHECKPOINT_PAGES}`);
      case 'close':
        sqlite.close();
        return void (file === undefined || closeSync(file));
    }
    // Commands are sent without waiting for those before. If one of those ended the transaction, as a full disk does,
    // the rest must not each commit alone.
    if (!sqlite.inTransaction) throw new Sqlite.SqliteError('The transaction has ended', 'SQLITE_BUSY');
    if (command.run === 'script') return void sqlite.exec(command.sql);
    const statement = prepare(command.sql);
    if (command.run === 'statement') return runStatement(statement, command.parameters);
    const { values, width } = command;
    for (let at = 0; at < values.length; at += width) statement.run(...values.slice(at, at + width));
    return undefined;
  };
}

let execute: Execute;

function replyTo(command: Command): Reply {
  try {
    if (command.run !== 'open') return { result: execute(command) };
    execute = executorOn(open(command.path));
    return {};
  } catch (error) {
    return { failure: describe(error) };
  }
}

const port = parentPort as MessagePort;
port.on('message', (commands: Command[]) => port.postMessage(commands.map(replyTo)));
