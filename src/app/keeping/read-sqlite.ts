import { existsSync } from 'node:fs';
import { StartError } from '../../platform/start-error.js';
import { databasePath } from '../data-folder.js';
import { openSqliteFile, type SqliteFile } from '../open-sqlite-file.js';

// Nothing here knows a capability's tables: they are found in the database itself, so none can be forgotten.

export function requireInstallation(dataDir: string): void {
  if (!existsSync(databasePath(dataDir))) {
    throw new StartError(`There is no SQLite installation in ${dataDir}. Set PAPERHOOK_DATA_DIR as the server has it.`);
  }
}

export async function readingSqlite<Result>(
  folder: string,
  read: (sqlite: SqliteFile) => Promise<Result> | Result,
): Promise<Result> {
  const sqlite = openSqliteFile(databasePath(folder), { readonly: true });
  try {
    return await read(sqlite);
  } finally {
    sqlite.close();
  }
}

export const factIn = (sqlite: SqliteFile, name: string): string | undefined =>
  sqlite.prepare<[string], string>('select value from installation where name = ?').pluck().get(name);

const names = (sqlite: SqliteFile, query: string, ...parameters: string[]): string[] =>
  sqlite
    .prepare<string[], string>(query)
    .pluck()
    .all(...parameters);

/** Each comes after those that it refers to. */
export function tablesIn(sqlite: SqliteFile): string[] {
  const ordered = new Set<string>();
  const add = (table: string): void => {
    const parents = 'select "table" from pragma_foreign_key_list(?) where "table" <> ?';
    for (const parent of names(sqlite, parents, table, table)) add(parent);
    ordered.add(table);
  };
  names(sqlite, "select name from sqlite_schema where type = 'table' and name not glob 'sqlite_*'").forEach(add);
  return [...ordered];
}

/** A whole value, or a whole string in JSON. */
const FILE_KEY = /(?<=^|")(?:file|marker)_[0-9a-v]{24}(?=$|")/gm;

/** The key of every stored file that a row points at. SQLite drops the repeats, on disk where there are many. */
export function fileKeysIn(sqlite: SqliteFile): Iterable<string> {
  sqlite.table('file_keys', {
    columns: ['file_key_found'],
    *rows(text: unknown) {
      for (const [key] of String(text).matchAll(FILE_KEY)) yield [key];
    },
  });
  const searches = tablesIn(sqlite).flatMap((table) => {
    const columns = names(sqlite, "select name from pragma_table_info(?) where type like 'text'", table);
    const text = `concat_ws(char(10), ${columns.map((column) => `${table}."${column}"`)})`;
    return columns.length > 0 ? `select file_key_found from ${table}, file_keys(${text})` : [];
  });
  return sqlite
    .prepare<[], string>(`${searches.join(' union ')} except select id from loose_files`)
    .pluck()
    .iterate();
}
