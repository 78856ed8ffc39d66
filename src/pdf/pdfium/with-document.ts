import { WorkError } from '../../platform/errors.js';
import { type PageRanges, selectPages } from '../edit/page-ranges.js';
import { passwordError } from '../password-error.js';
import type { ToolInput } from '../tool.js';
import { discardPdfium, loadPdfium, type Pdfium } from './load-pdfium.js';
import type { Ligatures } from './read-ligatures.js';

export interface OpenDocument {
  api: Pdfium;
  handle: number;
  form: number;
  name: string;
  pageCount: number;
  /** Needed only to read text. */
  ligatures?: Ligatures;
}

const needsPassword = 4;
/** An instance that grew past this is dropped, so that one large file does not hold memory for later jobs. */
const keptBytes = 128 * 1024 * 1024;

export function damagedPdf(name: string, cause?: unknown): WorkError {
  return new WorkError('invalid_pdf', `"${name}" is damaged or is not a PDF. Send a complete PDF.`, undefined, {
    cause,
  });
}

/** PDFium opens a truncated file without an error, so its lost pages would go unnoticed. */
function isCutShort(bytes: Uint8Array): boolean {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const lastIndex = file.lastIndexOf('startxref');
  return lastIndex < 0 || file.includes('endobj', lastIndex);
}

function load(api: Pdfium, data: number, { name, bytes, password }: ToolInput): number {
  // A file with only an owner password opens without one, whatever else was sent. AES-256 stores a password in
  // normal form, which PDFium does not make.
  for (const attempt of new Set(password ? [password, password.normalize('NFKC'), ''] : [''])) {
    const handle = api.FPDF_LoadMemDocument(data, bytes.length, attempt);
    if (handle) return handle;
    if (api.FPDF_GetLastError() !== needsPassword) throw damagedPdf(name);
  }
  throw passwordError(name, password);
}

/** Opens a PDF for as long as `use` runs, and frees it afterwards. */
export async function withDocument<T>(
  input: ToolInput,
  maxPages: number,
  use: (document: OpenDocument) => T | Promise<T>,
): Promise<T> {
  const api = await loadPdfium();
  const { name, bytes } = input;
  const data = api.pdfium.wasmExports.malloc(bytes.length + 1);
  const cleanups = [() => api.pdfium.wasmExports.free(data)];
  try {
    if (isCutShort(bytes)) throw damagedPdf(name);
    api.pdfium.HEAPU8.set(bytes, data);
    const handle = load(api, data, input);
    cleanups.unshift(() => api.FPDF_CloseDocument(handle));
    const pageCount = api.FPDF_GetPageCount(handle);
    if (pageCount < 1) throw damagedPdf(name);
    if (pageCount > maxPages) {
      throw new WorkError(
        'too_many_pages',
        `"${name}" has ${pageCount} pages; the limit is ${maxPages}. Split it first.`,
      );
    }
    const formInfo = api.PDFiumExt_OpenFormFillInfo();
    const form = api.PDFiumExt_InitFormFillEnvironment(handle, formInfo);
    cleanups.unshift(() => {
      api.PDFiumExt_ExitFormFillEnvironment(form);
      api.PDFiumExt_CloseFormFillInfo(formInfo);
    });
    return await use({ api, handle, form, name, pageCount });
  } catch (error) {
    if (!(error instanceof Error && error.name === 'RuntimeError')) throw error;
    cleanups.length = 0;
    discardPdfium();
    throw damagedPdf(name, error);
  } finally {
    for (const cleanup of cleanups) cleanup();
    if (api.pdfium.HEAPU8.length > keptBytes) discardPdfium();
  }
}

/** The numbers of the pages that a `pages` option names. */
export function chosenPages({ name, pageCount }: OpenDocument, ranges: PageRanges = 'all'): number[] {
  return selectPages(
    { name, pages: Array.from({ length: pageCount }, (_, index) => index + 1) },
    ranges,
    'options.pages',
  );
}
