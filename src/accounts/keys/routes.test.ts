import { describe, expect, it } from 'vitest';
import { readAll } from '../../../test/support/customers.js';
import { databases, startTestApp } from '../../../test/support/test-app.js';

describe.each(databases)('keys on %s', (database) => {
  it('shows a key once, lists it by its hint, and stops it when it is revoked', async () => {
    const t = await startTestApp(database);
    const { key, ...live } = await t.post('/v1/keys');
    const { key: testKey, ...test } = await t.post('/v1/keys', { name: 'CI', mode: 'test' });
    expect([key, testKey]).toEqual([expect.stringMatching(/^phk_live_/), expect.stringMatching(/^phk_test_/)]);
    expect(test).toMatchObject({ name: 'CI', mode: 'test', hint: testKey.slice(-4) });
    expect(await t.withKey(testKey).get('/v1/account')).toMatchObject({ livemode: false });
    expect(await readAll(t, '/v1/keys', 2)).toEqual([
      test,
      live,
      expect.objectContaining({ name: 'PAPERHOOK_API_KEY' }),
    ]);

    await t.withKey(key).delete(`/v1/keys/${live.id}`);
    expect((await t.withKey(key).call('GET', '/v1/account')).status).toBe(401);
    expect((await t.get('/v1/keys')).data).toHaveLength(2);
    expect((await t.call('DELETE', `/v1/keys/${live.id}`)).status).toBe(404);
  });

  it('keeps a revoked PAPERHOOK_API_KEY revoked after a restart', async () => {
    const t = await startTestApp(database);
    await t.delete(`/v1/keys/${(await t.get('/v1/keys')).data[0].id}`);
    await t.restart();
    expect((await t.call('GET', '/v1/account')).status).toBe(401);
  });
});
