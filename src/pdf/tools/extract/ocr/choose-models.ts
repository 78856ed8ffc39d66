import type { Box } from '../../../pdfium/word.js';
import { enclose } from '../geometry.js';
import type { Paragraph, Reader } from './create-reader.js';
import type { GreyImage } from './grey-image.js';
import { guessableLanguages, guessLanguage } from './guess-language.js';

/**
 * Given several models, Tesseract keeps the first reading that it finds plausible, so English takes the accent off
 * "città". Each paragraph is therefore read by the model of its own language, and only doubtful words by the others.
 */
export interface ModelChoice {
  languages: string[];
  /** The model that reads the next page first: that of the previous page, since a document seldom changes language. */
  current: string;
}

/** Below this, a word is not in the dictionary of the model that read it. */
const inDictionary = 93;
/** Bounds the time that a page of names or codes takes. */
const mostDoubts = 60;
const accented = /[À-əḀ-ỹ]/;

export function firstChoice(languages: string[]): ModelChoice {
  if (languages.every((name) => guessableLanguages.includes(name))) return { languages, current: languages[0] ?? '' };
  return { languages: [], current: languages.join('+') };
}

export function wordsOf(paragraphs: Paragraph[]): string {
  return paragraphs.flatMap((lines) => lines.flatMap(({ words }) => words.map(({ text }) => text))).join(' ');
}

export function widen({ left, top, right, bottom }: Box, by: number): Box {
  return { left: left - by, top: top - by, right: right + by, bottom: bottom + by };
}

/** Reads again, each with its own model, the paragraphs that are in another language than the current model's. */
export async function readInOwnLanguages(
  reader: Reader,
  image: GreyImage,
  first: Paragraph[],
  choice: ModelChoice,
): Promise<Paragraph[]> {
  const { languages, current } = choice;
  choice.current = guessLanguage(wordsOf(first), languages, [current], 1) ?? current;
  const paragraphs = choice.current === current ? first : await reader.read(image, choice.current);
  const parts = paragraphs.map((lines) => ({
    read: [lines],
    language: guessLanguage(wordsOf([lines]), languages, [choice.current], 2),
  }));
  for (const language of languages.filter((name) => name !== choice.current)) {
    for (const part of parts.filter((other) => other.language === language)) {
      const box = widen(enclose(part.read.flat()), image.dpi / 50);
      const again = await reader.read(image, language, { ...box, holds: 'paragraph' });
      // Its box may take in a neighbour's lines.
      if (again.flat().length === part.read.flat().length) part.read = again;
    }
  }
  return parts.flatMap(({ read }) => read);
}

/** Gives names and other foreign words the accents that their paragraph's model does not have. */
export async function restoreForeignAccents(
  reader: Reader,
  image: GreyImage,
  paragraphs: Paragraph[],
  { languages, current }: ModelChoice,
): Promise<void> {
  const doubts = paragraphs
    .flat()
    .flatMap((line) => line.words.map((word) => ({ line, word, best: word })))
    .filter(({ word }) => word.confidence < inDictionary && /\p{L}.*\p{L}.*\p{L}/u.test(word.text))
    .sort((a, b) => a.word.confidence - b.word.confidence)
    .slice(0, mostDoubts);
  for (const language of languages.filter((name) => name !== current && name !== 'eng')) {
    for (const doubt of doubts.filter(({ best }) => best.confidence < inDictionary + 2)) {
      const { line, word, best } = doubt;
      const box = widen({ ...word, top: line.top, bottom: line.bottom }, 0.15 * line.size);
      const [other, more] = (await reader.read(image, language, { ...box, holds: 'line' }))
        .flat()
        .flatMap(({ words }) => words);
      if (!other || more || other.confidence <= best.confidence) continue;
      const isAccented = accented.test(other.text) && Math.abs(other.text.length - word.text.length) <= 2;
      // An accent from the paragraph's own model is replaced only by a word from another model's dictionary.
      const isBetter =
        other.confidence >= inDictionary || (other.confidence > word.confidence + 5 && !accented.test(word.text));
      if (isAccented && isBetter) doubt.best = other;
    }
  }
  for (const { word, best } of doubts) [word.text, word.confidence] = [best.text, best.confidence];
}
