import { createParsingError, createSource, createSynchronousTemplate, type TwingSynchronousTemplate } from 'twing';
import { environment } from './environment.js';
import { findUnclosedTag } from './find-unclosed-tag.js';
import { tokenize } from './tokenize.js';

const maxCachedTemplates = 100;
const maxCachedCharacters = 24 * 2 ** 20;
/** By source, the least recently used first. */
const cache = new Map<string, TwingSynchronousTemplate>();
let cachedCharacters = 0;

/** By the lexer's name for what is open. It names brackets by themselves. */
const pairs: Record<string, [opener: string, closer: string]> = {
  variable: ['{{', '}}'],
  tag: ['{%', '%}'],
  comment: ['{#', '#}'],
  verbatim: ['{% verbatim %}', '{% endverbatim %}'],
  '(': ['(', ')'],
  '[': ['[', ']'],
  '{': ['{', '}'],
  '#{': ['#{', '}'],
};

function parse(code: string): TwingSynchronousTemplate {
  const source = createSource('template', code);
  try {
    return createSynchronousTemplate(environment.parse(tokenize(source)));
  } catch (error) {
    const { message, location } = error as Error & { location?: { line: number } };
    const [, what = '', opened] = /^Unclosed "?(.+?)"? opened at \{(\d+):/.exec(message) ?? [];
    const [opener, closer] = pairs[what] ?? [what, what];
    const unclosed = opened
      ? { line: Number(opened), sentence: `${opener} opens here and is never closed. Add ${closer}.` }
      : findUnclosedTag(source, location?.line ?? Number.POSITIVE_INFINITY);
    throw unclosed ? createParsingError(unclosed.sentence, { line: unclosed.line, column: 1 }, source) : error;
  }
}

export function compileTemplate(code: string): TwingSynchronousTemplate {
  const template = cache.get(code) ?? parse(code);
  if (!cache.delete(code)) cachedCharacters += code.length;
  cache.set(code, template);
  for (const oldest of cache.keys()) {
    if (cache.size <= maxCachedTemplates && cachedCharacters <= maxCachedCharacters) break;
    cache.delete(oldest);
    cachedCharacters -= oldest.length;
  }
  return template;
}
