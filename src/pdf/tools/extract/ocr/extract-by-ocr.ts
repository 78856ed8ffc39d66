import { deflateSync } from 'node:zlib';
import type { PdfDict } from '@libpdf/core';
import { WorkError } from '../../../../platform/errors.js';
import { assign, dict, items, stream } from '../../../edit/document/objects.js';
import { openPdf } from '../../../edit/document/open-pdf.js';
import { type Matrix, multiply } from '../../../edit/document/page-geometry.js';
import { editedResult } from '../../../edit/document/tool-result.js';
import { type Artwork, createPainter } from '../../../edit/draw/create-painter.js';
import { invisibleFont, invisibleLetterWidth } from '../../../edit/draw/invisible-font.js';
import { type Frame, pageFrame, transform } from '../../../pdfium/page-frame.js';
import { pageObjects } from '../../../pdfium/page-objects.js';
import { readWords } from '../../../pdfium/read-words.js';
import type { OpenDocument } from '../../../pdfium/with-document.js';
import { flattenPage, type OpenPage, withPage } from '../../../pdfium/with-page.js';
import type { ToolContext, ToolInput, ToolResult } from '../../../tool.js';
import { fullText } from '../check-for-scans.js';
import type { ExtractOptions } from '../descriptor.js';
import { pageText, textFile } from '../extract-text.js';
import { heightOf, widthOf } from '../geometry.js';
import { firstChoice } from './choose-models.js';
import { createReader } from './create-reader.js';
import { languageName } from './guess-language.js';
import { defaultLanguages, modelAdvice } from './installed-models.js';
import { type Reading, recognisePage, type SeenWord } from './recognise-page.js';
import type { Ink } from './survey-ink.js';

function unreadable(subject: string, languages: string[], foreign?: string): WorkError {
  const message = foreign
    ? `${subject} seems to be in ${languageName(foreign)} ("${foreign}"), and would lose its accents. Add that to "languages"; ` +
      `if its model is missing: ${modelAdvice(foreign)}.`
    : `${subject} could not be read as print in ${languages.join(', ')}. Scan it sharply at 300 dpi, name its ` +
      'language in "languages", or set "strict" to false to go on without its text.';
  return new WorkError('unreadable_scan', message);
}

/** Lays what was read over the page, and returns all the page's text. */
function addReading(
  page: OpenPage,
  target: PdfDict,
  reading: Reading,
  paint: ReturnType<typeof createPainter>,
): string {
  const { words, frame, ink } = reading;
  const shown = pageFrame(page, 0);
  const matrix = multiply(multiply(frame.toPage, shown.fromPage), [1, 0, 0, -1, 0, shown.height]);
  const own = readWords(page, reading.quarterTurns).words;
  // Rotating the page would leave notes and links misplaced, and text that was added to the scan is level already.
  const mayRotate = own.length === 0 && items(target.get('Annots')).length === 0;
  // Some viewers cut a slanted word into letters, so on a page that stays skewed each word is laid level.
  const slope = -Math.tan((ink.skew * Math.PI) / 180);
  paint(target, [{ artwork: textLayer(mayRotate ? words : words.map((word) => ({ ...word, slope })), frame), matrix }]);
  if (ink.skew && mayRotate) straightenPage(target, shown, ink);
  if (own.length === 0) return reading.text;
  return ink.skew ? `${reading.text}\n\n${pageText(own)}` : pageText([...own, ...words]);
}

