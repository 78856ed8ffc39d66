import { describe, finite, isBlank, plain } from './values.js';

type Mark = '.' | ',';

const asInJson = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** The digits with a point as their decimal mark, if they are well formed under the given mark. */
function withMark(digits: string, mark: Mark): string | undefined {
  const [whole = '', fraction = '0', extra] = digits.split(mark);
  const grouped = /^[1-9]\d{0,2}([.,' ])(?:(?:\d{3}\1)*|(?:\d{2}\1)*)\d{3}$/.test(whole);
  if (extra !== undefined || !/^\d+$/.test(fraction) || !(grouped || /^\d*$/.test(whole))) return undefined;
  return `${whole.replace(/\D/g, '') || 0}.${fraction}`;
}

/** Every number that the text can mean, as spreadsheets write them. */
export function readings(given: string, marks: Mark[] = ['.', ',']): string[] {
  if (given.length > 400) return [];
  const text = given.trim().replace(/\s/g, ' ').replaceAll('’', "'").replace('−', '-');
  // In much of Europe, 1.234 is a thousand and more.
  if (marks.length === 2 && asInJson.test(text) && !/^[+-]?[1-9]\d{0,2}\.\d{3}$/.test(text)) return [text];
  const signed = text.replace(/^\((.*)\)$/, '-$1').replace(/ ?\p{Sc} ?/u, (sign, at, all) => {
    return /\d/.test(all.slice(0, at)) && at + sign.length < all.length ? sign : '';
  });
  const [, sign, digits] = /^([+-]?)([\d.,' ]*\d)$/.exec(signed) ?? [];
  if (!digits) return [];
  return [...new Set(marks.flatMap((mark) => withMark(digits, mark) ?? []))].map((reading) => sign + reading);
}

/** A number, or text that can mean only one. Anything else is an error, never 0. */
export function readNumber(given: unknown, mark?: Mark): number {
  const value = plain(given);
  if (typeof value === 'number') return finite(value);
  if (isBlank(value)) {
    throw new Error('A number is needed, but the value is missing or empty. Check its name, or add |default(0).');
  }
  const [first, second] = typeof value === 'string' ? readings(value, mark && [mark]) : [];
  if (first === undefined) throw new Error(`${describe(value)} is not a number. Write it like 1234.50.`);
  if (second !== undefined) {
    throw new Error(
      `${describe(value)} could mean ${Number(first)} or ${Number(second)}. Send it as a JSON number, or name its ` +
        "decimal mark with |parse_number('.') or |parse_number(',').",
    );
  }
  const number = finite(Number(first));
  if (Math.abs(number) >= 1e13 && String(number) !== first.replace(/^\+|(\.\d*?[1-9])0+$|\.0*$/g, '$1')) {
    throw new Error(`${describe(value)} has too many digits to calculate with exactly. Print it as text.`);
  }
  return number;
}
