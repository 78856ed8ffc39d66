import { inReadingOrder } from './in-reading-order.js';
import { floatsOut } from './load-pdfium.js';
import { type Frame, pageFrame, transform } from './page-frame.js';
import type { OpenPage } from './with-page.js';

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** The box is one font size high, so that all the words of a line have the same top and bottom. */
export interface Word extends Box {
  text: string;
  /** Its place in the order of drawing. */
  order: number;
  /** The quarter turns clockwise that would make it upright, or `slanted`. */
  turns: number;
}

/** The `turns` of a word that runs at an angle, as a watermark does. */
export const slanted = 0.5;

/** PDFium's stand-ins for a hyphen at the end of a line. */
const lineEndHyphens = new Set([0x02, 0xad, 0xfffe]);

/** The letters of a ligature or a syllable share their origin. */
interface Character extends Word {
  origin: readonly number[];
}

function readCharacter({ api }: OpenPage, textPage: number, index: number, { fromPage }: Frame): Character | undefined {
  const code = api.FPDFText_GetUnicode(textPage, index);
  const text = lineEndHyphens.has(code) ? '-' : String.fromCodePoint(code > 0x10ffff ? 0xfffd : code);
  if (/[\s\p{Cc}]/u.test(text)) return undefined;
  // For a glyph that its font gives no text, PDFium offers its number. Only a one-byte code is often the letter too.
  if (code > 0xff && api.FPDFText_HasUnicodeMapError(textPage, index) === 1) return undefined;
  api.FPDFText_GetMatrix(textPage, index, api.out);
  const [a = 1, b = 0, c = 0, d = 1] = floatsOut(api);
  const fontSize = api.FPDFText_GetFontSize(textPage, index);
  api.FPDFText_GetLooseCharBox(textPage, index, api.out);
  const [x1 = 0, y1 = 0, x2 = 0, y2 = 0] = floatsOut(api);
  api.FPDFText_GetCharOrigin(textPage, index, api.out, api.out + 8);
  const { HEAPF64 } = api.pdfium;
  const origin = transform(fromPage, HEAPF64[api.out / 8] ?? 0, HEAPF64[api.out / 8 + 1] ?? 0);
  const [from, to] = [transform(fromPage, x1, y1), transform(fromPage, x2, y2)];
  const heading = Math.atan2(fromPage[1] * a + fromPage[3] * b, fromPage[0] * a + fromPage[2] * b);
  const quarters = heading / (Math.PI / 2);
  const isSlanted = Math.abs(quarters - Math.round(quarters)) > 0.15;
  const turns = isSlanted ? slanted : (4 - Math.round(quarters) + (fontSize < 0 ? 2 : 0)) % 4;
  const [left, right] = [Math.min(from[0], to[0]), Math.max(from[0], to[0])];
  const [top, bottom] = [Math.min(from[1], to[1]), Math.max(from[1], to[1])];
  if (turns) return { text, origin, order: index, turns, left, right, top, bottom };
  // A Type 3 font has a scale of its own, which makes its stated size meaningless.
  const stated = Math.abs(fontSize) * Math.hypot(c, d);
  const size = stated > (bottom - top) / 5 && stated < (bottom - top) * 20 ? stated : bottom - top;
  return {
    text,
    origin,
    order: index,
    turns,
    left,
    right,
    top: origin[1] - 0.8 * size,
    bottom: origin[1] + 0.2 * size,
  };
}

/** `widestGap` is in font sizes. */
function continues(word: Word, next: Word, widestGap: number): boolean {
  if (next.turns === slanted) return word.turns === slanted;
  const across = Math.max(next.left - word.right, word.left - next.right);
  const down = Math.max(next.top - word.bottom, word.top - next.bottom);
  const [along, aside, size] =
    next.turns % 2 ? [down, across, next.right - next.left] : [across, down, next.bottom - next.top];
  return word.turns === next.turns && aside < -0.25 * size && along < widestGap * size;
}

function isSpaceBeforePunctuation({ api }: OpenPage, textPage: number, index: number): boolean {
  if (api.FPDFText_IsGenerated(textPage, index) !== 1) return false;
  return /[),\n]/.test(String.fromCharCode(api.FPDFText_GetUnicode(textPage, index + 1)));
}

function hasOwnSpaces({ api }: OpenPage, textPage: number, count: number): boolean {
  for (let index = 0; index < count; index++) {
    if (api.FPDFText_GetUnicode(textPage, index) === 0x20 && api.FPDFText_IsGenerated(textPage, index) !== 1)
      return true;
  }
  return false;
}

function wordsIn(page: OpenPage, textPage: number, frame: Frame): Word[] {
  const words: Word[] = [];
  const count = page.api.FPDFText_CountChars(textPage);
  const spaced = hasOwnSpaces(page, textPage, count);
  let word: Word | undefined;
  let glyph = { text: '', origin: [] as readonly number[], after: '' };
  for (let index = 0; index < count; index++) {
    const next = readCharacter(page, textPage, index, frame);
    // PDFium puts a space of its own after a raised or lowered letter, as in "(m²)".
    if (!next && word && isSpaceBeforePunctuation(page, textPage, index)) continue;
    // It also measures a syllable such as कि by its first part alone, and takes the rest for a space.
    const tooNarrow = spaced && glyph.text.length > 1 && /\p{M}$/u.test(glyph.text);
    if (!next && word && tooNarrow && page.api.FPDFText_IsGenerated(textPage, index) === 1) continue;
    if (word && next && continues(word, next, tooNarrow ? 0.6 : 0.3)) {
      const { text, origin } = next;
      if (origin[0] === glyph.origin[0] && origin[1] === glyph.origin[1]) glyph.text += text;
      else glyph = { text, origin, after: word.text };
      word.text = glyph.after + inReadingOrder(glyph.text);
      word.left = Math.min(word.left, next.left);
      word.right = Math.max(word.right, next.right);
      // An upright word keeps the height of its largest letters, and not that of a raised or lowered one.
      if (next.turns) [word.top, word.bottom] = [Math.min(word.top, next.top), Math.max(word.bottom, next.bottom)];
      else if (next.bottom - next.top > word.bottom - word.top) [word.top, word.bottom] = [next.top, next.bottom];
    } else {
      word = next;
      if (!next) continue;
      glyph = { text: next.text, origin: next.origin, after: '' };
      words.push(next);
    }
  }
  return words.filter(
    ({ left, top, right, bottom }) => right > 0 && bottom > 0 && left < frame.width && top < frame.height,
  );
}

function readTurned(page: OpenPage, turns: number): { words: Word[]; frame: Frame } {
  const { api, handle } = page;
  const frame = pageFrame(page, turns);
  // PDFium sorts the pieces of a line from the left of the page as rotated, so they must be upright for it too.
  const rotation = api.FPDFPage_GetRotation(handle);
  api.FPDFPage_SetRotation(handle, (rotation + turns) % 4);
  const textPage = api.FPDFText_LoadPage(handle);
  api.FPDFPage_SetRotation(handle, rotation);
  try {
    return { words: wordsIn(page, textPage, frame), frame };
  } finally {
    api.FPDFText_ClosePage(textPage);
  }
}

/** The words that lie on a page, in the frame where most of them are upright unless `turns` chooses one. */
export function readWords(page: OpenPage, turns?: number): { words: Word[]; frame: Frame } {
  const first = readTurned(page, turns ?? 0);
  const counts = [0, 1, 2, 3].map((by) => first.words.filter((word) => word.turns === by).length);
  const commonest = counts.indexOf(Math.max(...counts));
  return turns !== undefined || commonest === 0 ? first : readTurned(page, commonest);
}
