// Independent judges of a PDF: qpdf and poppler, never the library that wrote the file.
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { test } from 'vitest';
import { newFolder } from './installation.js';
import { runInShell } from './shell.js';

/** A PDF's bytes, or its path. */
export type Pdf = Uint8Array | string;
interface Access {
  password?: string | undefined;
}

/** Runs a program on a PDF; `args` places the file's path. */
export function judge(program: string, pdf: Pdf, args: (path: string) => string[]) {
  const folder = newFolder();
  try {
    const path = typeof pdf === 'string' ? pdf : join(folder, 'file.pdf');
    if (typeof pdf !== 'string') writeFileSync(path, pdf);
    return runInShell([program, ...args(path)], folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function outputOf(program: string, pdf: Pdf, args: (path: string) => string[]): Buffer {
  const { status, stdout, stderr } = judge(program, pdf, args);
  // qpdf ends with 3 when it did the work but had warnings.
  if (status !== 0 && !(program === 'qpdf' && status === 3)) throw new Error(`${program} failed: ${stderr}`);
  return stdout;
}

const popplerArgs = ({ password, page }: Access & { page?: number }): string[] => [
  ...(password === undefined ? [] : ['-upw', password]),
  ...(page === undefined ? [] : ['-f', `${page}`, '-l', `${page}`]),
];

/** What `qpdf --check` complains of: the empty string for a sound file. */
export function qpdfProblems(pdf: Pdf, { password = '' }: Access = {}): string {
  const { status, stdout, stderr } = judge('qpdf', pdf, (path) => [`--password=${password}`, '--check', path]);
  return status === 0 ? '' : stderr || stdout.toString();
}

/** What `qpdf ARGS FILE` prints. With `-` among `after`, that is a new PDF. */
export function qpdf(pdf: Pdf, args: string[], after: string[] = []): Buffer {
  return outputOf('qpdf', pdf, (path) => [...args, path, ...after]);
}

/** qpdf's view of the file: `pages`, `outlines`, `acroform`, `attachments`, `encrypt`, and every object in `qpdf[1]`. */
export function qpdfJson(pdf: Pdf, { password = '' }: Access = {}) {
  return JSON.parse(qpdf(pdf, [`--password=${password}`, '--json']).toString());
}

export function pdfText(pdf: Pdf, options: Access & { page?: number; layout?: boolean } = {}): string {
  const layout = options.layout ? ['-layout'] : [];
  return outputOf('pdftotext', pdf, (path) => [...popplerArgs(options), ...layout, path, '-']).toString();
}

/** The fields that `pdfinfo` prints, such as `Pages`, `Title`, `Page size` and `Encrypted`. */
export function pdfInfo(pdf: Pdf, options: Access = {}): Record<string, string> {
  const text = outputOf('pdfinfo', pdf, (path) => [...popplerArgs(options), path]).toString();
  return Object.fromEntries([...text.matchAll(/^([^:\n]+): *(.*)$/gm)].map((match) => [match[1], match[2]]));
}

export function pageCount(pdf: Pdf, options: Access = {}): number {
  return Number(pdfInfo(pdf, options).Pages);
}

/** A page as it is displayed, three bytes (red, green, blue) to a pixel. At the default 72 dpi a pixel is a point. */
export function pagePixels(pdf: Pdf, { page = 1, dpi = 72, password }: Access & { page?: number; dpi?: number } = {}) {
  const args = [...popplerArgs({ page, password }), '-cropbox', '-r', `${dpi}`];
  const ppm = outputOf('pdftoppm', pdf, (path) => [...args, path]);
  const [header = '', width, height] = /^P6\s(\d+)\s(\d+)\s255\s/.exec(ppm.toString('latin1', 0, 40)) ?? [];
  return { width: Number(width), height: Number(height), data: ppm.subarray(header.length) };
}

const samplesFolder = fileURLToPath(new URL('../../../shared/samples/', import.meta.url));

/** Real PDFs from many producers. Empty where the folder is absent, so that tests over it can skip. */
export const pdfSamples: { name: string; path: string; password?: string }[] = existsSync(join(samplesFolder, 'pdf'))
  ? readdirSync(join(samplesFolder, 'pdf'), { recursive: true, encoding: 'utf8' })
      .filter((file) => file.endsWith('.pdf'))
      .sort()
      .map((file) => ({
        name: basename(file),
        path: join(samplesFolder, 'pdf', file),
        ...(file.endsWith('writer-password.pdf') && { password: 'openpassword' }),
      }))
  : [];

/** Declares a test for each sample. Those of the few large ones take seconds. */
export function testEachSample(title: string, check: (sample: (typeof pdfSamples)[0]) => unknown) {
  for (const sample of pdfSamples) {
    test(`${sample.name} ${title}`, { tags: statSync(sample.path).size > 2 ** 20 ? ['slow'] : [] }, () =>
      check(sample),
    );
  }
}
