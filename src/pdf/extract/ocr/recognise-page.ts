import type Tesseract from 'tesseract.js';
import { type Bitmap, drawPage } from '../../pdfium/draw-page.js';
import { type Frame, pageFrame } from '../../pdfium/page-frame.js';
import type { Word } from '../../pdfium/read-words.js';
import type { OpenDocument } from '../../pdfium/with-document.js';
import { withPage } from '../../pdfium/with-page.js';

export interface SeenWord extends Word {
  /** The height of the baseline under this word, and its slope. Its box is that of its line made level. */
  baseline: number;
  slope: number;
}

export interface Reading {
  text: string;
  words: SeenWord[];
  frame: Frame;
  turns: number;
  /** How many letters were read with confidence, and what share of all they are. */
  sure: number;
  share: number;
}

/** Tesseract's model was trained on text at about this resolution. */
const dpi = 300;
/** A3 at 300 dpi. Tesseract holds many copies of a page, so a larger one is read at a lower resolution. */
const maxPixels = 17_500_000;
const confident = 70;

/** An uncompressed grey image, which costs nothing to write or read. */
function toPgm({ pixels, width, height }: Bitmap): Buffer {
  const grey = Buffer.allocUnsafe(width * height);
  for (let at = 0; at < grey.length; at++) {
    grey[at] = (77 * (pixels[4 * at] ?? 0) + 150 * (pixels[4 * at + 1] ?? 0) + 29 * (pixels[4 * at + 2] ?? 0)) >> 8;
  }
  return Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), grey]);
}

/** Tesseract reads some lines that run down the page, but cannot say where their baseline is. */
const isLevel = ({ baseline: { x0, x1, y0, y1 } }: Tesseract.Line): boolean => Math.abs(y1 - y0) < x1 - x0;

function wordsOf(line: Tesseract.Line, scale: number): SeenWord[] {
  const { x0, x1, y0, y1 } = line.baseline;
  const [slope, level, size] = [(y1 - y0) / (x1 - x0), ((y0 + y1) / 2) * scale, line.rowAttributes.rowHeight * scale];
  return line.words.map(({ text, bbox }) => ({
    text,
    order: 0,
    turns: 0,
    left: bbox.x0 * scale,
    right: bbox.x1 * scale,
    top: level - 0.8 * size,
    bottom: level + 0.2 * size,
    baseline: (y0 + slope * (bbox.x0 - x0)) * scale,
    slope,
  }));
}

async function read(reader: Tesseract.Worker, document: OpenDocument, number: number, turns: number): Promise<Reading> {
  const { bitmap, frame } = withPage(document, number, (page) => {
    const fitting = 72 * Math.sqrt(maxPixels / (page.width * page.height));
    return { bitmap: drawPage(page, { dpi: Math.min(dpi, fitting) }, turns), frame: pageFrame(page, turns) };
  });
  await reader.setParameters({ user_defined_dpi: `${Math.max(70, bitmap.dpi)}` });
  const { data } = await reader.recognize(toPgm(bitmap), {}, { text: true, blocks: true });
  const lines = (data.blocks ?? []).flatMap((block) => block.paragraphs).flatMap((paragraph) => paragraph.lines);
  const level = lines.filter(isLevel);
  const letters = (from: Tesseract.Line[], confidence: number): number =>
    from
      .flatMap((line) => line.words)
      .reduce((sum, word) => sum + (word.confidence >= confidence ? word.text.trim().length : 0), 0);
  const [sure, all] = [letters(level, confident), letters(lines, 0)];
  const words = level.flatMap((line) => wordsOf(line, frame.width / bitmap.width)).filter((word) => word.text.trim());
  for (const [order, word] of words.entries()) word.order = order;
  return { text: data.text.trim(), words, frame, turns, sure, share: all ? sure / all : 1 };
}

/** Reads a page. One that makes little sense may have been scanned sideways or upside down, and is tried so too. */
export async function recognisePage(
  reader: Tesseract.Worker,
  document: OpenDocument,
  number: number,
): Promise<Reading> {
  let best = await read(reader, document, number, 0);
  for (const turns of [3, 1, 2]) {
    if (best.share >= 0.5) break;
    const turned = await read(reader, document, number, turns);
    if (turned.sure > 2 * best.sure) best = turned;
  }
  return best;
}
