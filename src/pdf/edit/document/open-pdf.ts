import { PdfArray, type PdfDict, PdfStream, PdfString } from '@libpdf/core';
import { WorkError } from '../../../platform/errors.js';
import { passwordError } from '../../password-error.js';
import type { ToolInput } from '../../tool.js';
import { withdrawClaims } from '../standards/claims.js';
import { readClaims } from '../standards/stated-claims.js';
import { filtersOf } from './decode-stream.js';
import { assign, items, latin1, type PdfDocument, valuesOf } from './objects.js';
import { readPages, setPages } from './page-tree.js';
import { missing, type ParsedPdf, parsePdf } from './parse-pdf.js';
import { readProtection, withoutPassword } from './protection.js';

function damaged(name: string, how: string): WorkError {
  return new WorkError('invalid_pdf', `"${name}" is damaged: ${how}. Send a complete copy of the file.`);
}

/** The bytes from the PDF header on. A truncated file is refused, since repairing it would silently lose pages. */
function wholePdf({ name, bytes }: ToolInput): Buffer {
  const all = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const start = all.subarray(0, 1024).indexOf('%PDF-');
  if (start < 0) {
    const message = `"${name}" is ${all.length === 0 ? 'empty' : 'not a PDF'}. Send a PDF; the convert tool makes one from other files.`;
    throw new WorkError('unsupported_file', message);
  }
  const end = all.lastIndexOf('startxref');
  if (end < 0 || /\d\s+obj\b/.test(latin1(all.subarray(end, end + 4096)))) throw damaged(name, 'it is cut short');
  return all.subarray(start);
}

/** Undefined where the file's structure cannot be read. */
async function unlockAndParse(bytes: Buffer, { name, password }: ToolInput): Promise<ParsedPdf | undefined> {
  // Try the empty password first, to tell a file that needs a password from one that was merely sent with its owner's.
  const attempts = [...new Set(['', password, password?.normalize('NFKC')])].flatMap((text) =>
    text === undefined ? [] : [{ text, asLatin1: false }],
  );
  if (password && /[\xa0-\xff]/.test(password)) attempts.push({ text: password, asLatin1: true });
  for (const { text, asLatin1 } of attempts) {
    try {
      const parsed = await parsePdf(bytes, text, asLatin1);
      if (parsed) return parsed;
    } catch {
      // Where the catalog itself is encrypted, a wrong password fails just as a broken file does.
      if (!bytes.includes('/Encrypt')) return undefined;
    }
  }
  if (!/\/Filter\s*\/Standard/.test(latin1(bytes))) {
    const message = `"${name}" is locked with a certificate or by rights management, not a password. Send an unlocked copy.`;
    throw new WorkError('unsupported_file', message);
  }
  throw passwordError(name, password);
}

function hasLostContent(page: PdfDict): boolean {
  const contents = page.get('Contents');
  return contents instanceof PdfArray ? contents.toArray().includes(missing) : contents === missing;
}

/**
 * Only lost fonts and images count. Other dangling references are common in valid files, where an editor has deleted
 * the target.
 */
function hasLostResources(owner: PdfDict): boolean {
  const resources = owner.getDict('Resources');
  const parts = [
    owner.get('Resources'),
    ...valuesOf(resources?.getDict('Font')),
    ...valuesOf(resources?.getDict('XObject')),
  ];
  return parts.includes(missing);
}

interface Reading extends ParsedPdf {
  catalog: PdfDict;
  pages: PdfDict[];
  complete: boolean;
}

/** Undefined where a page, or what is written on it, is missing. */
async function read(bytes: Buffer, input: ToolInput): Promise<Reading | undefined> {
  const parsed = await unlockAndParse(bytes, input);
  const catalog = parsed?.trailer.getDict('Root');
  const pages = catalog && readPages(catalog);
  if (!parsed || !catalog || !pages?.length || pages.some(hasLostContent)) return undefined;
  const distinct = new Map(pages.map((page) => [page.get('Resources'), page]));
  const complete = !parsed.misplaced && ![...distinct.values()].some(hasLostResources);
  return { ...parsed, catalog, pages, complete };
}

