import type { PdfDict } from '@libpdf/core';
import { ancestry, widgetsOn } from '../document/form-fields.js';
import { assign, dict, dictsIn, indirect } from '../document/objects.js';

/** The form cut down to some pages. `fields` holds what to write for each field above their widgets. */
export function selectFields(
  source: PdfDict | undefined,
  pages: PdfDict[],
): { form: PdfDict | undefined; fields: Map<PdfDict, PdfDict> } {
  const members = new Set(pages.flatMap(widgetsOn).flatMap(ancestry));
  const fields = new Map<PdfDict, PdfDict>();
  const roots: PdfDict[] = [];
  for (const member of members) {
    const parent = member.getDict('Parent');
    if (!parent) {
      roots.push(member);
      continue;
    }
    const copy = fields.get(parent) ?? assign(parent.clone(), { Kids: [] });
    copy.getArray('Kids')?.push(member);
    fields.set(parent, copy);
  }
  for (const [field, copy] of fields) {
    // A group of buttons finds each one's value by its place among the children.
    if (field.has('Opt')) assign(copy, { Kids: dictsIn(field.get('Kids')).filter((kid) => members.has(kid)) });
  }
  if (roots.length === 0) return { form: undefined, fields };
  const calculated = dictsIn(source?.get('CO')).filter((field) => members.has(field));
  // XFA holds every page's values.
  return {
    form: indirect(assign(source?.clone() ?? dict(), { Fields: roots, CO: calculated, XFA: undefined })),
    fields,
  };
}
