import { describe, expect, it } from 'vitest';
import { newCustomer, signIn } from '../../../test/support/customers.js';
import { API_KEY } from '../../../test/support/installation.js';
import { databases, startTestApp } from '../../../test/support/test-app.js';
import { DAY, MINUTE } from '../../platform/clock.js';

const tokenOf = ({ url }) => ({ token: new URL(url).hash.slice(1) });
const statusOf = async (session) => (await session.call('GET', '/v1/account')).status;

describe.each(databases)('signing in on %s', (database) => {
  it('spends a link on one of several racing sign-ins, and not on a GET', async () => {
    const t = await startTestApp(database);
    const customer = await newCustomer(t, { monthly_limit: 1 });
    for (const link of [
      await customer.post('/v1/sign_in_links'),
      await t.admin.post(`${customer.path}/sign_in_links`),
    ]) {
      expect(link.url).toMatch(new RegExp(`^${t.app.url}/sign-in#[\\w-]{43}$`));
      await (await fetch(link.url)).arrayBuffer();
      const tries = await Promise.all([1, 2, 3, 4].map(() => signIn(t, tokenOf(link))));
      expect(tries.map(({ answer }) => answer.status).sort()).toEqual([201, 401, 401, 401]);

      const session = tries.find(({ cookie }) => cookie);
      expect(session.setCookie.split('; ').slice(1)).toEqual([
        'Max-Age=604800',
        'Path=/',
        'HttpOnly',
        'SameSite=Strict',
      ]);
      expect((await session.call('GET', '/v1/account')).body).toMatchObject({ id: customer.id, livemode: true });
      expect((await session.call('GET', '/admin/v1/accounts')).status).toBe(401);
    }
  });

  it('stores and logs no token, ends links and sessions on time, and sweeps them', async () => {
    const t = await startTestApp(database);
    const stored = () => t.app.platform.database.db.selectFrom('sign_in_tokens').selectAll().execute();
    const [early, late] = [tokenOf(await t.post('/v1/sign_in_links')), tokenOf(await t.post('/v1/sign_in_links'))];
    await t.advance(15 * MINUTE - 1);
    const session = await signIn(t, early);
    const sessionToken = session.cookie.split('=')[1];
    const written = JSON.stringify([await stored(), t.logLines, session.answer.body]);
    for (const secret of [early.token, late.token, sessionToken]) expect(written).not.toContain(secret);

    // Neither kind passes as the other.
    expect((await signIn(t, { token: sessionToken })).answer.status).toBe(401);
    expect(
      (await session.call('GET', '/v1/account', undefined, { cookie: `paperhook_session=${late.token}` })).status,
    ).toBe(401);

    await t.advance(1);
    expect((await signIn(t, late)).answer.body.detail).toMatch(/used or has expired/);
    await t.advance(7 * DAY - 2);
    await t.sweep();
    expect(await stored()).toHaveLength(1);
    expect(await statusOf(session)).toBe(200);
    await t.advance(1);
    expect(await statusOf(session)).toBe(401);
    await t.sweep();
    expect(await stored()).toEqual([]);
  });

  it('ends a session on signing out, and on signing in over it', async () => {
    const t = await startTestApp(database);
    const first = await signIn(t, { api_key: ` ${API_KEY}\n` });
    const second = await signIn(t, { api_key: API_KEY }, { cookie: first.cookie });
    expect([await statusOf(first), await statusOf(second)]).toEqual([401, 200]);
    for (const _twice of [1, 2]) {
      const { status, headers } = await second.call('DELETE', '/v1/sessions');
      expect([status, headers.get('set-cookie')]).toEqual([
        204,
        expect.stringContaining('paperhook_session=; Max-Age=0'),
      ]);
    }
    expect(await statusOf(second)).toBe(401);
  });

  it('ends all that was made from a key when it is revoked or its setting changes', async () => {
    const t = await startTestApp(database);
    const { id, key } = await t.post('/v1/keys');
    const bystander = await signIn(t, { api_key: API_KEY });
    const direct = await signIn(t, { api_key: key });
    const indirect = await signIn(t, tokenOf((await direct.call('POST', '/v1/sign_in_links')).body));
    const link = await t.withKey(key).post('/v1/sign_in_links');
    expect(await statusOf(indirect)).toBe(200);

    await t.delete(`/v1/keys/${id}`);
    expect(await Promise.all([direct, indirect, bystander].map(statusOf))).toEqual([401, 401, 200]);
    expect((await signIn(t, tokenOf(link))).answer.status).toBe(401);
    expect((await signIn(t, { api_key: key })).answer.status).toBe(401);

    await t.restart();
    expect(await statusOf(bystander)).toBe(200);
    t.env.PAPERHOOK_API_KEY = `${API_KEY}_rotated`;
    await t.restart();
    expect(await statusOf(bystander)).toBe(401);
  });

  it('lets Paperhook-Mode narrow a session to test mode, and never widen one', async () => {
    const t = await startTestApp(database);
    const live = await signIn(t, { api_key: API_KEY });
    const test = await signIn(t, { api_key: (await t.newCaller({ livemode: false })).key });
    const outcomes = (caller) =>
      Promise.all(
        [undefined, 'live', 'Test', 'sandbox'].map(async (mode) => {
          const { body } = await caller.call('GET', '/v1/account', undefined, mode && { 'paperhook-mode': mode });
          return body.livemode ?? body.status;
        }),
      );
    expect(await outcomes(live)).toEqual([true, true, false, 422]);
    expect(await outcomes(t)).toEqual([true, true, false, 422]);
    expect(await outcomes(test)).toEqual([false, 403, false, 422]);
  });

  it('refuses other origins, and admits its own under any name or proxy', async () => {
    const t = await startTestApp(database, { env: { PAPERHOOK_PUBLIC_URL: 'https://pdf.example' } });
    const session = await signIn(t, { api_key: API_KEY });
    expect(session.setCookie).toContain('; Secure');

    for (const headers of [
      { origin: 'https://other.example' },
      { origin: 'http://pdf.example' },
      { origin: 'http://127.0.0.1:1' },
      { origin: 'null' },
      { 'sec-fetch-site': 'cross-site' },
      { 'sec-fetch-site': 'same-site', origin: 'https://blog.pdf.example' },
    ]) {
      const answers = [
        await session.call('GET', '/v1/account', undefined, headers),
        await session.call('POST', '/v1/keys', {}, headers),
        await session.call('DELETE', '/v1/sessions', undefined, headers),
        (await signIn(t, { api_key: API_KEY }, headers)).answer,
      ];
      expect(answers.map(({ body }) => body.code)).toEqual(Array(4).fill('cross_origin'));
      await t.get('/v1/account', undefined, headers);
    }

    for (const headers of [
      { origin: t.app.url },
      { origin: 'https://pdf.example' },
      { origin: 'http://localhost:8787', 'sec-fetch-site': 'same-origin' },
      { origin: 'https://proxy.example', 'sec-fetch-site': 'same-origin' },
    ]) {
      const admitted = await signIn(t, { api_key: API_KEY }, headers);
      expect(admitted.setCookie.includes('Secure')).toBe(headers.origin.startsWith('https'));
      expect((await admitted.call('POST', '/v1/keys', {}, headers)).status).toBe(201);
    }
    expect(await statusOf(session)).toBe(200);
  });

  it('wants exactly one of token and api_key, and never the admin key', async () => {
    const t = await startTestApp(database);
    for (const body of [{}, { token: 'a', api_key: API_KEY }]) expect((await signIn(t, body)).answer.status).toBe(422);
    for (const body of [{ token: '' }, { api_key: t.env.PAPERHOOK_ADMIN_KEY }]) {
      expect((await signIn(t, body)).answer.status).toBe(401);
    }
  });
});
