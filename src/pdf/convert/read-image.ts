import sharp, { type Metadata, type Sharp } from 'sharp';
import { WorkError } from '../../platform/work-error.js';
import type { ToolInput } from '../tool.js';
import { stripJpeg } from './strip-jpeg.js';

/** One picture, compressed in a way that PDF can hold. */
export interface Picture {
  encoding: 'jpeg' | 'png';
  data: Buffer;
  width: number;
  height: number;
  channels: number;
  bits: number;
  palette?: Buffer | undefined;
  profile?: Buffer | undefined;
  /** EXIF's number, from 1 to 8. */
  orientation: number;
  /** Pixels to an inch, across and down. They differ in a fax. */
  dpi: [number, number];
}

const maxPixels = 120_000_000;

function pngChunks(png: Buffer, type: string): Buffer {
  const parts: Buffer[] = [];
  for (let at = 8; at < png.length; at += 12 + png.readUInt32BE(at)) {
    if (png.toString('latin1', at + 4, at + 8) === type)
      parts.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
  }
  return Buffer.concat(parts);
}

/** PDF reads a PNG's compressed rows as they are. */
async function encodeLossless(image: Sharp, about: Metadata): Promise<Partial<Picture>> {
  const bilevel = about.bitsPerSample === 1 && about.channels === 1;
  const png = await image.png(bilevel ? { colours: 2, dither: 0, effort: 1 } : {}).toBuffer();
  const palette = pngChunks(png, 'PLTE');
  const resolution = pngChunks(png, 'pHYs');
  const dpiAt = (at: number): number => Math.round(resolution.readUInt32BE(at) * 0.0254);
  return {
    encoding: 'png',
    data: pngChunks(png, 'IDAT'),
    bits: pngChunks(png, 'IHDR').readUInt8(8),
    ...(palette.length > 0 && { palette, channels: 1 }),
    ...(about.format === 'tiff' && resolution.length > 0 && { dpi: [dpiAt(0), dpiAt(4)] }),
  };
}

async function readPicture({ name, bytes }: ToolInput, page: number): Promise<Picture> {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const image = sharp(file, { page, failOn: 'error', limitInputPixels: false });
  const about = await image.metadata();
  const { width, height, orientation = 1, density = 72, format } = about;
  if (width * height > maxPixels) {
    const limit = `the limit is ${maxPixels / 1e6} million`;
    throw new WorkError('image_too_large', `"${name}" has ${width} by ${height} pixels; ${limit}. Scale it down.`);
  }
  const channels = about.channels < 3 ? 1 : 3;
  const picture: Picture = {
    encoding: 'jpeg',
    data: file,
    width,
    height,
    channels,
    bits: 8,
    orientation,
    dpi: [density, density],
  };
  const untouched = format === 'jpeg' && about.channels === channels && stripJpeg(file);
  if (untouched) {
    // Decoded small, only to find a file that is cut short.
    await image.resize(64, 64, { fit: 'fill' }).raw().toBuffer();
    const profileFits = about.icc?.toString('latin1', 16, 20) === (channels === 1 ? 'GRAY' : 'RGB ');
    return { ...picture, data: untouched, profile: profileFits ? about.icc : undefined };
  }
  image.flatten({ background: 'white' }).toColourspace(channels === 1 ? 'b-w' : 'srgb');
  // A photo that was already lossy would grow tenfold if it were kept exactly.
  const lossy = format === 'jpeg' || format === 'heif' || (format === 'webp' && !file.includes('VP8L'));
  if (lossy) return { ...picture, data: await image.jpeg({ quality: 92, chromaSubsampling: '4:4:4' }).toBuffer() };
  return { ...picture, ...(await encodeLossless(image, about)) };
}

/** Every page of a TIFF; the one picture, or first frame, of any other image. */
export async function readImage(input: ToolInput, maxPages: number): Promise<Picture[]> {
  const { name, bytes } = input;
  // The cache would keep one job's pictures in memory during the next.
  sharp.cache(false);
  try {
    const { format, pages = 1 } = await sharp(bytes, { limitInputPixels: false }).metadata();
    const count = format === 'tiff' ? pages : 1;
    if (count > maxPages) {
      throw new WorkError('too_many_pages', `"${name}" has ${count} pages; the limit is ${maxPages}. Split it first.`);
    }
    const pictures: Picture[] = [];
    for (let page = 0; page < count; page++) pictures.push(await readPicture(input, page));
    return pictures;
  } catch (cause) {
    if (cause instanceof WorkError) throw cause;
    const message = `"${name}" is a damaged image. Send a complete one.`;
    throw new WorkError('invalid_image', message, undefined, { cause });
  }
}
