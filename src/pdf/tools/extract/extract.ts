import type { PdfDocument } from '../../edit/document/objects.js';
import { openPdf } from '../../edit/document/open-pdf.js';
import { readProperties } from '../../edit/document/properties.js';
import { listFields } from '../../edit/forms/list-fields.js';
import { type PageRanges, selectPages } from '../../edit/page-ranges.js';
import { claimName } from '../../edit/standards/claims.js';
import { readLigatures } from '../../pdfium/read-ligatures.js';
import { chosenPages, withDocument } from '../../pdfium/with-document.js';
import type { ToolContext, ToolInput, ToolResult } from '../../tool.js';
import { forEachAsPdf } from '../convert/to-pdf.js';
import { bookmarkEntries } from '../properties/bookmark-entries.js';
import { type FileFacts, isLanguageTag, isReservedKey, type PropertiesOptions } from '../properties/descriptor.js';
import type { ExtractOptions } from './descriptor.js';
import { extractAttachments } from './extract-attachments.js';
import { extractText } from './extract-text.js';
import { extractTables } from './tables/extract-tables.js';

export function extract(inputs: ToolInput[], options: ExtractOptions, context: ToolContext): Promise<ToolResult> {
  const { strict = true } = options;
  // Only OCR writes a PDF, and only `properties` says whether the file is encrypted.
  const toPdf = { ...options, keep_office_password: options.kind === 'ocr' || options.kind === 'properties' };
  return forEachAsPdf(inputs, context, toPdf, async (pdf, stem) => {
    // No PDF is written from it, and `properties` reports whether it is encrypted.
    const open = () => openPdf({ ...pdf, dropsProtection: false }, context.maxPages);
    if (options.kind === 'properties') return extractProperties(await open(), stem);
    if (options.kind === 'fields') return extractFields(await open(), stem, options.pages);
    if (options.kind === 'attachments') return extractAttachments(await open());
    return withDocument(pdf, context.maxPages, async (opened) => {
      const document = { ...opened, ligatures: await readLigatures(pdf) };
      const pages = chosenPages(document, options.pages);
      if (options.kind === 'text') return extractText(document, pages, stem, strict);
      if (options.kind === 'tables') return extractTables(document, pages, stem, strict);
      const { extractByOcr } = await import('./ocr/extract-by-ocr.js');
      return extractByOcr(pdf, document, pages, stem, options, context);
    });
  });
}

/** The result is valid as the options of the `properties` tool. A property that the file lacks is left out. */
function extractProperties(document: PdfDocument, stem: string): ToolResult {
  const { keywords, language, copyrighted, trapped, custom = {}, ...texts } = readProperties(document);
  const found: Partial<PropertiesOptions> & FileFacts = {
    ...texts,
    keywords: keywords?.split(/\s*[,;]\s*/).filter(Boolean),
    language: language && isLanguageTag(language) ? language : undefined,
    copyrighted: copyrighted === undefined ? undefined : copyrighted.toLowerCase() === 'true',
    trapped: (['true', 'false', 'unknown'] as const).find((state) => state === trapped?.toLowerCase()),
    custom: Object.fromEntries(Object.entries(custom).filter(([key]) => !isReservedKey(key))),
    bookmarks: bookmarkEntries(document),
    pages: document.pages.length,
    pdf_version: document.version.toFixed(1),
    tagged: document.catalog.has('StructTreeRoot'),
    encrypted: document.encrypted,
    claims: document.claims.map(claimName),
  };
  return jsonResult(stem, found);
}

function extractFields(document: PdfDocument, stem: string, pages: PageRanges = 'all'): ToolResult {
  return jsonResult(stem, listFields(document, selectPages(document, pages, 'options.pages')));
}

function jsonResult(stem: string, found: object): ToolResult {
  const bytes = Buffer.from(`${JSON.stringify(found, null, 2)}\n`);
  return { outputs: [{ name: `${stem}.json`, bytes, contentType: 'application/json', pages: null }], warnings: [] };
}
