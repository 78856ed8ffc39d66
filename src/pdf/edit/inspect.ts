import type { PdfFacts, ToolContext, ToolInputs, ToolResult } from '../tool.js';
import { openPdf } from './document/open-pdf.js';
import { displayedPage } from './document/page-geometry.js';

export async function inspect(
  [input]: ToolInputs,
  _options: unknown,
  context: ToolContext,
): Promise<ToolResult & { data: PdfFacts }> {
  const { pages, encrypted, signed } = await openPdf(input, context.maxPages);
  const pageSizes = pages.map(displayedPage).map(({ width, height }) => ({ width, height }));
  return { outputs: [], warnings: [], data: { pages: pages.length, encrypted, signed, pageSizes } };
}
