/** Set while a template is filled without `strict`. Filling is synchronous, so no other template sees it. */
let warn: ((sentence: string) => void) | undefined;

export function withoutStrict<Result>(onWarning: (sentence: string) => void, fill: () => Result): Result {
  warn = onWarning;
  try {
    return fill();
  } finally {
    warn = undefined;
  }
}

/**
 * For where Twig's own answer is seldom what the data means. Without `strict` a template gets Twig's answer all the
 * same, since it may count on it, and a warning if the two differ.
 */
export function meantOrTwig<Value>(meant: () => Value, twig: Value, sentence: string): Value {
  if (!warn) return meant();
  try {
    if (meant() === twig) return twig;
  } catch {
    // What is meant is ambiguous, so Twig's answer may well be wrong.
  }
  warn(sentence);
  return twig;
}
