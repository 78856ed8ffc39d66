import { PDF, PdfArray, PdfDict, PdfName, PdfNumber, type PdfObject, type PdfRef, PdfString } from '@libpdf/core';
import type { ToolInput } from '../tool.js';
import { type Paper, paperSizes } from './paper-sizes.js';
import { type Picture, readImage } from './read-image.js';

/** For each EXIF orientation, the matrix that turns the unit square upright, so that no pixel is touched. */
const uprightMatrices = [
  '1 0 0 1 0 0',
  '-1 0 0 1 1 0',
  '-1 0 0 -1 1 1',
  '1 0 0 -1 0 1',
  '0 -1 -1 0 1 1',
  '0 -1 1 0 0 1',
  '0 1 1 0 0 0',
  '0 1 -1 0 1 0',
];
/** Cameras and screens write 72 or 96 whatever the subject; only a higher figure is a measurement. */
const screenDpi = 96;
/** The range of page sides that PDF readers accept, in points. */
const [minSide, maxSide] = [3, 14_400];

function colourSpace(pdf: PDF, { channels, palette, profile }: Picture): PdfObject {
  if (palette) {
    const last = PdfNumber.of(palette.length / 3 - 1);
    return PdfArray.of(PdfName.of('Indexed'), PdfName.of('DeviceRGB'), last, PdfString.fromBytes(palette));
  }
  if (profile) return PdfArray.of(PdfName.of('ICCBased'), pdf.createStream({ N: PdfNumber.of(channels) }, profile));
  return PdfName.of(channels === 1 ? 'DeviceGray' : 'DeviceRGB');
}

function embed(pdf: PDF, picture: Picture): PdfRef {
  const [Width, BitsPerComponent] = [PdfNumber.of(picture.width), PdfNumber.of(picture.bits)];
  const rows = {
    Predictor: PdfNumber.of(15),
    Colors: PdfNumber.of(picture.channels),
    BitsPerComponent,
    Columns: Width,
  };
  return pdf.createStream(
    {
      Type: PdfName.of('XObject'),
      Subtype: PdfName.of('Image'),
      Width,
      Height: PdfNumber.of(picture.height),
      BitsPerComponent,
      ColorSpace: colourSpace(pdf, picture),
      Filter: PdfName.of(picture.encoding === 'jpeg' ? 'DCTDecode' : 'FlateDecode'),
      ...(picture.encoding === 'png' && { DecodeParms: PdfDict.of(rows) }),
    },
    picture.data,
  );
}

/** The upright picture's size in points: true to a scan, and otherwise no longer than A4. */
function naturalSize({ width, height, dpi, orientation }: Picture): [number, number] {
  const measured = dpi[0] > screenDpi && dpi[1] > 0;
  const across = (width * 72) / (measured ? dpi[0] : screenDpi);
  const down = (height * 72) / (measured ? dpi[1] : screenDpi);
  const scale = Math.min(1, (measured ? maxSide : paperSizes.A4[1]) / Math.max(across, down));
  return orientation > 4 ? [down * scale, across * scale] : [across * scale, down * scale];
}

function addPage(pdf: PDF, picture: Picture, paper: Paper | undefined): void {
  const [across, down] = naturalSize(picture);
  const sheet = paper && (across > down ? paperSizes[paper].toReversed() : paperSizes[paper]);
  const [width = Math.max(across, minSide), height = Math.max(down, minSide)] = sheet ?? [];
  const scale = Math.min(width / across, height / down);
  const place = [across * scale, 0, 0, down * scale, (width - across * scale) / 2, (height - down * scale) / 2];
  const upright = uprightMatrices[picture.orientation - 1] ?? uprightMatrices[0];
  const drawing = `q ${place.map((value) => value.toFixed(3)).join(' ')} cm ${upright} cm /Picture Do Q`;
  const { dict } = pdf.addPage({ width, height });
  dict.set('Resources', PdfDict.of({ XObject: PdfDict.of({ Picture: embed(pdf, picture) }) }));
  dict.set('Contents', pdf.createStream({}, Buffer.from(drawing)));
}

export async function imageToPdf(input: ToolInput, maxPages: number, paper?: Paper): Promise<Uint8Array> {
  const pictures = await readImage(input, maxPages);
  const pdf = PDF.create();
  pdf.setTitle(input.name);
  for (const picture of pictures) addPage(pdf, picture, paper);
  return pdf.save();
}
