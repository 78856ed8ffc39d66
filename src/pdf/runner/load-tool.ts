import type { PdfFacts, ToolContext, ToolInputs, ToolResult } from '../tool.js';
import type { Operation, ParsedOptions } from './operations.js';

export type Tool<Options> = (
  inputs: ToolInputs,
  options: Options,
  context: ToolContext,
) => Promise<ToolResult & { data?: PdfFacts }>;

/** Each is loaded on first use, so that a merge never pays for OCR or image libraries. */
export const loadTool: { [Name in Operation]: () => Promise<Tool<ParsedOptions<Name>>> } = {
  merge: async () => (await import('../edit/merge.js')).merge,
  split: async () => (await import('../edit/split.js')).split,
  watermark: async () => (await import('../edit/watermark.js')).watermark,
  compress: async () => (await import('../edit/compress.js')).compress,
  protect: async () => (await import('../edit/protect.js')).protect,
  unlock: async () => (await import('../edit/unlock.js')).unlock,
  rotate: async () => (await import('../edit/rotate.js')).rotate,
  convert: async () => (await import('../convert/convert.js')).convert,
  extract: async () => (await import('../extract/extract.js')).extract,
  inspect: async () => (await import('../edit/inspect.js')).inspect,
  page_image: async () => (await import('../esign/page-image.js')).pageImage,
  stamp: async () => (await import('../esign/stamp.js')).stamp,
  seal: async () => (await import('../esign/seal.js')).seal,
};
