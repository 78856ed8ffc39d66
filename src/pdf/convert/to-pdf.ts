import type { ToolContext, ToolInput } from '../tool.js';
import { identifyFile } from './identify-file.js';
import type { Paper } from './paper-sizes.js';

/** Any supported file as a PDF. It keeps its name, so that messages speak of the file that was sent. */
export async function toPdf(
  input: ToolInput,
  context: ToolContext,
  paper?: Paper,
): Promise<{ pdf: ToolInput; warnings: string[] }> {
  const { name } = input;
  const file = await identifyFile(input);
  switch (file.kind) {
    case 'pdf':
      return { pdf: input, warnings: [] };
    case 'image': {
      const { imageToPdf } = await import('./image-to-pdf.js');
      return { pdf: { name, bytes: await imageToPdf(input, context.maxPages, paper) }, warnings: [] };
    }
    case 'office': {
      const { officeToPdf } = await import('./office-to-pdf.js');
      return { pdf: { name, bytes: await officeToPdf(input, file.filter, context.scratchDir) }, warnings: [] };
    }
    default: {
      const { textToHtml } = await import('./text-to-html.js');
      const { bytes, warnings } = await context.printHtml(textToHtml(input, file.kind, paper));
      return { pdf: { name, bytes }, warnings };
    }
  }
}
