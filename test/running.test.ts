import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readSettings } from '../src/app/settings.js';
import { findBrowser } from '../src/pdf/index.js';
import { spawnServer, startBuiltServer } from './support/built-server.js';
import { databases, newInstallation, temporaryFolder } from './support/installation.js';
import { freePort, startPostgres } from './support/postgres-server.mjs';
import { startReceiver } from './support/receiver.js';
import { startTestApp } from './support/test-app.js';

const bare = () => ({ PAPERHOOK_PORT: '0', PAPERHOOK_DATA_DIR: join(temporaryFolder(), 'data') });

async function expectRefusal(env, line) {
  const server = spawnServer(env);
  await server.closed;
  expect(await server.exited).toBe(1);
  expect(
    server.output.stderr
      .replace(/^error: /, '')
      .trimEnd()
      .split('\n'),
  ).toEqual([expect.stringMatching(line)]);
}

describe('the first start', () => {
  test('prints a key and a curl line that renders a PDF, once, and keeps the data folder private', async () => {
    const env = bare();
    const first = await startBuiltServer({ ...env, PAPERHOOK_LOG_LEVEL: 'debug' });
    const [, curl] = /^ +(curl .*)$/m.exec(first.output.stdout);
    const job = JSON.parse((await promisify(execFile)('sh', ['-c', curl])).stdout);
    const pdf = await (await fetch(job.outputs[0].url)).text();
    expect(pdf).toMatch(/^%PDF-/);
    expect(await first.kill('SIGTERM')).toBe(0);

    const [key] = /phk_live_\w+/.exec(curl);
    const log = first.output.stdout.split('\n').filter((line) => line.startsWith('{'));
    expect(log.map((line) => JSON.parse(line).msg)).toEqual(
      expect.arrayContaining(['Listening', 'Answered', 'Stopped']),
    );
    for (const secret of [key, job.outputs[0].url.slice(-20)]) expect(log.join()).not.toContain(secret);
    for (const name of ['', ...readdirSync(env.PAPERHOOK_DATA_DIR, { recursive: true })]) {
      expect(statSync(join(env.PAPERHOOK_DATA_DIR, name)).mode & 0o077, name).toBe(0);
    }

    const second = await startBuiltServer(env);
    expect(second.output.stdout).not.toContain('phk_live_');
    expect((await second.call('GET', '/v1/account', undefined, { authorization: `Bearer ${key}` })).status).toBe(200);
  });

  test('that fails on a taken port does not use up the key', { tags: 'slow' }, async () => {
    const env = bare();
    const { port } = await startReceiver();
    await expectRefusal({ ...env, PAPERHOOK_PORT: `${port}` }, /^Port \d+ is taken.*PAPERHOOK_PORT/);
    expect((await startBuiltServer(env)).output.stdout).toContain('phk_live_');
  });
});

test('a SIGTERM to `npm start` stops the server in good order', async () => {
  const npm = spawn('npm', ['start'], { env: { ...process.env, ...bare() }, stdio: ['ignore', 'pipe', 'inherit'] });
  let output = '';
  npm.stdout.on('data', (chunk) => {
    output += chunk;
    if (output.includes('"Listening"') && !npm.killed) npm.kill('SIGTERM');
  });
  const [code] = await once(npm, 'close');
  expect([code, output]).toEqual([0, expect.stringContaining('"msg":"Stopped"')]);
});

