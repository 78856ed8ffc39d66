import { PdfDict, type PdfObject } from '@libpdf/core';
import { buildBookmarks, readBookmarks } from '../document/bookmarks.js';
import { createEncryption } from '../document/create-encryption.js';
import { resolveDestinations, targetPage } from '../document/destinations.js';
import { readFields } from '../document/form-fields.js';
import { assign, dict, dictsIn, type PdfDocument } from '../document/objects.js';
import { buildPageLabels, readPageLabels } from '../document/page-labels.js';
import { setPages } from '../document/page-tree.js';
import { buildNameTree } from '../document/trees.js';
import { writePdf } from '../document/write-pdf.js';
import { pruneResources } from './prune-resources.js';
import { createBookmarkSelector } from './select-bookmarks.js';
import { selectFields } from './select-fields.js';

const sharedKeys = ['Lang', 'ViewerPreferences', 'PageLayout', 'OutputIntents', 'OCProperties', 'Metadata', 'AF'];

function leadsOutOf(pages: Set<PdfDict>, annotation: PdfDict): boolean {
  const target = targetPage(annotation);
  return annotation.getName('Subtype')?.value === 'Link' && target !== undefined && !pages.has(target);
}

/** Indexes the document once, so that writing a part costs only as much as the part holds. It uses the document up. */
export function createPartWriter(document: PdfDocument): (pages: PdfDict[]) => Uint8Array {
  const { catalog: source } = document;
  const destinations = new Map(
    document.pages.map((page) => [page as PdfObject | undefined, new Map<string, PdfObject>()]),
  );
  for (const [name, target] of resolveDestinations(document)) destinations.get(target.at(0))?.set(name, target);
  const selectBookmarks = createBookmarkSelector(readBookmarks(source));
  const labels = new Map(readPageLabels(document).map((label, index) => [document.pages[index], label]));
  const annotations = new Map(document.pages.map((page) => [page, dictsIn(page.get('Annots'))]));
  // Whatever leads to one of these, be it a link, a reply or a button's action, must not bring it along.
  const ownedByPages = new Set<PdfObject>([source, ...readFields(document).all, ...[...annotations].flat(2)]);
  for (const owner of document.dicts) {
    if (owner.getName('Type')?.value === 'Page') ownedByPages.add(owner);
    // Tags and article threads run through the whole document, and hold text of other pages.
    for (const key of ['StructParents', 'StructParent']) owner.delete(key);
  }
  for (const page of document.pages) assign(page, { B: undefined, DPart: undefined });
  pruneResources(document);
  const { password } = document;
  const encryption = password ? createEncryption({ password }) : undefined;

  return (pages) => {
    const pageSet = new Set(pages);
    const kept = new Set<PdfObject>(pages);
    for (const page of pages) {
      const staying = (annotations.get(page) ?? []).filter((annotation) => !leadsOutOf(pageSet, annotation));
      for (const annotation of staying) kept.add(annotation);
      assign(page, { Annots: staying.length > 0 ? staying : undefined });
    }
    const { form, fields } = selectFields(source.getDict('AcroForm'), pages);
    const catalog = dict({
      Type: 'Catalog',
      Outlines: buildBookmarks(selectBookmarks(pages)),
      AcroForm: form,
      PageLabels: buildPageLabels(pages.flatMap((page) => labels.get(page) ?? [])),
      Names: dict({
        Dests: buildNameTree(new Map(pages.flatMap((page) => [...(destinations.get(page) ?? [])]))),
        EmbeddedFiles: source.getDict('Names')?.get('EmbeddedFiles'),
        JavaScript: source.getDict('Names')?.get('JavaScript'),
      }),
    });
    for (const key of sharedKeys) assign(catalog, { [key]: source.get(key) });
    setPages(catalog, pages);
    const substitute = (object: PdfObject): PdfObject | undefined => {
      if (kept.has(object) || !ownedByPages.has(object)) return object;
      return object instanceof PdfDict ? fields.get(object) : undefined;
    };
    return writePdf({ ...document, catalog, id: undefined }, { substitute, encryption });
  };
}
