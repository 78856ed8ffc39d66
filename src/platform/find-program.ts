import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Each place where the PATH could have this command. */
export const placesOnPath = (command: string, env: NodeJS.ProcessEnv = process.env): string[] =>
  (env.PATH ?? '')
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => join(folder, command));

/** The first of these paths that can be run. */
export const findProgram = (paths: string[]): string | undefined =>
  paths.map((path) => (process.platform === 'win32' ? path.replace(/(\.exe)?$/, '.exe') : path)).find(isProgram);
