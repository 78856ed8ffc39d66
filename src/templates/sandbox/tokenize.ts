import type { TwingSource, TwingTokenStream } from 'twing';
import { environment } from './environment.js';

const controls: Record<string, string> = { b: '\b', n: '\n', r: '\r', t: '\t', f: '\f', v: '\v', 0: '\0' };

/**
 * twing's lexer decodes `\n` in a string by evaluating `new Function('return "\\n"')`, which this process forbids.
 * While it runs, that call is answered from a table.
 */
export function tokenize(source: TwingSource): TwingTokenStream {
  const original = globalThis.Function;
  function decodeEscape(body: string): () => string {
    const escaped = body.slice('return "\\'.length, -1);
    return () => controls[escaped] ?? escaped;
  }
  globalThis.Function = decodeEscape as unknown as FunctionConstructor;
  try {
    return environment.tokenize(source);
  } finally {
    globalThis.Function = original;
  }
}
