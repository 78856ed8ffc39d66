import { forEachAsPdf } from '../convert/for-each-as-pdf.js';
import { chosenPages } from '../pdfium/chosen-pages.js';
import { withDocument } from '../pdfium/with-document.js';
import type { ToolContext, ToolInput, ToolResult } from '../tool.js';
import { extractText } from './extract-text.js';
import type { ExtractOptions } from './options.js';
import { extractTables } from './tables/extract-tables.js';

export function extract(inputs: ToolInput[], options: ExtractOptions, context: ToolContext): Promise<ToolResult> {
  return forEachAsPdf(inputs, context, undefined, (pdf, stem) =>
    withDocument(pdf, context.maxPages, async (document) => {
      const pages = chosenPages(document, options.pages);
      if (options.kind === 'text') return extractText(document, pages, stem);
      if (options.kind === 'tables') return extractTables(document, pages, stem);
      const { extractByOcr } = await import('./ocr/extract-by-ocr.js');
      return extractByOcr(pdf, document, pages, stem, context);
    }),
  );
}
