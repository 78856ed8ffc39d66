import type { Mark } from '../../pdf/index.js';
import type { SignatureField } from '../schemas.js';
import { fieldsOf, valuesOf } from '../stored-request.js';
import type { SignerRow } from '../tables.js';
import { readableDate } from '../wording.js';

/** What stands in a field of someone who has signed. A drawn signature reads as their name. */
export function textIn({ type, name = '' }: SignatureField, signer: SignerRow): string {
  if (type === 'signature') return signer.typed_name ?? signer.name;
  return type === 'date' ? readableDate(signer.answered_at as number) : (valuesOf(signer)?.[name] ?? '');
}

export function collectMarks(signer: SignerRow, addedPlace?: SignatureField, image?: Uint8Array): Mark[] {
  return [...fieldsOf(signer), ...(addedPlace ? [addedPlace] : [])].map((field): Mark => {
    const { type, page, x, y, width, height } = field;
    const box = { page, x, y, width, height };
    if (type === 'signature' && image) return { ...box, kind: 'drawn_signature', image };
    return { ...box, kind: type === 'signature' ? 'typed_signature' : 'text', text: textIn(field, signer) };
  });
}