describe('a start is stopped with one clear line by', () => {
  test('a second server on the same SQLite folder, and a lost or wrong secret key', { tags: 'slow' }, async () => {
    const env = bare();
    const first = await startBuiltServer(env);
    await expectRefusal(env, /^Another Paperhook is using /);
    await first.kill();
    await expectRefusal({ ...env, PAPERHOOK_SECRET_KEY: 'x'.repeat(32) }, /^PAPERHOOK_SECRET_KEY is not the key/);
    rmSync(join(env.PAPERHOOK_DATA_DIR, 'secret.key'));
    await expectRefusal(env, /secret\.key is missing/);
  });

  test('a wrong setting', () =>
    expectRefusal({ ...bare(), PAPERHOOK_PORT: 'eighty' }, /^PAPERHOOK_PORT must be a whole number/));

  test.each([
    [{ PAPERHOOK_ALLOW_NETWORKS: '10.0.0.0/33' }, /^PAPERHOOK_ALLOW_NETWORKS must be CIDR/],
    [{ PAPERHOOK_API_KEY: 'short' }, /^PAPERHOOK_API_KEY must be 24 characters/],
    [{ PAPERHOOK_PUBLIC_URL: 'example.com' }, /^PAPERHOOK_PUBLIC_URL must be a URL/],
    [{ PAPERHOOK_MAX_EVENT_BYTES: '1MB' }, /^PAPERHOOK_MAX_EVENT_BYTES must be/],
    [{ PAPERHOOK_DATABASE_URL: 'postgres://127.0.0.1/x' }, /^PAPERHOOK_SECRET_KEY is required/],
  ])('the setting %j', (setting, line) => {
    expect(() => readSettings(setting)).toThrow(new RegExp(`${line.source}[^\\n]*$`));
  });

  test('a database that is not there, without showing its password', async () => {
    const url = `postgres://user:hunter2@127.0.0.1:${await freePort()}/x`;
    await expectRefusal(
      { ...bare(), PAPERHOOK_DATABASE_URL: url, PAPERHOOK_SECRET_KEY: 'x'.repeat(32) },
      /^Cannot open the database(?!.*hunter2)/,
    );
  });

  test.each(databases)('a newer schema on %s', async (database) => {
    const t = await startTestApp(database);
    await t.app.platform.database.write('test', ({ db }) =>
      db.updateTable('installation').set({ value: '99' }).where('name', '=', 'schema_version').execute(),
    );
    await t.app.stop();
    await expectRefusal(t.env, /schema version 99.*Upgrade/);
  });
});

test('changing PAPERHOOK_API_KEY ends the key before it', async () => {
  const t = await startTestApp('sqlite');
  t.env.PAPERHOOK_API_KEY = 'another key of enough length'.replaceAll(' ', '_');
  await t.restart();
  expect((await t.call('GET', '/v1/account')).body).toMatchObject({ status: 401, code: 'unauthorized' });
  expect((await t.withKey(t.env.PAPERHOOK_API_KEY).call('GET', '/v1/account')).status).toBe(200);
});

test('through a crash of PostgreSQL under load, calls get 202 or 503, and every 202 arrives', {
  tags: 'chaos',
}, async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const env = {
    ...(await newInstallation('sqlite')),
    PAPERHOOK_DATABASE_URL: postgres.url,
    PAPERHOOK_SECRET_KEY: 'x'.repeat(32),
  };
  const server = await startBuiltServer(env);
  const receiver = await startReceiver();
  await server.post('/v1/webhooks', { url: receiver.url, timeout_seconds: 2, retry_schedule: Array(20).fill(1) });

  const acknowledged = [];
  const statuses = new Set();
  const publish = (calls) =>
    Promise.all(
      Array.from({ length: 8 }, async () => {
        for (let call = 0; call < calls; call += 1) {
          const { status, body } = await server.call('POST', '/v1/events', { type: 'load', data: {} });
          statuses.add(status);
          if (status === 202) acknowledged.push(body.id);
        }
      }),
    );
  const load = publish(60);
  await receiver.received(40);
  await postgres.crash();
  await load;
  expect([(await server.call('GET', '/healthz')).status, (await server.call('GET', '/readyz')).status]).toEqual([
    200, 503,
  ]);
  await postgres.start();
  const before = acknowledged.length;
  await publish(10);

  expect(acknowledged.length - before).toBe(80);
  expect([...statuses].sort()).toEqual([202, 503]);
  await receiver.until((requests) => {
    const arrived = new Set(requests.map(({ json }) => json.id));
    return acknowledged.every((id) => arrived.has(id));
  });
});

test('the API reference shows the routes with no key, and loads nothing from outside', { tags: 'slow' }, async () => {
  const t = await startTestApp('sqlite');
  const browser = await chromium.launch({ executablePath: findBrowser() });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const origins = new Set();
  const errors = [];
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  await page.route('**', (route) => {
    const { origin } = new URL(route.request().url());
    origins.add(origin);
    return origin === t.app.url ? route.continue() : route.abort();
  });
  await page.goto(`${t.app.url}/docs`);
  await page.getByText('Publish an event of your own').click();
  await page.getByText('application/problem+json').first().waitFor({ state: 'attached' });
  expect([...origins]).toEqual([t.app.url]);
  expect(errors).toEqual([]);
});
