import type { ToolInput } from '../tool.js';
import { drawPage, type Resolution } from './draw-page.js';
import { encodeBitmap, type ImageFormat } from './encode-bitmap.js';
import { withDocument } from './with-document.js';
import { withPage } from './with-page.js';

/** `page` counts from 1, and `width` is in pixels. */
export type PageImageRequest = { page: number; format?: ImageFormat | undefined } & Resolution;

export interface PageImage {
  bytes: Uint8Array;
  contentType: string;
  width: number;
  height: number;
}

export async function renderPageImage(input: ToolInput, request: PageImageRequest): Promise<PageImage> {
  const format = request.format ?? 'png';
  const bitmap = await withDocument(input, Infinity, (document) =>
    withPage(document, request.page, (page) => drawPage(page, request)),
  );
  const { width, height } = bitmap;
  return { bytes: await encodeBitmap(bitmap, format), contentType: `image/${format}`, width, height };
}
