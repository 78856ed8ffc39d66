import { type CsvError, parse } from 'csv-parse/sync';
import { CliError } from '../cli-error.js';
import { note } from '../terminal.js';
import { fold } from './template-variables.js';

export interface Row {
  /** Of the file, where the row starts. */
  line: number;
  cells: string[];
}

export interface Sheet {
  file: string;
  header: Row;
  rows: Row[];
}

export interface SheetOptions {
  delimiter?: string;
  headerLine?: number;
}

/** How many rows may stand above the header. */
const LOOK_AHEAD = 50;

export const describeCell = ({ file, header, rows }: Sheet, row: number, column: number): string =>
  `${file}, line ${rows[row]?.line}: "${rows[row]?.cells[column]}" in ${header.cells[column]}`;

const filled = ({ cells }: Row): string[] => cells.filter(Boolean);

function readRows(
  text: string,
  delimiter: string,
  most = Number.POSITIVE_INFINITY,
): { rows: Row[]; brokenAt?: number } {
  const rows: Row[] = [];
  let line = 1;
  const enough = new Error();
  try {
    // Spaces before an opening quote are dropped here, and all others below.
    parse(text, {
      delimiter,
      record_delimiter: '\n',
      ltrim: delimiter !== '\t',
      relax_column_count: true,
      relax_quotes: true,
      on_record(cells: string[], { lines }) {
        const row = { line, cells: cells.map((cell) => cell.trim().replace(/^="(.*)"$/s, '$1')) };
        line = lines + 1;
        if (filled(row).length > 0 && rows.push(row) >= most) throw enough;
        return null;
      },
    });
  } catch (error) {
    if (error !== enough && !(error as CsvError).code) throw error;
    if (error !== enough) return { rows, brokenAt: line };
  }
  return { rows };
}

/** The delimiter and the row that name most of the template's values. */
function findHeader(text: string, delimiters: string[], known: Set<string>, line?: number): [string, Row] | undefined {
  const candidates = delimiters.flatMap((delimiter) => {
    const { rows } = readRows(text, delimiter, LOOK_AHEAD + (line ?? 0));
    return rows
      .filter((row) => line === undefined || row.line === line)
      .map((row) => {
        const matches = new Set(row.cells.map(fold).filter((name) => known.has(name))).size;
        const overflows = rows.filter((later) => later.line > row.line && later.cells.length > row.cells.length).length;
        return { delimiter, row, matches, width: filled(row).length, overflows };
      });
  });
  const [best] = candidates.sort(
    (a, b) =>
      b.matches - a.matches ||
      // One name may be a title, such as "Invoice". Two are a header.
      (a.matches > 1 && a.row.line - b.row.line) ||
      b.width - a.width ||
      a.row.line - b.row.line ||
      a.overflows - b.overflows,
  );
  return best && [best.delimiter, best.row];
}

/** Reads CSV as spreadsheets save it. `names` are those that the header is expected to hold. */
export function readSheet(file: string, given: string, names: string[], options: SheetOptions): Sheet {
  const lines = given.replace(/\r\n?/g, '\n').replace(/^```\w*(?=\n)|(?<=\n)```\s*$/g, '');
  const [hint = '', hinted] = /^"?sep=(.)"?[,;\t]*(?=\n)/i.exec(lines) ?? [];
  const text = lines.slice(hint.length);
  const chosen = options.delimiter?.replace(/^(tab|\\t)$/i, '\t') ?? hinted;
  const found = findHeader(
    text,
    chosen ? [chosen] : [',', ';', '\t', '|'],
    new Set(names.map(fold)),
    options.headerLine,
  );
  if (!found) throw new CliError(`${file} has no header${options.headerLine ? ` on line ${options.headerLine}` : ''}.`);
  const [delimiter, header] = found;

  const { rows: all, brokenAt } = readRows(text, delimiter);
  if (brokenAt)
    throw new CliError(`${file}, line ${brokenAt}: a quotation mark opens and never closes. Close or remove it.`);
  const heading = filled(header).join('\n');
  const rows = all.filter((row) => row.line > header.line && filled(row).join('\n') !== heading);
  const isUnit = (cell: string): boolean => /^([-–%\p{Sc}]*|[([]\D{1,10}[)\]])$/u.test(cell);
  if (rows.length > 1 && rows[0]?.cells.every(isUnit)) note(`Line ${rows.shift()?.line} holds units, and is left out.`);
  const [first = '', ...others] = rows.length > 1 ? filled(rows.at(-1) as Row) : [];
  const isSum =
    /^(grand |sub)?(totals?|sum|summe|gesamt):?$/i.test(first) && !others.some((cell) => /\p{L}{4}/u.test(cell));
  if (isSum && others.length + 1 < filled(header).length) note(`Line ${rows.pop()?.line} is a total, and is left out.`);

  for (const { line, cells } of rows) {
    const extra = cells.slice(header.cells.length).find(Boolean);
    if (extra === undefined) continue;
    throw new CliError(
      `${file}, line ${line}: "${extra}" has no column in the header on line ${header.line}. Put quotation marks ` +
        'around a value that holds the delimiter, or give --delimiter or --header-line.',
    );
  }
  if (rows.length === 0) throw new CliError(`${file} has no row under the header on line ${header.line}.`);
  return { file, header, rows };
}
