import { WorkError } from '../../platform/work-error.js';
import { withDocument } from '../pdfium/with-document.js';
import type { ToolContext, ToolInput, ToolInputs, ToolResult } from '../tool.js';
import { forEachAsPdf } from './for-each-as-pdf.js';
import type { ConvertOptions } from './options.js';
import { pdfToImages } from './pdf-to-images.js';

const optionsWithoutEffect = {
  pdf: ['dpi', 'quality', 'pages'],
  png: ['quality', 'filename'],
  jpeg: ['filename'],
} as const;

async function joinAsPdf(inputs: ToolInput[], options: ConvertOptions, context: ToolContext): Promise<ToolResult> {
  const parts: ToolInput[] = [];
  let filename = options.filename;
  const { warnings } = await forEachAsPdf(inputs, context, options.format, async (pdf, stem) => {
    parts.push(pdf);
    filename ??= `${stem}.pdf`;
    return { outputs: [], warnings: [] };
  });
  const { merge } = await import('../edit/merge.js');
  const merged = await merge(parts as ToolInputs, { filename }, context);
  return { outputs: merged.outputs, warnings: [...warnings, ...merged.warnings] };
}

export async function convert(inputs: ToolInput[], options: ConvertOptions, context: ToolContext): Promise<ToolResult> {
  const { to } = options;
  const idle = optionsWithoutEffect[to].find((option) => options[option] !== undefined);
  if (idle)
    throw new WorkError('invalid_options', `options.${idle} does not apply when converting to ${to}. Leave it out.`);
  if (to === 'pdf') return joinAsPdf(inputs, options, context);
  return forEachAsPdf(inputs, context, options.format, (pdf, stem) =>
    withDocument(pdf, context.maxPages, (document) => pdfToImages(document, stem, to, options)),
  );
}
