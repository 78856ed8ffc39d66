import { renderPageImage } from '../pdfium/index.js';
import type { ToolInputs, ToolResult } from '../tool.js';
import type { PageImageOptions } from './options.js';

export async function pageImage([input]: ToolInputs, options: PageImageOptions): Promise<ToolResult> {
  const { bytes, contentType } = await renderPageImage(input, options);
  return { outputs: [{ name: `page-${options.page}.${options.format}`, bytes, contentType, pages: 1 }], warnings: [] };
}
