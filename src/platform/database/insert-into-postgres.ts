import { createHash } from 'node:crypto';
import type pg from 'pg';
import { quoted, type Row } from './connection.js';

const LONG_TEXT = 512;
const ROWS_PER_STATEMENT = 100;

/**
 * Short rows are cheapest as one JSON parameter. A long text would be escaped here and parsed twice there, so rows
 * that hold one go as plain parameters of a prepared statement, at half the cost.
 */
export async function insertRows(client: pg.PoolClient, table: string, columns: string[], rows: Row[]): Promise<void> {
  const into = `insert into ${table} (${quoted(columns)})`;
  const isLong = Object.values(rows[0] as Row).some((value) => typeof value === 'string' && value.length >= LONG_TEXT);
  const asParameters = isLong ? rows.length - (rows.length % ROWS_PER_STATEMENT) : 0;

  if (asParameters > 0) {
    const places = (row: number): string => `(${columns.map((_, column) => `$${row * columns.length + column + 1}`)})`;
    const text = `${into} values ${Array.from({ length: ROWS_PER_STATEMENT }, (_, row) => places(row))}`;
    const name = createHash('sha256').update(into).digest('base64url');
    for (let at = 0; at < asParameters; at += ROWS_PER_STATEMENT) {
      const values: unknown[] = [];
      for (const row of rows.slice(at, at + ROWS_PER_STATEMENT)) for (const column of columns) values.push(row[column]);
      await client.query({ name, text, values });
    }
  }
  if (asParameters < rows.length) {
    await client.query(`${into} select ${quoted(columns)} from json_populate_recordset(null::${table}, $1)`, [
      JSON.stringify(rows.slice(asParameters)),
    ]);
  }
}
