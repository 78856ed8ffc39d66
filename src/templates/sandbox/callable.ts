/** A filter, function or test: its parameters after the piped value, each with its default or `required`, and its work. */
export type Callable = [parameters: Record<string, unknown> | 'variadic', run: (...values: unknown[]) => unknown];

export const required = undefined;

/** One of the given words, in any letter case. */
export function oneOf<Word extends string>(what: string, value: unknown, words: readonly Word[]): Word {
  const word = words.find((known) => known === String(value).toLowerCase());
  if (word === undefined) throw new Error(`The ${what} "${value}" is not one of: ${words.join(', ')}.`);
  return word;
}
