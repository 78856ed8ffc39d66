import { findClaim, isEarlyEdition } from '../standards/claims.js';
import { stateClaims } from '../standards/stated-claims.js';
import { createEncryption } from './create-encryption.js';
import { decodeStream } from './decode-stream.js';
import { type PdfDocument, stream, streamAt } from './objects.js';
import { type WriteOptions, writePdf } from './write-pdf.js';

/** Writes an edited document with its protection and its claims, in the form that those claims demand. */
export function writeDocument(document: PdfDocument, substitute?: WriteOptions['substitute']): Buffer {
  stateClaims(document);
  const { catalog, claims, protection } = document;
  const archivePart = findClaim(document, 'PDF/A')?.part;
  const needsVersion1 = Number(archivePart) < 4 || findClaim(document, 'PDF/UA')?.part === '1';
  const version = needsVersion1 ? Math.min(document.version, 1.7) : document.version;
  const metadata = streamAt(catalog, 'Metadata');
  // PDF/A-1 wants its metadata readable as it is, and programs that encrypt a file also compress that.
  const plain = archivePart === '1' && metadata?.has('Filter') && decodeStream(metadata);
  if (plain) catalog.set('Metadata', stream(plain, { Type: 'Metadata', Subtype: 'XML' }));
  // PDF/A-4 allows an information dictionary only to date an editor's private data.
  const info = archivePart === '4' && !catalog.has('PieceInfo') ? undefined : document.info;
  return writePdf(
    { ...document, version, info },
    { substitute, encryption: protection && createEncryption(protection), unpacked: claims.some(isEarlyEdition) },
  );
}
