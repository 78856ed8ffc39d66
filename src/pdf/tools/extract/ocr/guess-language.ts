import { commonWords } from './common-words.js';

const vocabularies = new Map(Object.entries(commonWords).map(([name, words]) => [name, new Set(words.split(' '))]));

export const guessableLanguages = [...vocabularies.keys()];

/** "hrv" gives "Croatian". */
export const languageName = (model: string): string =>
  new Intl.DisplayNames('en', { type: 'language' }).of(model) ?? model;

/** Letters that have no accent to take off, as a model that lacks them reads them. */
const lookAlikes: Record<string, string> = { ð: 'd', đ: 'd', þ: 'p', ħ: 'h', ı: 'i', ə: 'a', æ: 'ae' };

function plainWords(text: string): string[] {
  const bare = text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
  return bare.replace(/\P{ASCII}/gu, (letter) => lookAlikes[letter] ?? letter).match(/[\p{L}\d]+/gu) ?? [];
}

const wordsIn = (language: string, words: Set<string>): string[] =>
  [...(vocabularies.get(language) ?? [])].filter((word) => words.has(word));

/**
 * The candidate language with the most of a text's words, if it leads each of `rivals` by `lead` different words. A
 * word that many languages share therefore decides nothing.
 */
export function guessLanguage(text: string, candidates: string[], rivals: string[], lead: number): string | undefined {
  const words = new Set(plainWords(text));
  const score = (name: string): number => wordsIn(name, words).length;
  const [best = ''] = candidates.toSorted((a, b) => score(b) - score(a));
  const needed = lead + Math.max(0, ...rivals.filter((name) => name !== best).map(score));
  return score(best) >= needed ? best : undefined;
}

/** A short word may as well be a code, an initial or part of a name, unless it stands beside a word of a sentence. */
function tellingWords(text: string): Set<string> {
  const tokens = text.split(/\s+/);
  const isProse = (token = ''): boolean => /^\p{Ll}{4,}\p{P}*$/u.test(token);
  return new Set(
    tokens.flatMap((token, at) => {
      const isInSentence = isProse(tokens[at - 1]) || isProse(tokens[at + 1]);
      return plainWords(token).filter((word) => word.length >= (isInSentence ? 2 : 4));
    }),
  );
}

/**
 * The language of a text, where it is clearly none of `languages`. It must lead those, and have words of its own: a
 * letter in Spanish and Portuguese has more Galician words than either, but none that both of them lack.
 */
export function guessForeignLanguage(text: string, languages: string[]): string | undefined {
  // English has no accents to lose.
  const known = [...languages, 'eng'];
  const others = guessableLanguages.filter((name) => !known.includes(name));
  const best = guessLanguage(text, others, known, 2);
  if (!best) return undefined;
  const telling = tellingWords(text);
  const own = wordsIn(best, telling).filter((word) => !known.some((name) => vocabularies.get(name)?.has(word))).length;
  // The fewer words of its own it has, the greater the lead that it needs.
  return own >= 2 ? guessLanguage(text, [best], known, 6 - own) : undefined;
}
