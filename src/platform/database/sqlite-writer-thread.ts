// The thread that owns SQLite's one writing connection, so that statements, commits and checkpoints never block the
// thread that serves the API. `sqlite-writer.ts` is the other end.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import Sqlite from 'better-sqlite3';
import { runStatement, type StatementResult, statementCache } from './sqlite-statements.js';

export type Command =
  | { run: 'begin' }
  | { run: 'rollback' }
  | { run: 'truncate-log' }
  | { run: 'close' }
  | { run: 'script'; sql: string }
  | { run: 'statement'; sql: string; parameters: readonly unknown[] }
  /** Runs the statement for each `width` values in turn. */
  | { run: 'repeat'; sql: string; values: unknown[]; width: number };

export interface Failure {
  message: string;
  code: string | undefined;
}

export type Reply = { result?: StatementResult } | { failure: Failure };

const INCREMENTAL = 2;
const BUSY_TIMEOUT = 5000;

const describe = (error: unknown): Failure => ({
  message: (error as Error).message,
  code: (error as { code?: string }).code,
});

function open(path: string): Sqlite.Database {
  const sqlite = new Sqlite(path, { timeout: BUSY_TIMEOUT });
  // Events of a kilobyte or so fill these better than the default 4 KiB, in half as many writes.
  sqlite.pragma('page_size = 8192');
  // This lets the file shrink. A file that was made without it takes it on by being written anew.
  if (sqlite.pragma('auto_vacuum', { simple: true }) !== INCREMENTAL) {
    try {
      sqlite.exec('pragma auto_vacuum = incremental; vacuum');
    } catch (error) {
      // With no room for a second copy, or another process in the file, the next start tries again.
      if (!/^SQLITE_(FULL|BUSY|IOERR)/.test(String(describe(error).code))) throw error;
    }
  }
  sqlite.pragma('journal_mode = WAL');
  sqlite.pragma('synchronous = FULL');
  // On macOS a plain fsync stops at the drive's cache.
  sqlite.pragma('fullfsync = ON');
  // Fewer, larger checkpoints copy the pages that every commit touches less often.
  sqlite.pragma('wal_autocheckpoint = 2000');
  sqlite.pragma(`journal_size_limit = ${64 * 2 ** 20}`);
  // Savepoints keep their undo log here.
  sqlite.pragma('temp_store = MEMORY');
  return sqlite;
}

function serve(port: MessagePort, sqlite: Sqlite.Database): void {
  const prepare = statementCache(sqlite);

  const execute = (command: Command): StatementResult | undefined => {
    switch (command.run) {
      case 'begin':
        return void prepare('begin immediate').run();
      case 'rollback':
        return void (sqlite.inTransaction && sqlite.exec('rollback'));
      case 'truncate-log':
        // It must not wait for a reader, such as a backup.
        try {
          return void sqlite.exec('pragma busy_timeout = 0; pragma wal_checkpoint(truncate)');
        } finally {
          sqlite.pragma(`busy_timeout = ${BUSY_TIMEOUT}`);
        }
      case 'close':
        return void sqlite.close();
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

  port.on('message', (commands: Command[]) => {
    const replies = commands.map((command): Reply => {
      try {
        return { result: execute(command) };
      } catch (error) {
        return { failure: describe(error) };
      }
    });
    port.postMessage(replies);
    if (!sqlite.open) port.close();
  });
}

// The first reply says whether the file opened.
const port = parentPort as MessagePort;
try {
  serve(port, open(workerData));
  port.postMessage([{}]);
} catch (error) {
  port.postMessage([{ failure: describe(error) }]);
}
