import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { WorkError } from '../../platform/work-error.js';
import type { ToolInput } from '../tool.js';
import { findOffice, officeAdvice } from './find-office.js';
import { officeSettings } from './office-settings.js';

/** Converts with a LibreOffice of its own: a new profile, and none of our environment. */
export async function officeToPdf({ name, bytes }: ToolInput, filter: string, scratchDir: string): Promise<Uint8Array> {
  const program = findOffice();
  if (!program) throw new WorkError('office_unavailable', `"${name}" is an Office file. ${officeAdvice}`);
  const home = await mkdtemp(join(scratchDir, 'office-'));
  try {
    const [profile, output] = [join(home, 'profile'), join(home, 'document.pdf')];
    await mkdir(join(profile, 'user'), { recursive: true });
    await writeFile(join(profile, 'user', 'registrymodifications.xcu'), officeSettings());
    await writeFile(join(home, 'document'), bytes);
    const startup = [`-env:UserInstallation=${pathToFileURL(profile)}`, '--headless', '--norestore', '--nolockcheck'];
    const office = spawn(program, [...startup, `--infilter=${filter}`, '--convert-to', 'pdf', 'document'], {
      cwd: home,
      env: { PATH: process.env.PATH, HOME: home, TMPDIR: home, LANG: 'C.UTF-8' },
      stdio: 'ignore',
    });
    await once(office, 'exit');
    // It ends with 0 whether or not it could read the file.
    if (existsSync(output)) return await readFile(output);
    throw new WorkError(
      'invalid_document',
      `LibreOffice could not read "${name}". Send a complete file without a password, and check that the part of ` +
        'LibreOffice for its kind (Writer, Calc or Impress) is installed.',
    );
  } finally {
    await rm(home, { recursive: true, force: true });
  }
}
