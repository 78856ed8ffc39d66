import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
/** Code for the browser is bundled instead, into `dist/web`. */
const browserFolders = /^(dashboard|esign[\\/]page|web)[\\/]/;

const filesIn = (folder) =>
  existsSync(folder) ? readdirSync(folder, { recursive: true }).filter((file) => !browserFolders.test(file)) : [];

/** Strips the types from each source file that is newer than its output. Returns how many there were. */
export async function buildServer() {
  const sources = filesIn(join(root, 'src')).filter((file) => /(?<!\.test|\.d)\.ts$/.test(file));
  const outputs = new Map(sources.map((file) => [file.replace(/ts$/, 'js'), join(root, 'src', file)]));
  for (const file of filesIn(join(root, 'dist'))) {
    if (file.endsWith('.js') && !outputs.has(file)) rmSync(join(root, 'dist', file), { force: true });
  }
  let built = 0;
  for (const [file, source] of outputs) {
    const output = join(root, 'dist', file);
    if ((statSync(output, { throwIfNoEntry: false })?.mtimeMs ?? 0) > statSync(source).mtimeMs) continue;
    const { transform } = await import('esbuild');
    const { code } = await transform(readFileSync(source, 'utf8'), {
      loader: 'ts',
      target: 'node20',
      sourcefile: source,
      tsconfigRaw: { compilerOptions: { verbatimModuleSyntax: true } },
    });
    mkdirSync(dirname(output), { recursive: true });
    // Renamed into place, so that a running server never loads half a file.
    writeFileSync(`${output}.${process.pid}`, code, { mode: code.startsWith('#!') ? 0o755 : 0o644 });
    renameSync(`${output}.${process.pid}`, output);
    built += 1;
  }
  return built;
}
