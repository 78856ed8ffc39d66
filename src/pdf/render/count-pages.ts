/**
 * The page count of a PDF that Chromium wrote, which has one plain cross-reference table. Following it reads a few
 * hundred bytes, and unlike a search it cannot be misled by the contents of an image.
 */
export function countPages(pdf: Buffer): number {
  const numberAfter = (key: string, from: number): number => {
    const start = pdf.indexOf(key, from, 'latin1') + key.length;
    return Number.parseInt(pdf.toString('latin1', start, start + 16), 10);
  };
  const table = numberAfter('startxref', pdf.lastIndexOf('startxref'));
  const entries = pdf.indexOf('0000000000 65535 f', table);
  const offsetOf = (object: number): number => numberAfter('', entries + object * 20);
  const catalog = offsetOf(numberAfter('/Root ', table));
  const pages = numberAfter('/Count ', offsetOf(numberAfter('/Pages ', catalog)));
  if (!(pages > 0)) throw new Error('The browser wrote a PDF whose pages cannot be counted');
  return pages;
}
