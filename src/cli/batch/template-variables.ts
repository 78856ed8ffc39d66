import { EACH, findUses, type Use } from '../../templates/sandbox/find-uses.js';
import { CliError, exitCodes } from '../cli-error.js';

export interface Variable {
  /** Such as `total`, `customer.name` or, in each item of a list, `lines.[].price`. */
  path: string;
  uses: Use[];
  isList: boolean;
  /** The template would fail, or leave something out, without it. */
  required: boolean;
}

/** Names that differ only in letter case, accents, spaces or punctuation are the same column. */
export const fold = (name: string): string =>
  name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036f]|[^\p{L}\p{M}\p{N}]/gu, '');

/** How the path of everything in a list's items starts. */
export const itemPath = (list: string): string => `${list}.${EACH}`;

function usesIn(part: string, code: string | null | undefined): Use[] {
  try {
    return findUses(code ?? '');
  } catch (error) {
    const { rootMessage, location } = error as { rootMessage?: string; location?: { line: number } };
    if (!rootMessage || !location) throw error;
    throw new CliError(
      `Line ${location.line} of the ${part}: ${rootMessage}`,
      exitCodes.failed,
      'template_syntax_error',
    );
  }
}

/** The Twig of a template, by part. */
export type TemplateSource = Partial<Record<'template' | 'header' | 'footer', string | null>>;

/** The values that a template asks for. */
export function templateVariables(source: TemplateSource): Variable[] {
  const found = Object.entries(source).flatMap(([part, code]) => usesIn(part, code));
  // Only an item of a list has fields, as in lines[0].price.
  const implied = found.flatMap((use) =>
    use.path
      .slice(0, -1)
      .flatMap((step, at): Use[] => (step === EACH ? [{ ...use, as: 'list', path: use.path.slice(0, at) }] : [])),
  );
  const all = [...implied, ...found];
  const lists = new Set(all.filter(({ as }) => as === 'list').map(({ path }) => path.join('.')));
  const usesByPath = new Map<string, Use[]>();
  for (const use of all) {
    const holder = use.path.slice(0, -1).join('.');
    // name|first and name|join work on text too.
    const path = use.path.at(-1) === EACH && !lists.has(holder) ? holder : use.path.join('.');
    usesByPath.get(path)?.push(use) ?? usesByPath.set(path, [use]);
  }
  return [...usesByPath].map(([path, uses]) => ({
    path,
    uses,
    isList: lists.has(path),
    // A test does not excuse a list: rows that were meant for it would each give a document with nothing in it.
    required: uses.some(({ as, hasDefault, isGuarded }) => !hasDefault && (as === 'list' || !isGuarded)),
  }));
}
