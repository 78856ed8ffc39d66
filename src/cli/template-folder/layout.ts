// Maps the files of a template's folder to the template's fields.
import { basename, resolve } from 'node:path';
import type { z } from 'zod';
import { SETTINGS_FILE } from '../../templates/file-names.js';
import { CliError } from '../errors.js';
import { readText } from '../read-input.js';
import type { LocalFile } from './list-files.js';
import type { settingsSchema as schema } from './settings-schema.js';

export const fields = ['html', 'header', 'footer', 'sample_data'] as const;
export type Field = (typeof fields)[number];

/** The file names that each field is recognised by, in any letter case. `pull` writes the first name. */
export const usualNames: Record<Field, string[]> = {
  html: ['index.twig', 'index.html.twig', 'index.html'],
  header: ['header.twig', 'header.html.twig', 'header.html'],
  footer: ['footer.twig', 'footer.html.twig', 'footer.html'],
  sample_data: ['sample.json'],
};

export type Settings = z.output<typeof schema>;

export async function readJsonFile(path: string): Promise<{ text: string; value: unknown }> {
  const text = (await readText(path)).trim();
  try {
    return { text, value: JSON.parse(text) };
  } catch (error) {
    throw new CliError(`${path} is not JSON: ${(error as Error).message}.`);
  }
}

export async function readSettings(files: Map<string, LocalFile>): Promise<Settings> {
  const file = files.get(SETTINGS_FILE);
  if (!file) return {};
  // Zod takes a third of a command's start to load.
  const { settingsSchema } = await import('./settings-schema.js');
  const { data, error } = settingsSchema.safeParse((await readJsonFile(file.path)).value);
  if (data) return data;
  const { path, message } = error.issues[0] as z.core.$ZodIssue;
  const known = Object.keys(settingsSchema.shape).join(', ');
  throw new CliError(`${[file.path, ...path].join(': ')}: ${message}. Its keys are ${known}.`);
}

/** Finds each field's file: the one that the settings name, or else one with a usual name. */
export function findFields(names: string[], settings: Settings): Partial<Record<Field, string>> {
  const found = fields.flatMap((field) => {
    const named = settings[field];
    if (named !== undefined) return named === null ? [] : [[field, named.normalize()]];
    const usual = names.filter((name) => usualNames[field].includes(name.toLowerCase()));
    if (usual.length <= 1) return usual.map((name) => [field, name]);
    throw new CliError(
      `Both ${usual.join(' and ')} could be the ${field}. Name one as "${field}" in ${SETTINGS_FILE}.`,
    );
  });
  return Object.fromEntries(found);
}

/** A folder named "Rechnung Süd" has the slug `rechnung-sud`. */
export const slugOf = (folder: string, settings: Settings): string =>
  (
    settings.slug ??
    basename(resolve(folder))
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .replace(/[^\w.]+/g, '-')
      .replace(/^[-_.]+|-+$/g, '')
  ).toLowerCase();
