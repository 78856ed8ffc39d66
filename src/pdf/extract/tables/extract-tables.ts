import { flattenPage } from '../../pdfium/flatten-page.js';
import { readShapes } from '../../pdfium/read-shapes.js';
import { readWords } from '../../pdfium/read-words.js';
import type { OpenDocument } from '../../pdfium/with-document.js';
import { withPage } from '../../pdfium/with-page.js';
import type { ToolResult } from '../../tool.js';
import { checkPagesWithoutText } from '../check-pages-without-text.js';
import { findTables } from './find-tables.js';
import { toCsv } from './to-csv.js';

export async function extractTables(
  document: OpenDocument,
  pages: number[],
  stem: string,
  strict: boolean,
): Promise<ToolResult> {
  const empty: number[] = [];
  const tables = pages.flatMap((number) => {
    flattenPage(document, number);
    return withPage(document, number, (page) => {
      const { words, frame } = readWords(page);
      if (words.length === 0) empty.push(number);
      return findTables(words, readShapes(page, frame)).map(({ rows }) => ({ page: number, rows }));
    });
  });
  const json = Buffer.from(`${JSON.stringify({ tables })}\n`);
  const sheets = tables.map(({ rows }, index) => ({
    name: `${stem}-table-${`${index + 1}`.padStart(`${tables.length}`.length, '0')}.csv`,
    bytes: Buffer.from(toCsv(rows)),
    contentType: 'text/csv; charset=utf-8',
    pages: null,
  }));
  return {
    outputs: [{ name: `${stem}.json`, bytes: json, contentType: 'application/json', pages: null }, ...sheets],
    warnings: await checkPagesWithoutText(document, { pages: empty, among: pages.length }, strict),
  };
}
