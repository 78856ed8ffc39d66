import { childTexts } from '../../platform/json-text.js';

/**
 * Reads valid JSON for a template. Lists and objects become Maps, which have no inherited properties to reach.
 * `JSON.parse` alone would sort keys such as "2025" and "2024", and change the last digits of a long id.
 */
export function readData(json: string): unknown {
  if (json.startsWith('[')) return new Map(childTexts(json).map((item, index) => [index, readData(item)]));
  if (json.startsWith('{')) {
    const texts = childTexts(json);
    const members = new Map<string, unknown>();
    for (let at = 0; at < texts.length; at += 2) {
      members.set(JSON.parse(texts[at] as string), readData(texts[at + 1] as string));
    }
    return members;
  }
  const value: unknown = JSON.parse(json);
  return /^-?\d+$/.test(json) && !Number.isSafeInteger(value) ? json : value;
}
