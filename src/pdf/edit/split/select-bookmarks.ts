import type { PdfDict } from '@libpdf/core';
import type { Bookmark } from '../document/bookmarks.js';
import { targetPage } from '../document/destinations.js';
import { assign } from '../document/objects.js';

interface Entry {
  item: PdfDict;
  parent: Entry | undefined;
  order: number;
}

/** The selector gives the bookmarks that lead to some pages, under their headings, in their first order. */
export function createBookmarkSelector(bookmarks: Bookmark[]): (pages: PdfDict[]) => Bookmark[] {
  const byPage = new Map<PdfDict | undefined, Entry[]>();
  let order = 0;
  const index = ({ item, children }: Bookmark, parent?: Entry): void => {
    const entry = { item, parent, order: order++ };
    const page = targetPage(item);
    if (!byPage.get(page)?.push(entry)) byPage.set(page, [entry]);
    for (const child of children) index(child, entry);
  };
  for (const bookmark of bookmarks) index(bookmark);

  return (pages) => {
    const leading = new Set(pages.flatMap((page) => byPage.get(page) ?? []));
    const entries = new Set(leading);
    for (const entry of entries) entries.add(entry.parent ?? entry);
    const top: Bookmark[] = [];
    const childrenOf = new Map<Entry | undefined, Bookmark[]>([[undefined, top]]);
    for (const entry of [...entries].sort((a, b) => a.order - b.order)) {
      const item = leading.has(entry) ? entry.item : assign(entry.item.clone(), { Dest: undefined, A: undefined });
      const children: Bookmark[] = [];
      childrenOf.set(entry, children).get(entry.parent)?.push({ item, children });
    }
    return top;
  };
}
