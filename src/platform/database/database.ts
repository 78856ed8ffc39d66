import type { Expression, Insertable, Kysely, RawBuilder, SqlBool, Updateable } from 'kysely';
import type { LockName } from './locks.js';
import type { Signals } from './signals.js';

/**
 * Each capability adds its own tables to this interface, in its `tables.ts`. Columns use only what both databases
 * share: text, times as `bigint` milliseconds, booleans as 0 or 1, and JSON as text.
 */
export interface Tables {
  installation: { name: string; value: string };
}

export type Dialect = 'sqlite' | 'postgres';

/** Either the database, which shows only what is committed, or a transaction. */
export interface Reader {
  dialect: Dialect;
  db: Kysely<Tables>;
  /**
   * For a statement on a hot path, whose text does not vary. It is planned once, and sent before this returns. So
   * several calls of `query`, `insertMany` and `updateMany` in one `Promise.all` run in order, in one round trip.
   */
  query<Row>(statement: RawBuilder<Row>): Promise<Row[]>;
  /** `IN` with one parameter, so that the statement is the same for a list of any length, or an empty one. */
  oneOf(column: string | Expression<unknown>, values: readonly (string | number)[]): Expression<SqlBool>;
}

export interface Transaction extends Reader {
  /** Every row must have the same keys. `onConflict` is an SQL clause, from `on conflict` on. */
  insertMany<Table extends keyof Tables>(
    table: Table,
    rows: Insertable<Tables[Table]>[],
    onConflict?: string,
  ): Promise<void>;
  /** Sets the given columns of each row, found by its `id`. Every row must have the same keys. */
  updateMany<Table extends keyof Tables>(
    table: Table,
    rows: (Updateable<Tables[Table]> & { id: string })[],
  ): Promise<void>;
  /** Several statements with no parameters, for migrations. */
  script(statements: string): Promise<void>;
  /** Takes a further lock until the commit, such as that of an account which was not known at the start. */
  lock<Name extends string>(name: LockName<Name>): Promise<void>;
  /** Tells every node, once this has committed. */
  signal(topic: string, key: string): void;
  afterCommit(callback: () => void): void;
}

export interface Database extends Reader {
  /**
   * Runs `work` atomically and resolves once it is on disk. Writes under one `lock`, on any node, run one after
   * another: name the account's id there, and its writes cannot race. Waiting writes share a commit.
   *
   * `work` may be run again after a deadlock or a busy lock. It holds others up, so it must await nothing but its own
   * queries, and each that it awaits is a round trip.
   */
  write<Result, Name extends string>(lock: LockName<Name>, work: (tx: Transaction) => Promise<Result>): Promise<Result>;
  /**
   * For a read of thousands of rows, which should take some tens of milliseconds. It never runs on the thread that
   * serves the API, and accounts are served round-robin.
   */
  scan<Row>(accountId: string, statement: RawBuilder<Row>): Promise<Row[]>;
  signals: Signals;
  /** Gives the space of deleted rows back to the disk, where the database does not see to that itself. */
  shrink(stopping: AbortSignal): Promise<void>;
  /**
   * Removes the last traces of deleted rows from the database's files, on SQLite only. Returns false if the signal or a
   * long reader, such as a backup, kept it from finishing.
   */
  scrub(signal: AbortSignal): Promise<boolean>;
  close(): Promise<void>;
}
