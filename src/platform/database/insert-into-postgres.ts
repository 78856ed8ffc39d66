import { type Execute, quoted, type Row } from './connection.js';

const LONG_TEXT = 512;
const ROWS_PER_STATEMENT = [64, 8, 1];

/**
 * Short rows are cheapest as one JSON parameter. A long text would be escaped here and parsed twice there, so rows
 * that hold one go as plain parameters, at half the cost, in statements of a few fixed lengths.
 */
export async function insertRows(
  execute: Execute,
  table: string,
  columns: string[],
  rows: Row[],
  onConflict: string,
): Promise<void> {
  const into = `insert into ${table} (${quoted(columns)})`;
  if (!Object.values(rows[0] as Row).some((value) => typeof value === 'string' && value.length >= LONG_TEXT)) {
    const source = `select ${quoted(columns)} from json_populate_recordset(null::${table}, $1)`;
    await execute(`${into} ${source} ${onConflict}`, [JSON.stringify(rows)], true);
    return;
  }
  const places = (row: number): string => `(${columns.map((_, column) => `$${row * columns.length + column + 1}`)})`;
  const statements: Promise<unknown>[] = [];
  let at = 0;
  for (const count of ROWS_PER_STATEMENT) {
    let text: string | undefined;
    for (; at + count <= rows.length; at += count) {
      text ??= `${into} values ${Array.from({ length: count }, (_, row) => places(row))} ${onConflict}`;
      const values: unknown[] = [];
      for (const row of rows.slice(at, at + count)) for (const column of columns) values.push(row[column]);
      statements.push(execute(text, values, true));
    }
  }
  await Promise.all(statements);
}
