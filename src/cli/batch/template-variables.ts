export interface Variable {
  /** Such as `total` or `customer.name`. */
  path: string;
  /** What the template takes it for, where it does more than print it. */
  kind: 'text' | 'number' | 'date';
  /** Printed somewhere, and nowhere tested or given a default. */
  required: boolean;
}

/** Names that differ only in letter case, accents, spaces or punctuation are the same column. */
export const fold = (name: string): string =>
  name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036f]|[^\p{L}\p{M}\p{N}]/gu, '');

const words = /^(true|false|null|none|not|and|or|in|is|if|else|matches|starts|ends|with|as|loop|_context|_self)$/i;
const path = /(?<![\p{L}\p{N}_.])[\p{L}_][\p{L}\p{N}_]*(?:\.[\p{L}\p{N}_]+)*/gu;
const harmless = String.raw`^\s*(?:\|\s*(?:trim|default\([^()]*\))\s*)*`;
const numberFilter = new RegExp(
  String.raw`${harmless}(?:\|\s*(?:abs|round|number_format|format_currency|format_\w*number)\b|[-+*/%<>])`,
);
const dateFilter = new RegExp(String.raw`${harmless}\|\s*(?:date|date_modify|format_date|format_datetime)\b`);
const declaration =
  /^\s*(?:set\s+([^=]+)|for\s+(.+?)\s+in\s|macro\s(.*)|import\s.*\sas\s(.*))|([\p{L}\w, ]+)\)?\s*=>/gsu;

/** The code inside each `{{ }}` and `{% %}`, with its strings emptied. */
function* tagsOf(source: string): Generator<{ code: string; prints: boolean }> {
  const tags = /\{#.*?(?:#\}|$)|\{%[-~\s]*verbatim.*?(?:endverbatim|$)|\{([{%])[-~]?(.*?)(?:[-~]?[}%]\}|$)/gs;
  for (const [, opening, code] of source.matchAll(tags)) {
    if (code) yield { code: code.replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/gs, "''"), prints: opening === '{' };
  }
}

/**
 * The values that a Twig template asks for. It goes by the look of the code. A use that it misses leaves the cell as
 * it was typed, and the server then reads that cell alone, or fails its row.
 */
export function templateVariables(source: string): Variable[] {
  const uses = new Map<string, Set<string>>();
  const declared = new Set<string>();
  for (const { code, prints } of tagsOf(source)) {
    for (const [, ...names] of code.matchAll(declaration)) {
      for (const [name] of names.join(' ').matchAll(path)) declared.add(name);
    }
    for (const { 0: name, index } of code.matchAll(path)) {
      const before = code.slice(Math.max(0, index - 40), index).trimEnd();
      const after = code.slice(index + name.length, index + name.length + 200);
      const isCode = /(\||\bis|\bis not)$/.test(before) || /^\s*(\(|=[^=>])/.test(after) || (!prints && !before);
      if (isCode || words.test(name.split('.')[0] as string)) continue;
      const found = uses.get(name) ?? new Set();
      uses.set(name, found);
      if (/^[^~]*?\|\s*parse_(number|date)/.test(after.split(/[-+*/]/)[0] as string)) found.add('parsed');
      if (dateFilter.test(after) || /(?<!\|\s*)\bdate\($/.test(before)) found.add('date');
      else if (numberFilter.test(after) || (/([-+*/%]|(?<!=)>|<|[<>]=)$/.test(before) && !/^\s*\|/.test(after))) {
        found.add('number');
      }
      if (/^\s*(\|\s*default\b|\?|is\b)/.test(after) || /^\s*(else)?if\b/.test(code)) found.add('guarded');
      else if (prints && !/^\s*:/.test(after)) found.add('printed');
    }
  }
  return [...uses].map(([name, found]) => {
    const root = name.split('.')[0] as string;
    const guarded = found.has('guarded') || uses.get(root)?.has('guarded');
    return {
      path: name,
      // A template that names the decimal mark or the order itself must get the cell as it was typed.
      kind: found.has('parsed') ? 'text' : found.has('date') ? 'date' : found.has('number') ? 'number' : 'text',
      required: found.has('printed') && !guarded && !declared.has(root),
    };
  });
}
