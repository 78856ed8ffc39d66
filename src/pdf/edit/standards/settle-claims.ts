import { PdfArray, PdfDict } from '@libpdf/core';
import { type PdfDocument, reachableFrom } from '../document/objects.js';
import { isAccessibility, isPdfA1, withdrawClaims } from './claims.js';

function passesPdfA1Limits({ catalog }: PdfDocument): boolean {
  return [...reachableFrom(catalog)].some(
    (object) =>
      (object instanceof PdfArray && object.length > 8191) || (object instanceof PdfDict && object.size > 4095),
  );
}

/** Withdraws the claims that the edited document cannot meet as a whole, whichever tool made it. */
export function settleClaims(document: PdfDocument): void {
  if (document.protection) {
    const reason =
      'an encrypted file cannot meet it. Keep a copy without a password or restrictions where you need it.';
    withdrawClaims(document, (claim) => !isAccessibility(claim), reason);
  }
  if (document.claims.some(isPdfA1) && passesPdfA1Limits(document)) {
    const reason =
      'the output has a longer list of fields, tags or resources than it allows. Use PDF/A-2, or fewer pages.';
    withdrawClaims(document, isPdfA1, reason);
  }
}
