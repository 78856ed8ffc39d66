import { execFile, spawn, spawnSync } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { verifyWebhook, WebhookVerificationError } from '../src/client/verify/index.js';
import { createFakeClock } from './support/fake-clock.js';
import { temporaryFolder } from './support/installation.js';
import { startReceiver } from './support/receiver.js';
import { startTestApp } from './support/test-app.js';
import { profileNames, publishSample } from './support/wire-formats.js';

const PYTHON = '/usr/bin/python3';
const TEN_MINUTES = 600_000;
const wrongSecret = `whsec_${Buffer.alloc(32, 1).toString('base64')}`;
const lacks = (program, ...args) => process.env.CI !== 'true' && spawnSync(program, args).status !== 0;

const steps = [];
const cleanUp = (step) => steps.unshift(step);
let folder: string;
/** Real deliveries in each profile, and what a verifier must make of them and of altered copies. */
const cases = [];

beforeAll(async () => {
  folder = temporaryFolder(cleanUp);
  // A snippet's first line names its file.
  const page = readFileSync('docs/receiving.md', 'utf8');
  for (const [, code, name] of page.matchAll(/^```\w+\n((?:<\?php )?(?:\/\/|#) (\w+\.\w+)[\s\S]*?)^```$/gm)) {
    writeFileSync(join(folder, name), code);
  }
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(resolve('.'), join(folder, 'node_modules/paperhook'));
  symlinkSync(resolve('node_modules/express'), join(folder, 'node_modules/express'));

  const t = await startTestApp('sqlite', { cleanUp, clock: createFakeClock(Date.now() - TEN_MINUTES) });
  const receiver = await startReceiver(undefined, { cleanUp });
  const endpoints = [];
  for (const profile of profileNames) {
    endpoints.push(await t.post('/v1/webhooks', { url: `${receiver.url}/${profile}`, profile }));
  }
  const rotated = await t.post(`/v1/webhooks/${endpoints[0].id}/secret/rotate`, {});
  for (let round = 0; round < 3; round += 1) {
    await publishSample(t, 'job.failed', { error: { code: 'failed', message: 'Nö $HOME %s \\ 😀' } });
    await t.settle();
    await t.advance(TEN_MINUTES);
  }
  for (const { profile, secret } of endpoints) {
    const [old, real, future] = receiver.requests.filter(({ path }) => path === `/${profile}`);
    const add = (name, accepted, { headers, text }, changes = {}) =>
      cases.push({ name: `${profile}: ${name}`, accepted, profile, secret, headers, body: text, ...changes });
    add('real', true, real);
    if (profile === 'standard') add('new secret', true, real, { secret: rotated.secret });
    add('changed body', false, real, { body: real.text.replace('failed', 'Failed') });
    add('wrong secret', false, real, { secret: wrongSecret });
    add('old', false, old);
    add('future', false, future);
    add('no headers', false, real, { headers: {} });
    const garbled = Object.fromEntries(Object.keys(real.headers).map((name) => [name, 'é']));
    add('garbled headers', false, real, { headers: garbled });
  }
  writeFileSync(join(folder, 'cases.json'), JSON.stringify(cases));
});

afterAll(async () => {
  for (const step of steps) await step();
});

const run = (program, args, env = {}) =>
  promisify(execFile)(program, args, { cwd: folder, env: { ...process.env, ...env } });

function expectVerdicts(verdicts: boolean[]) {
  expect(verdicts).toHaveLength(36);
  expect(cases.map(({ name }, index) => [name, verdicts[index]])).toEqual(cases.map((c) => [c.name, c.accepted]));
}

async function expectVerdictsOf(program, ...args) {
  const { stdout, stderr } = await run(program, args);
  expect(stderr).toBe('');
  expectVerdicts(JSON.parse(stdout));
}

test('verifyWebhook accepts real deliveries and nothing else', () => {
  const accepts = (request) => {
    try {
      return Boolean(verifyWebhook(request).data);
    } catch (error) {
      if (error instanceof WebhookVerificationError) return false;
      throw error;
    }
  };
  expectVerdicts(cases.map(accepts));
});

test('the Node verifiers accept real deliveries and nothing else', () =>
  expectVerdictsOf(
    process.execPath,
    '--input-type=module',
    '-e',
    `import * as verify from './verify.mjs'; import { readFileSync } from 'node:fs';
     const cases = JSON.parse(readFileSync('cases.json'));
     console.log(JSON.stringify(cases.map((c) => verify[c.profile](c.secret, c.headers, Buffer.from(c.body)))));`,
  ));

