import { once } from 'node:events';
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SMTPServer } from 'smtp-server';
import { describe, expect, inject, it, onTestFinished, vi } from 'vitest';
import { spawnCli } from '../../../test/support/cli.js';
import { newInstallation, temporaryFolder } from '../../../test/support/installation.js';
import { databases, startTestApp } from '../../../test/support/test-app.js';
import { findOffice } from '../../pdf/index.js';
import { findProtection } from '../../platform/processes/index.js';
import * as programs from './check-programs.js';
import { examine } from './examine.js';

const byName = (checks) => Object.fromEntries(checks.map(({ name, status, detail }) => [name, `${status}: ${detail}`]));

// It is probed once in a process, so it must not first be asked for while the PATH is empty.
findProtection();

/** Without the browser and LibreOffice, and in the quick run without a tool process, since each start takes a while. */
async function findings(env, { withTool = !inject('quick') } = {}) {
  const confinement = vi.spyOn(programs, 'checkConfinement').mockReset();
  if (!withTool) confinement.mockResolvedValue('Left out');
  vi.stubEnv('PATH', '');
  return byName(await examine({ ...env, PAPERHOOK_BROWSER: 'no-such-browser' }).finally(vi.unstubAllEnvs));
}

describe.each(databases)('doctor on %s', (database) => {
  it('sets nothing up before the first start', async () => {
    const env = await newInstallation(database);
    expect((await findings(env, { withTool: true })).database).toMatch(/^ok: .*to be set up/);
    expect((await findings(env)).database).toMatch(/^ok: .*to be set up/);
    expect(readdirSync(env.PAPERHOOK_DATA_DIR)).toEqual([]);
  });

  it('works beside a server, and finds a wrong key, missing files and a newer schema', async () => {
    const { env, app } = await startTestApp(database);
    expect(await findings(env)).toMatchObject({
      database: expect.stringMatching(/^ok: .*schema version \d+, and the secret key fits/),
      storage: expect.stringMatching(/^ok: Files are in/),
    });
    expect(await findings({ ...env, PAPERHOOK_SECRET_KEY: 'x'.repeat(32) })).toMatchObject({
      database: expect.stringMatching(/^problem: .*PAPERHOOK_SECRET_KEY/),
      storage: 'skipped: Mend database first.',
    });
    rmSync(join(env.PAPERHOOK_DATA_DIR, 'files'), { recursive: true });
    expect((await findings(env)).storage).toMatch(/^problem: .*files are not in/);

    await app.platform.database.write('test', ({ db }) =>
      db.updateTable('installation').set({ value: '999' }).where('name', '=', 'schema_version').execute(),
    );
    await app.stop();
    const folder = env.PAPERHOOK_DATA_DIR;
    const contents = () => readdirSync(folder).map((name) => [name, statSync(join(folder, name)).mtimeMs]);
    const before = contents();
    expect((await findings(env, { withTool: true })).database).toMatch(/^problem: .*Upgrade Paperhook/);
    expect(contents()).toEqual(before);
  });
});

describe('doctor', () => {
  it('prints a real page and exits with 0 where all is there', { tags: 'slow' }, async () => {
    const env = { PAPERHOOK_DATA_DIR: join(temporaryFolder(), 'new'), HOME: process.env.HOME };
    const { code, stdout } = await spawnCli(['doctor'], { env }).ended;
    expect([code, existsSync(env.PAPERHOOK_DATA_DIR)]).toEqual([0, false]);
    expect(stdout).toMatch(/rendering .* printed a test page of \d{4,} bytes/);
    if (findOffice()) expect(stdout).toMatch(/ok +libreoffice .* converted a test file/);
    expect(stdout).toMatch(/ocr .*eng, deu, fra, spa, ita, por, nld/);
  });

  it('names each missing program with its remedy, and exits with 1', async () => {
    const empty = temporaryFolder();
    const env = { PAPERHOOK_DATA_DIR: empty, PATH: empty, PAPERHOOK_BROWSER: 'no-such-browser' };
    const { code, stdout } = await spawnCli(['doctor', '--json'], { env }).ended;
    const { ok, checks } = JSON.parse(stdout);
    expect([code, ok]).toEqual([1, false]);
    expect(byName(checks)).toMatchObject({
      rendering: expect.stringMatching(/^problem: .*install.* chromium-headless-shell/),
      fonts: expect.stringMatching(/^warning: .*apt-get install fontconfig/),
    });
  });

  it('names the setting at fault', async () => {
    const file = join(temporaryFolder(), 'file');
    writeFileSync(file, 'neither a folder nor a key');
    expect(await findings({ PAPERHOOK_PORT: 'eighty' })).toMatchObject({
      settings: expect.stringMatching(/^problem: PAPERHOOK_PORT/),
      database: 'skipped: Mend settings first.',
    });
    expect(await findings({ PAPERHOOK_DATA_DIR: file, PAPERHOOK_SEAL_P12: file })).toMatchObject({
      'data folder': expect.stringMatching(/^problem: .*PAPERHOOK_DATA_DIR/),
      seal: expect.stringMatching(/^problem: .*PAPERHOOK_SEAL_P12/),
    });
  });

  it('signs in to the mail server, and never shows the password', async () => {
    const smtp = new SMTPServer({
      disabledCommands: ['STARTTLS'],
      allowInsecureAuth: true,
      disableReverseLookup: true,
      onAuth: ({ password }, _session, done) =>
        password === 'right' ? done(null, { user: 1 }) : done(new Error('No')),
    });
    await once(smtp.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => new Promise((resolve) => smtp.close(resolve)));
    const mailWith = async (password) => {
      const PAPERHOOK_SMTP_URL = `smtp://user:${password}@127.0.0.1:${smtp.server.address().port}`;
      const env = {
        PAPERHOOK_DATA_DIR: temporaryFolder(),
        PAPERHOOK_MAIL_FROM: 'sign@example.com',
        PAPERHOOK_SMTP_URL,
      };
      return (await findings(env)).mail;
    };
    expect(await mailWith('right')).toMatch(/^ok: .*let us in/);
    expect(await mailWith('mistyped')).toMatch(/^problem: (?!.*mistyped).*PAPERHOOK_SMTP_URL/);
  });
});
