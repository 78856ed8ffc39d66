import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { startBuiltServer } from './support/built-server.js';
import { API_KEY, newInstallation, temporaryFolder } from './support/installation.js';
import { pdfText } from './support/pdf-judges.js';

test("the README's example verifies a webhook and saves its PDF", async () => {
  const server = await startBuiltServer(await newInstallation('sqlite'));
  const cwd = temporaryFolder();
  const env = { PAPERHOOK_URL: server.url, PAPERHOOK_API_KEY: API_KEY };
  const { stdout } = await promisify(execFile)(process.execPath, [resolve('examples/first-webhook.mjs')], { cwd, env });
  expect(stdout).toMatch(/Verified job\.completed for job_\w+\nSaved hello\.pdf/);
  expect(pdfText(readFileSync(join(cwd, 'hello.pdf')))).toContain('Hello from Paperhook');
});
