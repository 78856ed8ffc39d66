import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';

export const officeAdvice =
  'Install LibreOffice so that "soffice" is on the PATH. On Debian or Ubuntu: ' +
  'apt-get install libreoffice-writer libreoffice-calc libreoffice-impress. On macOS: brew install --cask libreoffice.';

/** Its installer for macOS does not add it to the PATH. */
const macProgram = '/Applications/LibreOffice.app/Contents/MacOS/soffice';

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The path of LibreOffice's program, where it is installed. */
export function findOffice(): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const onPath = folders.flatMap((folder) => [join(folder, 'soffice'), join(folder, 'libreoffice')]);
  return [...onPath, macProgram].find(isExecutable);
}
