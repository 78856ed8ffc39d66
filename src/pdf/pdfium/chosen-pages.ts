import { type PageRanges, selectPages } from '../edit/page-ranges.js';
import type { OpenDocument } from './with-document.js';

/** The numbers of the pages that a `pages` option names. */
export function chosenPages({ name, pageCount }: OpenDocument, ranges: PageRanges = 'all'): number[] {
  return selectPages(
    { name, pages: Array.from({ length: pageCount }, (_, index) => index + 1) },
    ranges,
    'options.pages',
  );
}
