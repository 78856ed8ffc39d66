import { invalid } from '../../platform/api-error.js';
import type { SignatureField } from '../schemas.js';

/** What a signer wrote in each of their text fields, each on one line. */
export function checkValues(fields: SignatureField[], given: Record<string, string>): Record<string, string> {
  const values: Record<string, string> = {};
  for (const { name, required, max_length = 0 } of fields) {
    if (name === undefined) continue;
    const value = (given[name] ?? '').replace(/[\s\p{Cc}]+/gu, ' ').trim();
    if (required && !value) throw invalid(`values.${name}`, 'is required.');
    if (value.length > max_length) {
      throw invalid(`values.${name}`, `is too long for its box. Shorten it to ${max_length} characters.`);
    }
    values[name] = value;
  }
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(values, name));
  if (unknown !== undefined) {
    const known = Object.keys(values).join(', ') || 'none';
    throw invalid(`values.${unknown.slice(0, 100)}`, `is not one of this signer's text fields, which are: ${known}.`);
  }
  return values;
}
