import { PdfStream } from '@libpdf/core';
import type { ToolContext, ToolInputs, ToolResult } from '../tool.js';
import { createDeduplicator } from './compress/create-deduplicator.js';
import { deflateStream } from './compress/deflate-stream.js';
import { measureImages } from './compress/measure-images.js';
import { decodeStream } from './document/decode-stream.js';
import { assign, latin1, type PdfDocument, streamAt } from './document/objects.js';
import { openPdf } from './document/open-pdf.js';
import { editedResult, pdfOutput } from './document/tool-result.js';
import { writePdf } from './document/write-pdf.js';
import type { CompressOptions } from './options.js';

const imageTargets = { balanced: { dpi: 150, quality: 75 }, small: { dpi: 100, quality: 55 } };

/** The first edition of the archive standard forbids object streams. */
function isPdfA1({ catalog }: PdfDocument): boolean {
  const metadata = streamAt(catalog, 'Metadata');
  return /pdfaid:part\s*(=\s*["']|>\s*)1/.test(latin1((metadata && decodeStream(metadata)) ?? new Uint8Array()));
}

export async function compress(
  [input]: ToolInputs,
  { level, filename }: CompressOptions,
  context: ToolContext,
): Promise<ToolResult> {
  const document = await openPdf(input, context.maxPages);
  const images = level === 'lossless' ? undefined : measureImages(document);
  if (level !== 'lossless' && images?.size) {
    const { shrinkImage } = await import('./compress/shrink-image.js');
    for (const [image, shownSize] of images) await shrinkImage(image, shownSize, imageTargets[level]);
  }
  for (const object of document.dicts) {
    // An editor's private copy of the artwork, and stored thumbnails: no viewer needs either.
    if (level === 'small') assign(object, { PieceInfo: undefined, Thumb: undefined });
    if (object instanceof PdfStream) deflateStream(object);
  }
  if (document.version < 1.5 && !isPdfA1(document)) document.version = 1.5;
  const bytes = writePdf(document, { substitute: createDeduplicator(document) });
  if (bytes.length < input.bytes.length) return editedResult(document, filename, bytes);
  return {
    outputs: [pdfOutput(filename ?? input.name, input.bytes, document)],
    warnings: [`"${input.name}" could not be made smaller at the level "${level}", so it is unchanged.`],
  };
}
