import type Sqlite from 'better-sqlite3';
import type { QueryResult } from 'kysely';
import { LRUCache } from 'lru-cache';
import type { Row } from './connection.js';

/** Rows as lists, which are quicker than objects both to read from the driver and to pass between threads. */
export type StatementResult = { columns: string[]; rows: unknown[][] } | { changes: number };

export function statementCache(sqlite: Sqlite.Database): (sql: string) => Sqlite.Statement {
  const statements = new LRUCache<string, Sqlite.Statement>({ max: 500, memoMethod: (sql) => sqlite.prepare(sql) });
  return (sql) => statements.memo(sql);
}

const columnNames = new WeakMap<Sqlite.Statement, string[]>();

export function runStatement(statement: Sqlite.Statement, parameters: readonly unknown[]): StatementResult {
  if (!statement.reader) return { changes: statement.run(parameters).changes };
  const rows = statement.raw().all(parameters) as unknown[][];
  const columns = columnNames.get(statement) ?? statement.columns().map(({ name }) => name);
  columnNames.set(statement, columns);
  return { columns, rows };
}

export function toQueryResult(result: StatementResult): QueryResult<Row> {
  if ('changes' in result) return { rows: [], numAffectedRows: BigInt(result.changes) };
  const { columns, rows } = result;
  return {
    rows: rows.map((values) => {
      const row: Row = {};
      for (let at = 0; at < columns.length; at += 1) row[columns[at] as string] = values[at];
      return row;
    }),
  };
}
