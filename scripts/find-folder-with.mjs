import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The first folder, of the PATH and then of `others`, that holds all these programs, or null. */
export function findFolderWith(programs, others = []) {
  const folders = [...(process.env.PATH ?? '').split(delimiter), ...others];
  return folders.find((folder) => programs.every((program) => existsSync(join(folder, program)))) ?? null;
}
