import { drawPage } from '../../pdfium/draw-page.js';
import { encodeBitmap, type ImageFormat } from '../../pdfium/render-page-image.js';
import { chosenPages, type OpenDocument, withDocument } from '../../pdfium/with-document.js';
import { withPage } from '../../pdfium/with-page.js';
import type { ToolContext, ToolInput, ToolInputs, ToolResult } from '../../tool.js';
import type { ConvertOptions } from './descriptor.js';
import { failOrWarn } from './fail-or-warn.js';
import { forEachAsPdf } from './to-pdf.js';

async function joinAsPdf(inputs: ToolInput[], options: ConvertOptions, context: ToolContext): Promise<ToolResult> {
  const parts: ToolInput[] = [];
  const { pages, strict } = options;
  let filename = options.filename?.replaceAll('{file}', () => inputs[0]?.name ?? '');
  const { warnings } = await forEachAsPdf(inputs, context, options, async (pdf, stem) => {
    filename ??= `${stem}.pdf`;
    if (pages === undefined) {
      parts.push(pdf);
      return { outputs: [], warnings: [] };
    }
    const { split } = await import('../split/split.js');
    const taken = await split([pdf], { pages, strict, join: true, attachments: true }, context);
    parts.push(...taken.outputs.map(({ bytes, password }) => ({ ...pdf, bytes, password })));
    return { outputs: [], warnings: taken.warnings };
  });
  const { merge } = await import('../merge/merge.js');
  const merged = await merge(parts as ToolInputs, { filename }, context);
  // Taking pages and joining them each warn of the same password.
  return { outputs: merged.outputs, warnings: [...new Set([...warnings, ...merged.warnings])] };
}

export async function convert(inputs: ToolInput[], options: ConvertOptions, context: ToolContext): Promise<ToolResult> {
  const { to } = options;
  if (to === 'pdf') return joinAsPdf(inputs, options, context);
  return forEachAsPdf(inputs, context, { ...options, keep_office_password: false }, (pdf, stem) =>
    withDocument(pdf, context.maxPages, (document) => pdfToImages(document, stem, to, options)),
  );
}

async function pdfToImages(
  document: OpenDocument,
  stem: string,
  format: ImageFormat,
  { dpi = 150, quality, pages, strict = true }: ConvertOptions,
): Promise<ToolResult> {
  const result: ToolResult = { outputs: [], warnings: [] };
  for (const number of chosenPages(document, pages)) {
    const bitmap = withPage(document, number, (page) => drawPage(page, { dpi }));
    if (bitmap.reduced) {
      const flaw = `Page ${number} of "${document.name}" is too large for ${dpi} dpi, and fits at ${bitmap.dpi}. Choose a lower "dpi"`;
      result.warnings.push(failOrWarn(strict, 'image_too_large', flaw));
    }
    const padded = `${number}`.padStart(`${document.pageCount}`.length, '0');
    result.outputs.push({
      name: `${stem}-${padded}.${format === 'png' ? 'png' : 'jpg'}`,
      bytes: await encodeBitmap(bitmap, format, quality),
      contentType: `image/${format}`,
      pages: null,
    });
  }
  return result;
}
