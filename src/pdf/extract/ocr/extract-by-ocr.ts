import type Tesseract from 'tesseract.js';
import { openPdf } from '../../edit/document/open-pdf.js';
import { multiply } from '../../edit/document/page-geometry.js';
import { editedResult } from '../../edit/document/tool-result.js';
import type { Placement } from '../../edit/draw/artwork.js';
import { createPainter } from '../../edit/draw/create-painter.js';
import { flattenPage } from '../../pdfium/flatten-page.js';
import { pageFrame } from '../../pdfium/page-frame.js';
import { pageObjects } from '../../pdfium/page-objects.js';
import { readWords } from '../../pdfium/read-words.js';
import type { OpenDocument } from '../../pdfium/with-document.js';
import { type OpenPage, withPage } from '../../pdfium/with-page.js';
import type { ToolContext, ToolInput, ToolResult } from '../../tool.js';
import { textFile } from '../extract-text.js';
import { overlapAcross, overlapDown } from '../geometry.js';
import { pageText } from '../page-text.js';
import { type Reading, recognisePage } from './recognise-page.js';
import { startReader } from './start-reader.js';
import { textLayer } from './text-layer.js';

/** A page with text and no picture has nothing more to give. */
function ownText(page: OpenPage): string {
  return pageObjects(page, 'image').next().done ? pageText(readWords(page).words) : '';
}

/** What the page already has as text is exact, so it is kept, and not laid over the page a second time. */
function combine(page: OpenPage, reading: Reading): { text: string; layer: Placement[] } {
  const own = readWords(page, reading.turns).words;
  const added = reading.words.filter(
    (seen) => !own.some((word) => overlapAcross(word, seen) > 0 && overlapDown(word, seen) > 0),
  );
  const text = own.length > 0 ? pageText([...own, ...added]) : reading.text;
  const shown = pageFrame(page, 0);
  const matrix = multiply(multiply(reading.frame.toPage, shown.fromPage), [1, 0, 0, -1, 0, shown.height]);
  return { text, layer: added.length > 0 ? [{ artwork: textLayer(added, reading.frame), matrix }] : [] };
}

export async function extractByOcr(
  input: ToolInput,
  document: OpenDocument,
  pages: number[],
  stem: string,
  context: ToolContext,
): Promise<ToolResult> {
  const searchable = await openPdf(input, context.maxPages);
  const paint = createPainter();
  const [texts, warnings]: [string[], string[]] = [[], []];
  let reader: Tesseract.Worker | undefined;
  try {
    for (const number of pages) {
      context.restartTimeLimit();
      flattenPage(document, number);
      const own = withPage(document, number, ownText);
      if (own) {
        texts.push(own);
        continue;
      }
      reader ??= await startReader();
      const reading = await recognisePage(reader, document, number);
      const { text, layer } = withPage(document, number, (page) => combine(page, reading));
      texts.push(text);
      const page = searchable.pages[number - 1];
      if (page && layer.length > 0) paint(page, layer);
      if (!text) warnings.push(`No text was found on page ${number} of "${input.name}".`);
      else if (layer.length > 0 && reading.share < 0.5) {
        warnings.push(
          `Page ${number} of "${input.name}" was hard to read. OCR needs printed English, best at 300 dpi.`,
        );
      }
    }
  } finally {
    await reader?.terminate();
  }
  context.restartTimeLimit();
  const pdf = editedResult(searchable, `${stem}.pdf`);
  return { outputs: [textFile(stem, texts), ...pdf.outputs], warnings: [...warnings, ...pdf.warnings] };
}
