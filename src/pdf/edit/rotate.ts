import type { ToolContext, ToolInputs, ToolResult } from '../tool.js';
import { assign } from './document/objects.js';
import { openPdf, refuseDynamicForm } from './document/open-pdf.js';
import { pageRotation } from './document/page-geometry.js';
import { editedResult } from './document/tool-result.js';
import type { RotateOptions } from './options.js';
import { selectPages } from './page-ranges.js';

export async function rotate([input]: ToolInputs, options: RotateOptions, context: ToolContext): Promise<ToolResult> {
  const document = await openPdf(input, context.maxPages);
  refuseDynamicForm(document);
  for (const page of selectPages(document, options.pages, 'options.pages')) {
    assign(page, { Rotate: (pageRotation(page) + options.degrees + 360) % 360 });
  }
  return editedResult(document, options.filename);
}
