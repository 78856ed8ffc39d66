import type { ToolInput } from '../tool.js';
import { floatsOut } from './load-pdfium.js';
import { damagedPdf, withDocument } from './with-document.js';

/** Each page's size in points as it is displayed: cropped and rotated. */
export function pageSizes(input: ToolInput, maxPages = Infinity): Promise<{ width: number; height: number }[]> {
  return withDocument(input, maxPages, ({ api, handle, pageCount }) =>
    Array.from({ length: pageCount }, (_, index) => {
      if (!api.FPDF_GetPageSizeByIndexF(handle, index, api.out)) throw damagedPdf(input.name);
      const [width = 0, height = 0] = floatsOut(api);
      return { width: Math.round(width * 100) / 100, height: Math.round(height * 100) / 100 };
    }),
  );
}