async function readOrRepair(input: ToolInput): Promise<Reading> {
  const bytes = wholePdf(input);
  let reading = await read(bytes, input);
  if (reading?.complete && !reading.pdf.recoveredViaBruteForce) return reading;
  if (/\/Encrypt\s*(\d+\s+\d+\s+R|<<)/.test(latin1(bytes))) {
    // Scanning for objects does not find the encryption key, and would treat encrypted bytes as content.
    if (!reading?.pdf.isEncrypted) throw damaged(input.name, 'it is encrypted, and parts of it cannot be found');
  } else if (!reading?.complete) {
    // Cut off the pointer to the faulty cross-reference table, so that the parser finds the objects by scanning.
    const scanned = await read(bytes.subarray(0, bytes.lastIndexOf('startxref')), input);
    if (scanned?.complete || !reading) reading = scanned;
  }
  if (!reading) throw damaged(input.name, 'pages or their content are missing');
  return reading;
}

/** Rewriting a file invalidates its signatures, and a viewer would report one that was left in place as tampering. */
function removeSignatures(catalog: PdfDict, dicts: PdfDict[]): boolean {
  const signed = dicts.filter((field) => field.getDict('V')?.has('ByteRange'));
  for (const field of signed) field.delete('V');
  catalog.delete('Perms');
  catalog.delete('DSS');
  catalog.getDict('AcroForm')?.delete('SigFlags');
  return signed.length > 0;
}

/** Acrobat marks unencrypted metadata with a Crypt filter, which would be wrong in any file that we write. */
function removeCryptFilters(dicts: PdfDict[]): void {
  for (const target of dicts) {
    if (!(target instanceof PdfStream) || filtersOf(target)[0] !== 'Crypt') continue;
    for (const key of ['Filter', 'DecodeParms']) {
      const rest = items(target.get(key)).slice(1);
      assign(target, { [key]: rest.length > 0 ? rest : undefined });
    }
  }
}

export function checkPageLimit(subject: string, pages: number, maxPages: number): void {
  if (pages <= maxPages) return;
  throw new WorkError('too_many_pages', `${subject} ${pages} pages, and the limit is ${maxPages}. Send fewer pages.`);
}

export async function openPdf(input: ToolInput, maxPages: number): Promise<PdfDocument> {
  const { name, dropsProtection } = input;
  const { pdf, password, trailer, dicts, catalog, pages, complete } = await readOrRepair(input);
  checkPageLimit(`"${name}" has`, pages.length, maxPages);
  setPages(catalog, pages);
  removeCryptFilters(dicts);
  const id = trailer.getArray('ID')?.at(0);
  const laterVersion = Number(catalog.getName('Version')?.value) || 0;
  catalog.delete('Version');
  const info = trailer.getDict('Info');
  const protection = readProtection(pdf, password, input.password);
  const document: PdfDocument = {
    name,
    version: Math.max(Number(pdf.version), laterVersion),
    catalog,
    info,
    id: id instanceof PdfString ? id.bytes : undefined,
    pages,
    dicts,
    encrypted: pdf.isEncrypted && !dropsProtection && !input.quietAboutProtection,
    protection: dropsProtection ? withoutPassword(protection) : protection,
    ...readClaims(name, catalog, info),
    signed: removeSignatures(catalog, dicts),
    damaged: pdf.recoveredViaBruteForce || !complete,
  };
  if (!complete)
    withdrawClaims(document, () => true, `"${name}" has lost some of its objects. Send a complete copy of the file.`);
  return document;
}

/** Viewers draw such a form from its XFA data. Its pages only hold a note such as "Please wait". */
export function refuseDynamicForm({ name, catalog }: PdfDocument): void {
  if (!catalog.getBool('NeedsRendering')?.value || !catalog.getDict('AcroForm')?.has('XFA')) return;
  const message = `"${name}" is a dynamic XFA form, whose pages are only a placeholder. Print it to PDF in Adobe Reader, and send that.`;
  throw new WorkError('unsupported_file', message);
}
