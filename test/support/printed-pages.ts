// What Poppler finds on the pages of a rendered PDF.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { judge, type Pdf, pagePixels } from './pdf-judges.js';

/** An 80 by 80 pixel PNG. */
export const redSquare = await sharp({ create: { width: 80, height: 80, channels: 3, background: '#f00' } })
  .png()
  .toBuffer();

/** A font that no page uses unless it asks. `pdffonts` calls it LiberationMono. */
export const monoFont = readFileSync(execFileSync('fc-match', ['-f', '%{file}', 'Liberation Mono']));

export const fontsOf = (pdf: Pdf): string => `${judge('pdffonts', pdf, (path) => [path]).stdout}`;

/** With their boxes, in points from the top left. */
export function words(pdf: Pdf, page = 1) {
  const xml = `${judge('pdftotext', pdf, (path) => ['-bbox', '-f', `${page}`, '-l', `${page}`, path, '-']).stdout}`;
  return [...xml.matchAll(/xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</g)].map(
    ([, left, top, right, bottom, text]) => ({ text, left: +left, top: +top, right: +right, bottom: +bottom }),
  );
}

export const isRed = (red: number, green: number): boolean => red > 200 && green < 50;
export const isBlue = (red: number, _green: number, blue: number): boolean => blue > 200 && red < 100;

export function countPixels(pdf: Pdf, matches: (red: number, green: number, blue: number) => boolean, page = 1) {
  const { data } = pagePixels(pdf, { page });
  let count = 0;
  for (let at = 0; at < data.length; at += 3) count += Number(matches(data[at], data[at + 1], data[at + 2]));
  return count;
}
