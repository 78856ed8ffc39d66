import { readdirSync } from 'node:fs';
import { join } from 'node:path';

export function fileForm(bytes: Uint8Array | string, name = 'report.pdf', fields: Record<string, string> = {}) {
  const form = new FormData();
  form.append('file', new Blob([bytes]), name);
  for (const [field, value] of Object.entries(fields)) form.append(field, value);
  return form;
}

/** The names of the users' files in a data folder. */
export const storedFiles = (dataDir: string) =>
  readdirSync(join(dataDir, 'files'), { recursive: true }).filter((path) => /file_/.test(String(path)));
