import type { Expression, Insertable, Kysely, SqlBool, Updateable } from 'kysely';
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
  /** `IN` with one parameter, so that the statement is the same for a list of any length, or an empty one. */
  oneOf(column: string | Expression<unknown>, values: readonly (string | number)[]): Expression<SqlBool>;
}

export interface Transaction extends Reader {
  /** Every row must have the same keys. */
  insertMany<Table extends keyof Tables>(table: Table, rows: Insertable<Tables[Table]>[]): Promise<void>;
  /** Sets the given columns of each row, found by its `id`. Every row must have the same keys. */
  updateMany<Table extends keyof Tables>(
    table: Table,
    rows: (Updateable<Tables[Table]> & { id: string })[],
  ): Promise<void>;
  /** Several statements with no parameters, for migrations. */
  script(statements: string): Promise<void>;
  /** Takes a further lock until the commit, such as that of an account which was not known at the start. */
  lock(name: string): Promise<void>;
  /** Tells every node, once this has committed. */
  signal(topic: string, key: string): void;
  afterCommit(callback: () => void): void;
}

export interface Database extends Reader {
  /**
   * Runs `work` atomically and resolves once it is on disk. Writes under one `lock`, on any node, run one after
   * another: name the account's id there, and its writes cannot race. Waiting writes share a commit.
   *
   * `work` may be run again after a deadlock, and holds others up: it must await nothing but its own queries.
   */
  write<Result>(lock: string, work: (tx: Transaction) => Promise<Result>): Promise<Result>;
  signals: Signals;
  close(): Promise<void>;
}
