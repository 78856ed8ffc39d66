import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apiCaller } from '../../test/support/api-caller.js';
import { sharedServer } from '../../test/support/cli.js';
import { startReceiver } from '../../test/support/receiver.js';

const shared = sharedServer();
const { run, ok, json } = shared;
const withKey = (key) => apiCaller(() => shared.server.url, key.trim());
const signIn = (link) => shared.server.post('/v1/sessions', { token: link.trim().split('#')[1] });

test('a key is made, listed and revoked', async () => {
  const { id, key } = await json('keys create --name ci --test');
  expect(await withKey(key).get('/v1/account')).toMatchObject({ livemode: false });
  expect(await ok('keys list')).toMatch(new RegExp(`${id} +ci +test +${key.slice(-4)}`));
  await ok(`keys revoke ${id}`);
  expect(await run('webhooks list', { env: { PAPERHOOK_API_KEY: key } })).toMatchObject({ code: 4 });
  expect(await signIn(await ok('sign-in'))).toMatchObject({ object: 'session' });
});

test('a key gets scopes and an expiry, and the audit log shows who made it', async () => {
  const { id, key, expires_at } = await json('keys create --scopes jobs:write,jobs:read --expires 2d');
  expect(Math.round((Date.parse(expires_at) - Date.now()) / 3_600_000)).toBe(48);
  expect(await ok('keys list')).toMatch(new RegExp(`${id} .* jobs:read,jobs:write `));
  const refused = await run('webhooks list', { env: { PAPERHOOK_API_KEY: key } });
  expect(refused).toMatchObject({ code: 4, stderr: expect.stringContaining('webhooks:read') });
  expect(await ok(`audit --object ${id}`)).toMatch(new RegExp(`key.created +${id} +key key_\\w+ +127.0.0.1`));
});

test('the operator finds an account by name and issues it a key', async () => {
  const { id } = await json('admin accounts create Forgetful');
  expect(await json('admin accounts list --search forget')).toMatchObject([{ id }]);
  expect(await withKey(await ok(`admin key ${id} --test`)).get('/v1/account')).toMatchObject({ id, livemode: false });
});

test("with every key lost, the server's machine still gives a key and a link", { tags: 'slow' }, async () => {
  const env = {
    PAPERHOOK_API_KEY: undefined,
    PAPERHOOK_URL: undefined,
    PAPERHOOK_DATA_DIR: shared.env.PAPERHOOK_DATA_DIR,
  };
  const account = await withKey(await ok('keys create', { env })).get('/v1/account');
  expect(await signIn(await ok('sign-in', { env }))).toMatchObject({ account_id: account.id });
  const elsewhere = await run('keys create', { env: { ...env, PAPERHOOK_DATA_DIR: join(shared.folder, 'none') } });
  expect(elsewhere).toMatchObject({ code: 1, stderr: expect.stringContaining('has not been started') });
});

test('the operator manages plans, accounts and packs', { tags: 'slow' }, async () => {
  await ok('admin plans create Starter --monthly-limit 5 --no-webhooks --warning-thresholds 50,90');
  await ok('admin plans update starter --monthly-limit 7');
  expect(await json('admin plans show Starter')).toMatchObject({
    monthly_limit: 7,
    webhooks: false,
    warning_thresholds: [50, 90],
  });
  const { id, api_key } = await json('admin accounts create Acme --plan Starter');
  await ok(`admin packs create ${id} --credits 30`);
  expect(await withKey(api_key).get('/v1/usage')).toMatchObject({ plan: 'Starter', available: 37 });
  expect(await json(`admin packs list ${id}`)).toMatchObject([{ remaining: 30 }]);
  expect(await json(`admin accounts update ${id} --past-due`)).toMatchObject({ past_due: true, plan: 'Starter' });
  expect(await ok(`admin accounts show ${id}`)).toMatch(/available +37/);
  expect(await signIn(await ok(`admin sign-in ${id}`))).toMatchObject({ account_id: id });
  expect(await json(`admin accounts update ${id} --no-plan`)).toMatchObject({ plan: null });
  expect(await run('admin accounts list --limit 1')).toMatchObject({
    stdout: expect.stringContaining('Acme'),
    stderr: expect.stringContaining('--all'),
  });
  await ok('admin plans delete Starter');
  expect(await ok('admin plans list')).toBe('None.\n');
});

test('each kind of failure has its exit code, and one line that names the remedy', async () => {
  const other = await startReceiver();
  const cases = [
    ['webhooks recover we_1 --since 2030-02-30', {}, 2, '--since'],
    ['events publish a.b --data {oops', {}, 2, '--data is not JSON'],
    ['merge missing.pdf', {}, 2, 'missing.pdf: there is no such file'],
    ['webhooks list', { PAPERHOOK_API_KEY: undefined }, 4, 'PAPERHOOK_API_KEY'],
    ['webhooks list', { PAPERHOOK_URL: other.url }, 3, 'not as Paperhook does'],
    ['serve --role nothing', {}, 1, '--role must be'],
  ];
  for (const [line, env, code, message] of cases) {
    const result = await run(line, { env });
    expect([line, result.code, result.stderr.split('\n')]).toEqual([
      line,
      code,
      [expect.stringContaining(message), ''],
    ]);
  }
  await other.close();
  expect(await run(`webhooks list --server ${other.url}`)).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('ECONNREFUSED'),
  });
  expect(await ok('--help')).toMatch(/serve.*merge.*listen.*Exit codes/s);
  expect(await ok('help admin plans create')).toMatch(/^Usage: paperhook admin plans create /);
});

test('a tenant and an account are erased, after saying what will go', { tags: 'slow' }, async () => {
  const { id } = await shared.server.post('/v1/events', { type: 'order.paid', tenant: 'leaving', data: {} });
  expect(await ok('erase --tenant leaving --dry-run')).toBe('This would erase 1 event.\n');
  expect(await run(`erase ${id}`)).toMatchObject({ stderr: 'This erases 1 event.\n', stdout: 'Erased 1 event.\n' });
  expect(await ok('erase --metadata person=p-17 --metadata year=2030')).toBe('Erased nothing.\n');
  expect(await run('erase --metadata person')).toMatchObject({ code: 2 });

  const account = await json('admin accounts create Leaving');
  expect(await ok(`admin accounts erase ${account.id} --dry-run`)).toContain('This would erase Leaving');
  expect(await json(`admin accounts erase ${account.id}`)).toMatchObject({ status: 'completed' });
  expect(await run(`admin accounts show ${account.id}`)).toMatchObject({ code: 1 });
});
