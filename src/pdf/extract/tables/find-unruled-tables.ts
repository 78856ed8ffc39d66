import type { Word } from '../../pdfium/read-words.js';
import { centreOf, enclose, median, middleOf, overlapAcross, runsOf } from '../geometry.js';
import { type Line, textOf } from '../group-lines.js';
import { type ColumnTest, drawnApart, proseOnBothSides, proseOnOneSide, splitColumns } from '../split-columns.js';
import { findColumnBreaks, slotOf } from './find-column-breaks.js';
import type { Rule } from './find-grids.js';
import { type Cells, carriesOn, isFigure, type Table, toRows } from './table.js';

const areColumns: ColumnTest = (left, right) =>
  proseOnBothSides(left, right) || (proseOnOneSide(left, right) && drawnApart(left, right));

/** What starts an item of a list, a footnote or a numbered heading. */
const marker = /^(?:[^\p{L}\d]{1,3}|[([]?(?:\d{1,2}(?:\.\d+)*|\p{L}|[ivx]+)[.)\]]?)$/iu;

function isRow({ phrases }: Line): boolean {
  const [first = '', second = ''] = phrases.map((phrase) => textOf(phrase.words));
  return phrases.length > 2 || (phrases.length === 2 && (!marker.test(first) || isFigure(second)));
}

/** Whether a line keeps to the gaps of a row near it. */
function fits(line: Line, row: Line): boolean {
  const crossed = line.phrases.map((phrase) => row.phrases.filter((other) => overlapAcross(phrase, other) > 0).length);
  return isRow(line)
    ? crossed.filter(Boolean).length >= 2 || line.phrases.length > 2
    : crossed.every((count) => count < 2);
}

/** Runs of lines that have gaps in the same places, with the wrapped lines and subheadings among them. */
function findBlocks(lines: Line[]): Line[][] {
  return runsOf(lines, (line, previous, run) => {
    const recent = run.slice(-4).filter(isRow);
    const gap = (line.top - previous.bottom) / line.size;
    return gap < 2.5 && recent.some((row) => fits(line, row));
  }).map((run) => {
    const end = run.findLastIndex(isRow) + 1;
    const [last, next] = [run[end - 1], run[end]];
    const wraps = last && next && next.top - last.bottom < 0.5 * next.size && /^\p{Ll}/u.test(textOf(next.words));
    return run.slice(0, wraps ? end + 1 : end);
  });
}

function ruledBetween(above: Line, below: Line, rules: Rule[]): boolean {
  return rules.some(
    ({ at, from, to }) => at > middleOf(above) && at < middleOf(below) && from < below.right && to > below.left,
  );
}

function toCells(lines: Line[], breaks: number[], rules: Rule[]): Cells {
  const split = lines.map((line, index) => {
    const cells: Word[][] = [...breaks, 0].map(() => []);
    for (const { words } of line.phrases) {
      // Figures in narrow columns come as close as the words of a phrase.
      const figures = words.every((word) => isFigure(word.text));
      for (const word of words) cells[slotOf(breaks, centreOf(figures ? word : (words[0] ?? word)))]?.push(word);
    }
    return { line, cells, gap: line.top - (lines[index - 1]?.bottom ?? -Infinity) };
  });
  const filled = (cells: Word[][]): Word[][] => cells.filter((cell) => cell.length > 0);
  const hasFigures = (cells: Word[][]): boolean => cells.slice(1).some((cell) => isFigure(textOf(cell)));
  const usualGap = median(
    split.filter(({ cells }) => cells[0]?.length && filled(cells).length > 1).map(({ gap }) => gap),
  );
  return runsOf(split, ({ line, cells, gap }, previous, run) => {
    if (ruledBetween(previous.line, line, rules)) return false;
    const collides = (cell: Word[], column: number): boolean =>
      isFigure(textOf(cell)) && run.some((row) => isFigure(textOf(row.cells[column] ?? [])));
    if (cells.some(collides)) return false;
    if (gap < Math.min(usualGap - 0.25 * line.size, 0.6 * line.size)) return true;
    if (gap > 0.6 * line.size) return false;
    const partial = filled(cells).length < filled(run[0]?.cells ?? []).length;
    return (partial && carriesOn(cells, previous.cells)) || (!cells[0]?.length && !hasFigures(cells));
  }).map((run) => [...breaks, 0].map((_, column) => run.flatMap(({ cells }) => cells[column] ?? [])));
}

/** Fractions and matrices line up too, but hold operators and single letters where a table has words and figures. */
function isFormula(rows: string[][]): boolean {
  const cells = rows.flat().filter(Boolean);
  const share = (pattern: RegExp): number => cells.filter((cell) => pattern.test(cell)).length / cells.length;
  return share(/(?![+−±×<>≤≥~|])[\p{Sm}\p{Co}]/u) > 0.2 || share(/\p{L}{3}|\p{Lo}|^\P{L}*\d\P{L}*$/u) < 0.25;
}

/** Tables that white space alone holds together, with or without level lines. */
export function findUnruledTables(words: Word[], levelRules: Rule[]): Table[] {
  const upright = words.filter((word) => !word.turns);
  return splitColumns(upright, areColumns)
    .flatMap(findBlocks)
    .flatMap((lines) => {
      const breaks = findColumnBreaks(lines);
      const rows = toRows(toCells(lines, breaks, levelRules));
      const full = rows.filter((row) => row.filter(Boolean).length > 1);
      const crossing = lines.filter(({ phrases }) =>
        phrases.some(({ left, right }) => breaks.some((at) => left < at && at < right)),
      );
      // Two columns of words are as often a list or a form; figures make them a table.
      const telling = breaks.length > 1 || full.filter((row) => isFigure(row[1] ?? '')).length * 2 > full.length;
      const [head, next] = lines;
      const underlinedHead = breaks.length > 1 && head && next && ruledBetween(head, next, levelRules);
      const isTable =
        full.length >= (underlinedHead ? 2 : 3) &&
        full.length * 2 > rows.length &&
        crossing.length * 3 <= lines.length &&
        telling &&
        !isFormula(rows);
      return isTable ? [{ ...enclose(lines), rows }] : [];
    });
}