test.skipIf(lacks(PYTHON, '--version'))('the Python verifiers accept real deliveries and nothing else', () =>
  expectVerdictsOf(
    PYTHON,
    '-c',
    `import json, verify
cases = json.load(open("cases.json", "rb"))
print(json.dumps([getattr(verify, c["profile"])(c["secret"], c["headers"], c["body"].encode()) for c in cases]))`,
  ),
);

test.skipIf(lacks('php', '--version'))('the PHP verifiers accept real deliveries and nothing else', () =>
  expectVerdictsOf(
    'php',
    '-r',
    `require 'verify.php'; $cases = json_decode(file_get_contents('cases.json'), true);
     echo json_encode(array_map(fn ($c) => ('verify_' . $c['profile'])($c['secret'], $c['headers'], $c['body']), $cases));`,
  ),
);

test.skipIf(lacks('sh', '-c', 'openssl version && date -d now'))(
  'the openssl script accepts real deliveries and nothing else',
  async () => {
    const verdicts = [];
    for (const { profile, secret, headers, body } of cases) {
      const lines = Object.entries(headers).map(([name, value]) => `${name.toUpperCase()}: ${value}\r\n`);
      writeFileSync(join(folder, 'headers.txt'), lines.join(''));
      writeFileSync(join(folder, 'body.json'), body);
      const args = ['verify.sh', profile, 'headers.txt', 'body.json'];
      const { stdout } = await run('sh', args, { WEBHOOK_SECRET: secret }).catch((failure) => failure);
      expect(stdout).toMatch(/^(Verified|Wrong signature|Wrong time)\n$/);
      verdicts.push(stdout === 'Verified\n');
    }
    expectVerdicts(verdicts);
  },
);

/** Starts a snippet's server. The function that it gives waits until the output matches. */
function serve([program, ...args]: string[], secret: string) {
  const child = spawn(program, args, { cwd: folder, env: { ...process.env, PORT: '0', WEBHOOK_SECRET: secret } });
  onTestFinished(() => void child.kill());
  const changes = new EventEmitter();
  const output = { stdout: '', stderr: '' };
  const text = () => `${output.stdout}|${output.stderr}`;
  let ended = false;
  for (const stream of ['stdout', 'stderr']) {
    child[stream].on('data', (chunk) => {
      output[stream] += chunk;
      changes.emit('change');
    });
  }
  child.on('close', () => {
    ended = true;
    changes.emit('change');
  });
  return async (pattern: RegExp) => {
    while (!pattern.test(text())) {
      if (ended) throw new Error(`${program} ended: ${text()}`);
      await once(changes, 'change');
    }
    return pattern.exec(text())[0];
  };
}

for (const [name, absent, command] of [
  ['Express', false, [process.execPath, 'server.mjs']],
  ['Flask', lacks(PYTHON, '-c', 'import flask'), [PYTHON, '-m', 'flask', 'run', '--port', '0']],
  ['PHP', lacks('php', '--version'), ['php', '-S', '127.0.0.1:0', 'hook.php']],
] as const) {
  test.skipIf(absent)(`the ${name} receiver keeps the raw body, and refuses what does not verify`, async () => {
    const standard = cases.filter(({ profile }) => profile === 'standard');
    const { secret } = standard[0];
    const printed = serve([...command], secret);
    const url = `${await printed(/http:\/\/127\.0\.0\.1:\d+(?=[\s)])/)}/hook`;

    const t = await startTestApp('sqlite');
    await t.post('/v1/webhooks', { url, secret });
    await t.post('/v1/webhooks', { url, secret: wrongSecret });
    const data = `{"total": 1.10, "note": "é/\\u00e9 ${'x'.repeat(500_000)}"}`;
    const { id } = await t.post('/v1/events', `{"type": "order.paid", "data": ${data}}`);
    await t.settle();
    const deliveries = (await t.get(`/v1/events/${id}/deliveries`)).data;
    expect(deliveries.map(({ response_status }) => response_status).sort()).toEqual([204, 400]);
    await printed(new RegExp(`Received order.paid ${id}`));

    for (const { name, accepted, headers, body } of standard.filter((request) => request.secret === secret)) {
      const signed = Object.entries(headers).filter(([header]) => header.startsWith('webhook-'));
      const response = await fetch(url, {
        method: 'POST',
        headers: [...signed, ['content-type', 'application/json']],
        body,
      });
      expect(response.status, name).toBe(accepted ? 204 : 400);
    }
  });
}
