import { findClaim, isEarlyEdition } from '../standards/claims.js';
import { stateClaims } from '../standards/stated-claims.js';
import { createEncryption } from './create-encryption.js';
import type { PdfDocument } from './objects.js';
import { type WriteOptions, writePdf } from './write-pdf.js';

/** Writes an edited document with its protection and its claims, in the form that those claims demand. */
export function writeDocument(document: PdfDocument, substitute?: WriteOptions['substitute']): Buffer {
  stateClaims(document);
  const { catalog, claims, protection } = document;
  const archivePart = findClaim(document, 'PDF/A')?.part;
  const needsVersion1 = Number(archivePart) < 4 || findClaim(document, 'PDF/UA')?.part === '1';
  const version = needsVersion1 ? Math.min(document.version, 1.7) : document.version;
  // PDF/A-4 allows an information dictionary only to date an editor's private data.
  const info = archivePart === '4' && !catalog.has('PieceInfo') ? undefined : document.info;
  return writePdf(
    { ...document, version, info },
    { substitute, encryption: protection && createEncryption(protection), unpacked: claims.some(isEarlyEdition) },
  );
}
