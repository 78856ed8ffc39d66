import { PdfDict, type PdfObject } from '@libpdf/core';
import { assign, dict, dictsIn, indirect, type PdfDocument } from '../document/objects.js';
import { buildNameTree, buildNumberTree, readNameTree, readNumberTree } from '../document/trees.js';

/** Joins the structure trees that screen readers follow. Pages find their tags by numbers, which must not clash. */
export function joinTags(documents: PdfDocument[]): PdfDict | undefined {
  const roots = documents.flatMap(({ catalog }) => catalog.getDict('StructTreeRoot') ?? []);
  if (roots.length === 0) return undefined;
  const parents = new Map<number, PdfObject>();
  for (const { catalog, dicts } of documents) {
    const own = readNumberTree(catalog.getDict('StructTreeRoot')?.get('ParentTree'));
    for (const owner of dicts) {
      for (const key of ['StructParents', 'StructParent']) {
        const number = owner.getNumber(key);
        if (!number) continue;
        const parent = own.get(number.value);
        assign(owner, { [key]: parent && parents.size });
        if (parent) parents.set(parents.size, parent);
      }
    }
  }
  // Where files disagree on a role, a class or an id, the earlier one wins.
  const latestFirst = roots.toReversed();
  const union = (key: string): PdfDict => new PdfDict(latestFirst.flatMap((root) => [...(root.getDict(key) ?? [])]));
  const elements = roots.flatMap((root) => dictsIn(root.get('K')));
  const joined = indirect(
    dict({
      Type: 'StructTreeRoot',
      K: elements,
      ParentTree: buildNumberTree(parents),
      ParentTreeNextKey: parents.size,
      RoleMap: union('RoleMap'),
      ClassMap: union('ClassMap'),
      IDTree: buildNameTree(new Map(latestFirst.flatMap((root) => [...readNameTree(root.get('IDTree'))]))),
    }),
  );
  for (const element of elements) indirect(element).set('P', joined);
  return joined;
}
