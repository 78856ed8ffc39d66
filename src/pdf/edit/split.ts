import type { ToolContext, ToolInputs, ToolOutput, ToolResult } from '../tool.js';
import { checkPageLimit, openPdf } from './document/open-pdf.js';
import { nameStem, rewriteWarnings } from './document/tool-result.js';
import type { SplitOptions } from './options.js';
import { selectPages } from './page-ranges.js';
import { createPartWriter } from './split/create-part-writer.js';

export async function split([input]: ToolInputs, options: SplitOptions, context: ToolContext): Promise<ToolResult> {
  const document = await openPdf(input, context.maxPages);
  let total = 0;
  const parts =
    options.ranges?.map((ranges, index) => {
      const pages = selectPages(document, ranges, `options.ranges.${index}`);
      total += pages.length;
      checkPageLimit('options.ranges asks for at least', total, context.maxPages);
      return pages;
    }) ?? document.pages.map((page) => [page]);
  const writePart = createPartWriter(document);
  const stem = nameStem(options.filename ?? input.name);
  const outputs = parts.map(
    (pages, index): ToolOutput => ({
      // Padded, so that the names sort in order.
      name: `${stem}-${`${index + 1}`.padStart(`${parts.length}`.length, '0')}.pdf`,
      contentType: 'application/pdf',
      pages: pages.length,
      // Made when it is stored, so that one part at a time is in memory.
      get bytes() {
        return writePart(pages);
      },
    }),
  );
  return { outputs, warnings: rewriteWarnings(document) };
}
