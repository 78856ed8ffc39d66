import { type Matrix, multiply } from '../../../edit/document/page-geometry.js';
import { type Frame, invert, pageFrame, transform } from '../../../pdfium/page-frame.js';
import type { OpenDocument } from '../../../pdfium/with-document.js';
import { withPage } from '../../../pdfium/with-page.js';
import type { Word } from '../../../pdfium/word.js';
import { type ModelChoice, readInOwnLanguages, restoreForeignAccents, wordsOf } from './choose-models.js';
import type { Paragraph, Reader, ReadLine } from './create-reader.js';
import { drawScan } from './draw-scan.js';
import { eraseRules, evenLight, type GreyImage, rotate } from './grey-image.js';
import { guessForeignLanguage } from './guess-language.js';
import { judgeReading, type Verdict } from './judge-reading.js';
import { type Ink, surveyInk } from './survey-ink.js';
import { readSkippedLines, withoutLines } from './unread-ink.js';

export interface SeenWord extends Word {
  /** The height of the baseline under this word, and its slope. Its box is that of its line made level. */
  baseline: number;
  slope: number;
}

export interface Reading {
  /** A page that is `blank` or a `picture` has no writing to read. */
  status: 'read' | 'blank' | 'picture' | 'unreadable';
  /** The language of an unreadable page, where its words show that its model was not among those given. */
  foreign?: string;
  text: string;
  words: SeenWord[];
  /** What is left unread on a page that was read: a `line` of writing, or `marks` such as a signature or a logo. */
  unread?: 'line' | 'marks' | undefined;
  /** The frame in which the words are level: rotated clockwise by `quarterTurns`, and back by the skew of the `ink`. */
  frame: Frame;
  quarterTurns: number;
  ink: Ink;
}

/** Tesseract's model was trained on text at about this resolution. */
const dpi = 300;
/** A3 at 300 dpi. Tesseract holds many copies of a page, so a larger one is read at a lower resolution. */
const maxPixels = 17_500_000;
/** In degrees. Tesseract follows lines that slope less than this. */
const slightSkew = 0.4;
/** The share of a page's letters that must be read with confidence. */
const readable = 0.75;
/** Two or three doubtful words do not make a short page unreadable. */
const fewLetters = 24;
/** In square points of ink: about that of a word in a stamp. */
const smallestMark = 300;

/** The frame of an image that shows `shown` rotated clockwise about its centre, at `scale` points to a pixel. */
function rotatedFrame(shown: Frame, image: GreyImage, degrees: number, scale: number): Frame {
  const [width, height] = [image.width * scale, image.height * scale];
  const [sin, cos] = [Math.sin((degrees * Math.PI) / 180), Math.cos((degrees * Math.PI) / 180)];
  const [x, y] = transform([cos, sin, -sin, cos, 0, 0], shown.width / 2, shown.height / 2);
  const rotation: Matrix = [cos, sin, -sin, cos, width / 2 - x, height / 2 - y];
  const fromPage = multiply(shown.fromPage, rotation);
  return { width, height, fromPage, toPage: invert(fromPage) };
}

function seenWords({ baseline: { x0, x1, y0, y1 }, size, words }: ReadLine, scale: number): Omit<SeenWord, 'order'>[] {
  const [slope, level] = [(y1 - y0) / (x1 - x0), (y0 + y1) / 2];
  return words.map(({ text, left, right }) => ({
    text,
    quarterTurns: 0,
    spaced: true,
    left: left * scale,
    right: right * scale,
    top: (level - 0.8 * size) * scale,
    bottom: (level + 0.2 * size) * scale,
    baseline: (y0 + slope * (left - x0)) * scale,
    slope,
  }));
}

/** Tesseract cuts Chinese and Japanese into words, which are printed without spaces. */
const madeUpSpace = /(?<=[\u3001-\u9fff\uff01-\uff60]) (?=[\u3001-\u9fff\uff01-\uff60])/g;

function textOf(paragraphs: Paragraph[]): string {
  const texts = paragraphs.map((lines) => lines.map((line) => wordsOf([[line]])).join('\n'));
  return texts.join('\n\n').replace(madeUpSpace, '');
}

interface Attempt {
  quarterTurns: number;
  image: GreyImage;
  read: Paragraph[];
  verdict: Verdict;
}

/** Among many lines of nonsense, a few letters are always read with confidence. */
function makesSense({ read, verdict: { paragraphs, share, sure } }: Attempt): boolean {
  return share >= 0.5 && (sure >= 20 || 2 * paragraphs.flat().length > read.flat().length);
}

