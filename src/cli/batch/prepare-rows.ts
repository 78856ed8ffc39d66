import { CliError } from '../cli-error.js';
import { safeFileName, uniqueNames } from '../files/file-names.js';
import { readSheet, type Sheet, type SheetOptions } from './read-sheet.js';
import { readValues, type Value, type ValueOptions } from './read-values.js';
import { fold, templateVariables } from './template-variables.js';

export interface RowOptions extends SheetOptions, ValueOptions {
  /** A column, or a pattern such as `invoice-{number}`. */
  name?: string;
  /** Values that every row gets. */
  set?: Record<string, string>;
}

type Data = { [name: string]: Value | Data };

export interface PreparedRow {
  line: number;
  filename: string;
  data: Data;
}

function put(data: Data, path: string, value: Value): void {
  const names = path.split('.');
  const last = names.pop() as string;
  let holder = data;
  for (const name of names) {
    // A template may test `customer` and print `customer.name`: the column that is more exact wins.
    if (typeof holder[name] !== 'object') holder[name] = Object.create(null);
    holder = holder[name] as Data;
  }
  holder[last] ??= value;
}

const listColumns = ({ header }: Sheet): string =>
  `The header on line ${header.line} has: ${header.cells.filter(Boolean).join(', ')}.`;

function findColumn({ file, header }: Sheet, name: string): number | undefined {
  const alike = header.cells.flatMap((cell, column) => (cell && fold(cell) === fold(name) ? column : []));
  const exact = alike.filter((column) => header.cells[column] === name);
  const [first, second] = exact.length > 0 ? exact : alike;
  if (first === undefined || second === undefined) return first;
  throw new CliError(
    `${file}, line ${header.line}: columns ${first + 1} and ${second + 1} are both "${name}". Rename one.`,
  );
}

function fileNames(sheet: Sheet, pattern: string): string[] {
  const parts = (pattern.includes('{') ? pattern : `{${pattern}}`).split(/\{+([^{}]*)\}+/).map((part, at) => {
    if (at % 2 === 0) return () => part;
    const column = part === '#' ? undefined : findColumn(sheet, part);
    if (column !== undefined) return (row: number) => sheet.rows[row]?.cells[column] ?? '';
    if (part === '#') return (row: number) => String(row + 1).padStart(String(sheet.rows.length).length, '0');
    throw new CliError(`--name: there is no column "${part}". ${listColumns(sheet)}`);
  });
  const unique = uniqueNames();
  return sheet.rows.map(({ line }, row) => {
    const stem = parts
      .map((part) => part(row))
      .join('')
      .replace(/\.pdf$/i, '');
    return unique(safeFileName(`${/[\p{L}\p{N}]/u.test(stem) ? stem : `line-${line}`}.pdf`));
  });
}

/** Turns CSV text into the data and the file name of each PDF, or stops at the first thing that it would have to guess. */
export function prepareRows(file: string, text: string, template: string, options: RowOptions): PreparedRow[] {
  const constants = Object.entries(options.set ?? {});
  const variables = templateVariables(template).filter(({ path }) => !constants.some(([name]) => name === path));
  const expected = [...variables.map(({ path }) => path), ...(options.name?.split(/[{}]/) ?? [])].filter(fold);
  const sheet = readSheet(file, text, expected, options);
  const placed = variables.map((variable) => ({ ...variable, column: findColumn(sheet, variable.path) }));
  const missing = placed.filter(({ required, column }) => required && column === undefined).map(({ path }) => path);
  if (missing.length > 0) {
    throw new CliError(
      `${file} has no column for ${missing.join(', ')}, which the template prints. ${listColumns(sheet)} ` +
        `Rename a column, or give --set ${missing[0]}=VALUE, --header-line or --delimiter.`,
    );
  }

  const columns = sheet.header.cells.map((heading, column) => {
    const uses = placed.filter((variable) => variable.column === column);
    // Sent all the same, since a template can reach a value in ways that its text does not show.
    const spare = heading
      .toLowerCase()
      .replace(/[^\p{L}\p{M}\p{N}]+/gu, '_')
      .replace(/^_|_$/g, '');
    const paths = uses.length > 0 ? uses.map(({ path }) => path) : [spare];
    const isTaken = uses.length === 0 && placed.some(({ path }) => path.split('.')[0] === spare);
    return {
      paths: isTaken ? [] : paths.filter(Boolean),
      kind: uses.find(({ kind }) => kind !== 'text')?.kind ?? 'text',
    };
  });
  const values = readValues(
    sheet,
    columns.map(({ kind }) => kind),
    options,
  );
  const names = fileNames(sheet, options.name ?? '{#}');
  return sheet.rows.map(({ line, cells }, row) => {
    const data: Data = Object.create(null);
    for (const [path, value] of constants) put(data, path, value);
    for (const [column, { paths }] of columns.entries()) {
      for (const path of paths) put(data, path, values.get(column)?.[row] ?? cells[column] ?? '');
    }
    return { line, filename: names[row] as string, data };
  });
}
