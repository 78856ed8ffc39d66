// Shared by the signer's page, the check of what they submit, and the sealing, so that all three agree.

/** In points. Anything smaller cannot be read on paper. */
export const SMALLEST_SIZE = 6;
export const LINE_HEIGHT = 1.25;

interface FittedText {
  /** In points. */
  size: number;
  lines: string[];
}

interface Box {
  type: string;
  width: number;
  height: number;
}

/** Upper bounds for characters' widths, as multiples of the font size. The first entry that matches applies. */
const WIDTHS: [RegExp, number][] = [
  [/[ijl'|]/, 0.23],
  [/[ .,:;!/\\Ift()[\]r-]/, 0.34],
  [/[\da-ln-vx-z\u00e0-\u00e5\u00e7-\u00f6\u00f9-\u00ff]/, 0.56],
  [/[mwMW@%&æÆœŒЖШЩЮЫМжшщюфы]/, 1.02],
  [/\p{Extended_Pictographic}/u, 1.3],
  [/\p{Lu}/u, 0.78],
  [/^[\0-\u08ff]/, 0.65],
];
/** Chinese, Japanese and Korean characters are square. */
const SQUARE = 1;

const letters = new Intl.Segmenter();
const lettersOf = (text: string): string[] => Array.from(letters.segment(text), ({ segment }) => segment);
const widthOfLetter = (letter: string): number => WIDTHS.find(([kind]) => kind.test(letter))?.[1] ?? SQUARE;
const widthOf = (text: string): number => lettersOf(text).reduce((sum, letter) => sum + widthOfLetter(letter), 0);

interface Piece {
  text: string;
  width: number;
}

/** Breaks at spaces, and inside a word only where no line could hold it. */
function wrap(words: Piece[][], room: number): string[] {
  const lines: Piece[] = [{ text: '', width: 0 }];
  for (const word of words) {
    const whole = word.reduce((sum, { text, width }) => sum + (text === ' ' ? 0 : width), 0);
    if (whole <= room && (lines.at(-1) as Piece).width + whole > room) lines.push({ text: '', width: 0 });
    for (const { text, width } of word) {
      if (text !== ' ' && (lines.at(-1) as Piece).width + width > room) lines.push({ text: '', width: 0 });
      const line = lines.at(-1) as Piece;
      line.text += text;
      line.width += width;
    }
  }
  return lines.map(({ text }) => text.trim());
}

/**
 * The largest size at which the text fits its box, or undefined if that would be too small. Only a `text` field wraps.
 */
export function fitText({ type, width, height }: Box, text: string): FittedText | undefined {
  const largest = type === 'signature' || type === 'initials' ? 28 : 11;
  const onOneLine = Math.min(largest, height / LINE_HEIGHT, width / widthOf(text));
  if (type === 'text' && height >= 2 * SMALLEST_SIZE * LINE_HEIGHT) {
    const words = text
      .split(/(?<= )/)
      .map((word) => lettersOf(word).map((text) => ({ text, width: widthOfLetter(text) })));
    for (let size = largest; size > onOneLine && size >= SMALLEST_SIZE; size -= 0.5) {
      const lines = wrap(words, width / size);
      if (lines.length * size * LINE_HEIGHT <= height) return { size, lines };
    }
  }
  return onOneLine >= SMALLEST_SIZE ? { size: onOneLine, lines: [text] } : undefined;
}

/** The first letter of each part of a name. */
export const initialsOf = (name: string): string =>
  (name.match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}']*/gu) ?? [name])
    .slice(0, 5)
    .map((part) => lettersOf(part)[0]?.toUpperCase())
    .join('');

/** The date of that moment in an IANA time zone, in a format that is unambiguous in every country. */
export function dayIn(time: number, timeZone: string): string {
  const format = new Intl.DateTimeFormat('en', { timeZone, year: 'numeric', month: '2-digit', day: '2-digit' });
  const parts = Object.fromEntries(format.formatToParts(time).map(({ type, value }) => [type, value]));
  return `${parts.year}-${parts.month}-${parts.day}`;
}
