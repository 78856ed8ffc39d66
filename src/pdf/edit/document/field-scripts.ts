// Scripts find form fields by name, so they must follow when a field is renamed or left out.
import { type PdfDict, PdfStream, PdfString } from '@libpdf/core';
import { decodeStream } from './decode-stream.js';

/** The JavaScript of an action. Empty for any other dictionary. */
export function scriptOf(action: PdfDict | undefined): string {
  const script = action?.get('JS');
  if (script instanceof PdfStream) return new PdfString(decodeStream(script) ?? new Uint8Array()).asString();
  return script instanceof PdfString ? script.asString() : '';
}

const quoted = String.raw`(?:"[^"\\]*"|'[^'\\]*')`;
const quotedList = String.raw`${quoted}(?:\s*,\s*${quoted})*`;
/** The calls that form editors write: `getField("net")`, and `AFSimple_Calculate("SUM", names)`. */
const literalCall = new RegExp(
  String.raw`\b(getField\s*\(|AFSimple_Calculate\s*\(\s*${quoted}\s*,(?:\s*new\s+Array\s*\(|\s*\[)?)(\s*${quotedList})(?=\s*[)\]])`,
  'g',
);
const anyCall = /\b(getField|getNthFieldName|AFSimple_Calculate|removeField|resetForm|submitForm)\b/;

export const usesFields = (script: string): boolean => anyCall.test(script);

/** The script with each field's name replaced. Undefined where it works out a name as it runs. */
export function mapFieldNames(script: string, map: (name: string) => string): string | undefined {
  if (usesFields(script.replace(literalCall, ''))) return undefined;
  return script.replace(literalCall, (_, call: string, names: string) => {
    // Without an array, AFSimple_Calculate takes its names as one text with commas.
    const name = call.endsWith(',') ? /[^,\s](?:[^,]*[^,\s])?/g : /.+/g;
    const mapped = (text: string): string =>
      `${text[0]}${text.slice(1, -1).replace(name, (found) => map(found))}${text[0]}`;
    return call + names.replace(new RegExp(quoted, 'g'), mapped);
  });
}
