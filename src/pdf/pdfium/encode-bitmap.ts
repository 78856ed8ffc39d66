import type { Bitmap } from './draw-page.js';

export type ImageFormat = 'png' | 'jpeg';

export async function encodeBitmap(bitmap: Bitmap, format: ImageFormat, quality = 85): Promise<Buffer> {
  const { default: sharp } = await import('sharp');
  const { pixels, width, height, dpi } = bitmap;
  const image = sharp(pixels, { raw: { width, height, channels: 4 } })
    .removeAlpha()
    .withDensity(dpi);
  return (format === 'png' ? image.png() : image.jpeg({ quality })).toBuffer();
}
