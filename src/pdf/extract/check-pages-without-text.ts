import { failOrWarn } from '../convert/fail-or-warn.js';
import { drawPage } from '../pdfium/draw-page.js';
import type { OpenDocument } from '../pdfium/with-document.js';
import { withPage } from '../pdfium/with-page.js';
import type { Ink } from './ocr/survey-ink.js';

/** Enough to see lines of writing on A4, and no more work for a larger page. */
const longerSide = 850;

async function inkOf(document: OpenDocument, number: number): Promise<Ink> {
  const [{ toGrey }, { surveyInk }] = await Promise.all([import('./ocr/grey-image.js'), import('./ocr/survey-ink.js')]);
  const bitmap = withPage(document, number, (page) =>
    drawPage(page, { dpi: 72 * Math.min(1, longerSide / Math.max(page.width, page.height)) }),
  );
  return surveyInk(toGrey({ ...bitmap, dpi: 72 }));
}

/** A blank page or a photograph gets a warning. A scan fails a strict job, whose result would lack its text. */
export async function checkPagesWithoutText(
  document: OpenDocument,
  { pages, among }: { pages: number[]; among: number },
  strict: boolean,
): Promise<string[]> {
  if (pages.length === 0) return [];
  const { name } = document;
  for (const number of strict ? pages : []) {
    const { hasRows, isLinedUp, isBlank } = await inkOf(document, number);
    // Where the whole result would be empty, less is needed to suspect a scan.
    if (isBlank || !(pages.length === among ? isLinedUp : hasRows)) continue;
    failOrWarn(strict, 'ocr_needed', `Page ${number} of "${name}" is only a picture. Use the kind "ocr" first`);
  }
  const listed = `${pages.slice(0, 20).join(', ')}${pages.length > 20 ? ` and ${pages.length - 20} more` : ''}`;
  return [
    `"${name}" has no text on ${pages.length > 1 ? 'pages' : 'page'} ${listed}. A scan needs the kind "ocr" first.`,
  ];
}
