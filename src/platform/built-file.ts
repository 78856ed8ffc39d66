import { fileURLToPath } from 'node:url';

/** The path of a file in `dist/`. Child processes start from there, whether the caller runs built or from source. */
export function builtFile(path: string): string {
  return fileURLToPath(new URL(`../../dist/${path}`, import.meta.url));
}
