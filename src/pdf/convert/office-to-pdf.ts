import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { WorkError } from '../../platform/work-error.js';
import type { ToolInput } from '../tool.js';
import { findOffice, officeAdvice } from './find-office.js';
import { prepareOfficeFile } from './prepare-office-file.js';
import { writeOfficeProfile } from './write-office-profile.js';

function unreadable(name: string, cause?: unknown): WorkError {
  const message =
    `"${name}" could not be read as an Office file. Send a complete one without a password, and check that ` +
    'the part of LibreOffice for its kind (Writer, Calc or Impress) is installed.';
  return new WorkError('invalid_document', message, undefined, { cause });
}

/** Converts with a LibreOffice of its own: a new profile, and none of our environment. */
export async function officeToPdf({ name, bytes }: ToolInput, filter: string, scratchDir: string): Promise<Uint8Array> {
  const program = findOffice();
  if (!program) throw new WorkError('office_unavailable', `"${name}" is an Office file. ${officeAdvice}`);
  const prepared = await prepareOfficeFile(bytes).catch((cause) => {
    throw unreadable(name, cause);
  });
  const home = await realpath(await mkdtemp(join(scratchDir, 'office-')));
  const document = join(await realpath(scratchDir), 'document');
  try {
    await writeFile(document, prepared);
    const installation = join(await realpath(program), '..', '..');
    const startup = [
      ...(await writeOfficeProfile(home, installation, document)),
      '--headless',
      '--norestore',
      '--nolockcheck',
    ];
    const office = spawn(program, [...startup, `--infilter=${filter}`, '--convert-to', 'pdf', document], {
      cwd: home,
      env: { PATH: process.env.PATH, HOME: home, TMPDIR: home, LANG: 'C.UTF-8' },
      stdio: 'ignore',
    });
    const [status] = await once(office, 'exit');
    const output = join(home, 'document.pdf');
    // It ends with 0 even when it could not read the file.
    if (status !== 0 || !existsSync(output)) throw unreadable(name);
    return await readFile(output);
  } finally {
    await rm(document, { force: true });
    await rm(home, { recursive: true, force: true });
  }
}