/** A page that reads badly may have been scanned sideways or upside down, so those rotations are tried too. */
async function findUpright(reader: Reader, scan: GreyImage, ink: Ink, models: string): Promise<Attempt> {
  const attempt = async (quarterTurns: number): Promise<Attempt> => {
    const image = eraseRules(quarterTurns || ink.skew ? await rotate(scan, 90 * quarterTurns - ink.skew) : scan);
    const read = await reader.read(image, models);
    return { quarterTurns, image, read, verdict: judgeReading(read) };
  };
  const [first = 0, ...others] = ink.sideways ? [3, 1, 0, 2] : [0, 2, 3, 1];
  let best = await attempt(first);
  for (const quarterTurns of others) {
    if (makesSense(best)) break;
    const rotated = await attempt(quarterTurns);
    if (rotated.verdict.sure > 2 * best.verdict.sure + 5) best = rotated;
  }
  return best;
}

/** A stamp lies at an angle of its own. Its words are given level, each at its place in `frame`. */
async function readStamp(
  reader: Reader,
  rest: GreyImage,
  skew: number,
  models: string,
  frame: Frame,
): Promise<{ text: string; words: Omit<SeenWord, 'order'>[] }> {
  const scale = frame.width / rest.width;
  const level = await rotate(rest, -skew);
  const back = multiply(rotatedFrame(frame, level, -skew, scale).toPage, frame.fromPage);
  const lines = (await reader.read(level, models))
    .flat()
    .filter((line) => line.words.every(({ confidence }) => confidence >= 80) && /\S{4}/.test(wordsOf([[line]])));
  const words = lines
    .flatMap((line) => seenWords(line, scale))
    .map((word) => {
      const [x, y] = [(word.left + word.right) / 2, word.baseline];
      const [toX, toY] = transform(back, x, y);
      const [left, right] = [word.left + toX - x, word.right + toX - x];
      return { ...word, left, right, top: word.top + toY - y, bottom: word.bottom + toY - y, baseline: toY };
    });
  return { text: textOf([lines]), words };
}

export async function recognisePage(
  reader: Reader,
  choice: ModelChoice,
  document: OpenDocument,
  number: number,
): Promise<Reading> {
  const { drawn, shown } = withPage(document, number, (page) => ({
    drawn: drawScan(page, dpi, maxPixels),
    shown: pageFrame(page, 0),
  }));
  const scan = await evenLight(drawn);
  const ink = await surveyInk(drawn);
  if (Math.abs(ink.skew) < slightSkew) ink.skew = 0;
  const nothing = { text: '', words: [], frame: shown, quarterTurns: 0, ink };
  if (ink.spots.length === 0) return { ...nothing, status: 'blank' };

  const { quarterTurns, image, read } = await findUpright(reader, scan, ink, choice.current);
  const { languages } = choice;
  const foreign = languages.length > 0 && guessForeignLanguage(wordsOf(read), languages);
  if (foreign) return { ...nothing, status: 'unreadable', foreign };

  const paragraphs = await readInOwnLanguages(reader, image, read, choice);
  if (judgeReading(paragraphs).share > readable / 2) await restoreForeignAccents(reader, image, paragraphs, choice);
  const { paragraphs: kept, share, sure, lost, lacksSentence } = judgeReading(paragraphs);
  const isReadable = share >= readable || (share >= 0.6 && sure / share - sure <= fewLetters);
  if (!isReadable || (sure < 20 && ink.hasRows && kept.flat().length < 3)) {
    if (ink.hasRows || lost > 1 || sure > 40) return { ...nothing, status: 'unreadable' };
    return { ...nothing, status: ink.isBlank ? 'blank' : 'picture' };
  }
  const scale = shown.width / scan.width;
  const frame = rotatedFrame(shown, image, 90 * quarterTurns - ink.skew, scale);
  const rest = withoutLines(image, kept);
  const { strokes, skew } = await surveyInk(rest);
  const isComplete = !lacksSentence && (await readSkippedLines(reader, rest, strokes, choice.current, kept));
  const hasMarks = lost > 0 || strokes.length >= smallestMark;
  const stamp = hasMarks && Math.abs(skew) > 2 ? await readStamp(reader, rest, skew, choice.current, frame) : undefined;
  const words = [...kept.flat().flatMap((line) => seenWords(line, scale)), ...(stamp?.words ?? [])];
  return {
    status: 'read',
    text: [textOf(kept), stamp?.text].filter(Boolean).join('\n\n'),
    words: words.map((word, order) => ({ ...word, order })),
    unread: !isComplete ? 'line' : hasMarks ? 'marks' : undefined,
    frame,
    quarterTurns,
    ink,
  };
}