export async function extractByOcr(
  input: ToolInput,
  document: OpenDocument,
  pages: number[],
  stem: string,
  { languages = defaultLanguages, strict = true }: ExtractOptions,
  context: ToolContext,
): Promise<ToolResult> {
  const searchable = await openPdf(input, context.maxPages);
  const [paint, choice] = [createPainter(searchable), firstChoice(languages)];
  const [texts, warnings]: [string[], string[]] = [[], []];
  let hasPictures = false;
  const reader = await createReader(languages, context.scratchDir);
  try {
    for (const number of pages) {
      context.restartTimeLimit();
      flattenPage(document, number);
      const { own, hasImage } = withPage(document, number, (page) => ({
        own: pageText(readWords(page).words),
        hasImage: !pageObjects(page, 'image').next().done,
      }));
      if (own && !hasImage) {
        texts.push(own);
        continue;
      }
      const subject = `Page ${number} of "${input.name}"`;
      const reading = await recognisePage(reader, choice, document, number);
      const { status, unread, foreign } = reading;
      const failed =
        status === 'unreadable' ? subject : unread === 'line' && `A line on page ${number} of "${input.name}"`;
      const failure = failed && own.length < fullText && unreadable(failed, languages, foreign);
      if (failure && strict) throw failure;
      const target = searchable.pages[number - 1] as PdfDict;
      const text =
        status === 'read' ? withPage(document, number, (page) => addReading(page, target, reading, paint)) : own;
      texts.push(text);
      hasPictures ||= status === 'picture';
      if (failure) warnings.push(failure.message);
      else if (!text) warnings.push(`No text was found on page ${number} of "${input.name}".`);
      else if (unread || status === 'unreadable') {
        warnings.push(`${subject} has marks, such as a signature, a stamp or a picture, whose text may be missing.`);
      }
    }
  } finally {
    await reader.close();
  }
  if (strict && hasPictures && !texts.some(Boolean)) throw unreadable(`"${input.name}"`, languages);
  context.restartTimeLimit();
  const pdf = editedResult(searchable, `${stem}.pdf`);
  return { outputs: [textFile(stem, texts), ...pdf.outputs], warnings: [...warnings, ...pdf.warnings] };
}

/** The text matrix that stretches a word to its box. */
function placeOf(word: SeenWord): string {
  const stretch = widthOf(word) / (invisibleLetterWidth * [...word.text].length);
  const matrix = [stretch, stretch * word.slope, 0, -heightOf(word), word.left, word.baseline];
  return matrix.map((value) => value.toFixed(4)).join(' ');
}

/** The words as invisible text, each in its place in the frame. It sets no colour, so it suits any output intent. */
function textLayer(words: SeenWord[], { width, height }: Frame): Artwork {
  const { font, encode } = invisibleFont(words.map(({ text }) => `${text} `).join(''));
  const lines = words.map((word) => `${placeOf(word)} Tm ${encode(`${word.text} `)} Tj`);
  const form = stream(deflateSync(`BT 3 Tr /Hidden 1 Tf\n${lines.join('\n')}\nET`), {
    Subtype: 'Form',
    Filter: 'FlateDecode',
    BBox: [0, 0, width, height],
    Resources: dict({ Font: dict({ Hidden: font }) }),
  });
  return { form, width, height };
}

/**
 * Rotates a page's content level about its centre, and shrinks it only enough to keep its ink on the page. No pixel
 * changes.
 */
function straightenPage(page: PdfDict, { width, height, fromPage, toPage }: Frame, { skew, spots }: Ink): void {
  const [sin, cos] = [Math.sin((-skew * Math.PI) / 180), Math.cos((-skew * Math.PI) / 180)];
  let scale = 1;
  for (const spot of spots) {
    const [x, y] = transform([cos, sin, -sin, cos, 0, 0], ...spot);
    scale = Math.min(scale, width / 2 / Math.abs(x), height / 2 / Math.abs(y));
  }
  const steps: Matrix[] = [
    fromPage,
    [1, 0, 0, 1, -width / 2, -height / 2],
    [scale * cos, scale * sin, -scale * sin, scale * cos, width / 2, height / 2],
    toPage,
  ];
  const numbers = (values: readonly number[]): string => values.map((value) => value.toFixed(5)).join(' ');
  // What lay outside the page stays hidden.
  const [[x1, y1], [x2, y2]] = [transform(toPage, 0, 0), transform(toPage, width, height)];
  const rotation = `q ${numbers(steps.reduce(multiply))} cm ${numbers([x1, y1, x2 - x1, y2 - y1])} re W n\n`;
  assign(page, {
    Contents: [stream(Buffer.from(rotation)), ...items(page.get('Contents')), stream(Buffer.from('\nQ'))],
  });
}
