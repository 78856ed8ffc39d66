import { CliError } from '../cli-error.js';
import { namedColumn } from './match-columns.js';
import { describeCell, type Sheet } from './read-sheet.js';
import type { Variable } from './template-variables.js';

export interface GroupOptions {
  /** Rows with the same value in this column make one PDF. */
  groupBy?: string;
  /** The list of the template that gets those rows. */
  into?: string;
}

/** The indexes of the rows that make one PDF. */
export type Group = [number, ...number[]];

export function chooseList(variables: Variable[], { groupBy, into }: GroupOptions): string | undefined {
  if (groupBy === undefined) {
    if (into === undefined) return undefined;
    throw new CliError('--into goes with --group-by, which names the column that the rows of one PDF share.');
  }
  if (variables.some(({ path }) => path === into)) return into;
  const lists = variables.filter(({ isList }) => isList).map(({ path }) => path);
  if (into === undefined && lists.length === 1) return lists[0];
  const cause = into === undefined ? '--group-by needs --into LIST' : `--into: the template does not use ${into}`;
  throw new CliError(`${cause}. Its lists are: ${lists.join(', ') || 'none'}.`);
}

/** Cells that look the same are the same, whatever their kind of space or accent. */
const look = (value: unknown): string => JSON.stringify(value).normalize('NFC').replace(/\s+/g, ' ');

/** In the order of their first rows. The rows of a group need not follow each other. */
export function groupRows(sheet: Sheet, groupBy: string | undefined): Group[] {
  if (groupBy === undefined) return sheet.rows.map((_, row) => [row]);
  const column = namedColumn(sheet, groupBy, '--group-by');
  const groups = new Map<string, Group>();
  for (const [row, { line, cells }] of sheet.rows.entries()) {
    const key = cells[column];
    if (!key) {
      throw new CliError(
        `${sheet.file}, line ${line}: ${sheet.header.cells[column]} is empty, so the row belongs to no PDF. ` +
          'Fill it in on every row.',
      );
    }
    const name = look(key).toLowerCase();
    groups.get(name)?.push(row) ?? groups.set(name, [row]);
  }
  // "a1" beside "A1" may be a slip or another key, so it stops.
  for (const group of groups.values()) sharedRow(sheet, group, column, (row) => sheet.rows[row]?.cells[column]);
  return [...groups.values()];
}

/** The first row of a group that has a value in a column, and the first that has another. An empty cell has none. */
export function compareRows(group: Group, cellOf: (row: number) => unknown): { first: number; other?: number } {
  const filled = group.filter((row) => cellOf(row) !== '');
  const [first = group[0]] = filled;
  return { first, other: filled.find((row) => look(cellOf(row)) !== look(cellOf(first))) };
}

/** For a column of which a PDF can have one value only. */
export function sharedRow(sheet: Sheet, group: Group, column: number, cellOf: (row: number) => unknown): number {
  const { first, other } = compareRows(group, cellOf);
  if (other === undefined) return first;
  const { line, cells } = sheet.rows[first] as Sheet['rows'][0];
  throw new CliError(
    `${describeCell(sheet, other, column)} differs from "${cells[column]}" on line ${line}, and --group-by puts both ` +
      'rows in one PDF. Make them agree, or group by another column.',
  );
}
