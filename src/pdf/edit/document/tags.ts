// The structure tree: the tags that screen readers follow.
import { PdfDict, type PdfObject } from '@libpdf/core';
import { items } from './objects.js';

/** A tag's other children are pieces of content: a number or a reference to marked content, or to an annotation. */
export function isTag(kid: PdfObject | undefined): kid is PdfDict {
  return kid instanceof PdfDict && kid.has('S') && !kid.has('MCID') && !kid.has('Obj');
}

/** Every tag under the root, in reading order. */
export function tagsUnder(root: PdfDict | undefined): PdfDict[] {
  const tags = new Set<PdfDict>();
  const pending = items(root?.get('K')).reverse();
  while (pending.length > 0) {
    const kid = pending.pop();
    if (!isTag(kid) || tags.has(kid)) continue;
    tags.add(kid);
    for (const below of items(kid.get('K')).reverse()) pending.push(below);
  }
  return [...tags];
}

/** What a tag stands for, such as `H1` for a word processor's `Heading 1`. */
export function roleOf(tag: PdfDict, root: PdfDict | undefined): string {
  const roles = new Set([tag.getName('S')?.value ?? '']);
  for (const role of roles) roles.add(root?.getDict('RoleMap')?.getName(role)?.value ?? role);
  return [...roles].at(-1) ?? '';
}

/** The page on which a tag's content starts. */
export function firstPageOf(tag: PdfDict): PdfDict | undefined {
  const line = new Set([tag]);
  for (const member of line) {
    const page = member.getDict('Pg');
    if (page) return page;
    const [kid] = items(member.get('K'));
    if (kid instanceof PdfDict) line.add(kid);
  }
  return undefined;
}
