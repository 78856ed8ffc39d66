import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { startReceiver } from '../../test/support/receiver.js';
import { databases, startTestApp } from '../../test/support/test-app.js';
import { compatibleNames, profileNames, publishSample, signatureHeader } from '../../test/support/wire-formats.js';

const names = {
  pdfloft: 'job.completed job.failed document.created document.deleted',
  uvpdf: 'job.succeeded job.failed job.cancelled ping',
  pdfbase: `pdf.completed pdf.failed batch.completed batch.failed batch.item.completed batch.item.failed
    edit.completed edit.failed convert.completed convert.failed extract.completed extract.failed`,
  pdfstork: `pdf.created pdf.failed pdf.merge quota.warning pack.warning welcome_pack.granted quota.exhausted
    subscription.past_due ping`,
};
const nameIn = ({ json }) => json.type ?? json.event;

describe.each(databases)('on %s', (database) => {
  const setUp = async () => {
    const t = await startTestApp(database);
    const receiver = await startReceiver(undefined, { clock: t.clock });
    const create = (profile, settings = {}) =>
      t.post('/v1/webhooks', { url: `${receiver.url}/${profile}`, profile, ...settings });
    const sendTest = async ({ id }, event?) => {
      await t.post(`/v1/webhooks/${id}/test`, { event });
      await t.settle();
      return receiver.requests.pop();
    };
    return { t, receiver, create, sendTest };
  };

  test('a secret is shown again where the profile allows, and a new one applies at once', async () => {
    const { t, create, sendTest } = await setUp();
    for (const profile of compatibleNames) {
      const endpoint = await create(profile);
      const path = `/v1/webhooks/${endpoint.id}/secret`;
      expect(endpoint.secret).toMatch(/^whsec_[A-Za-z0-9+/]{43}=$/);
      expect((await t.call('GET', path)).body).toMatchObject(
        ['uvpdf', 'pdfstork'].includes(profile) ? { secret: endpoint.secret } : { code: 'secret_not_shown' },
      );
      expect((await t.call('POST', `${path}/rotate`, { overlap_seconds: 60 })).status).toBe(422);
      const { secret } = await t.post(`${path}/rotate`, {});
      expect(secret).not.toBe(endpoint.secret);
      const request = await sendTest(endpoint);
      expect(request.headers).toMatchObject(signatureHeader(profile, secret, request));
    }
  });

  test('any supplied secret but an empty one signs as it was typed', async () => {
    const { t, receiver, create, sendTest } = await setUp();
    for (const profile of compatibleNames) {
      for (const secret of ['x', ' gehéim 秘密 ', 'whsec_not base64']) {
        const request = await sendTest(await create(profile, { secret }));
        expect(request.headers).toMatchObject(signatureHeader(profile, secret, request));
      }
      const { status, body } = await t.call('POST', '/v1/webhooks', { url: receiver.url, profile, secret: '' });
      expect([status, body.detail]).toEqual([422, expect.stringContaining('secret')]);
    }
  });

  test("a custom header cannot replace one of the profile's", async () => {
    const { t, receiver, create, sendTest } = await setUp();
    for (const profile of compatibleNames) {
      const { headers } = await sendTest(await create(profile));
      for (const name of Object.keys(headers).filter((name) => /^(pdf|uvpdf|x-webhook)/.test(name))) {
        const settings = { url: receiver.url, profile, headers: { [name.toUpperCase()]: 'mine' } };
        expect((await t.call('POST', '/v1/webhooks', settings)).status, name).toBe(422);
      }
    }
  });

  test('by default only uvpdf also gets test work, marked by livemode', async () => {
    const { t, receiver, create } = await setUp();
    const endpoints = await Promise.all(profileNames.map((profile) => create(profile)));
    expect(endpoints.map(({ mode }) => mode)).toEqual(['live', 'live', 'both', 'live', 'live']);
    const tester = await t.newCaller({ livemode: false });
    const made = await tester.post('/v1/webhooks', { url: `${receiver.url}/tester`, profile: 'uvpdf' });
    expect(made.mode).toBe('test');
    const arrivals = async (livemode) => {
      await publishSample(t, 'job.completed', { livemode });
      await t.settle();
      return Object.fromEntries(receiver.requests.splice(0).map(({ path, json }) => [path.slice(1), json.livemode]));
    };
    expect(await arrivals(false)).toStrictEqual({ uvpdf: false, tester: false });
    expect(await arrivals(true)).toStrictEqual({
      standard: true,
      pdfloft: undefined,
      uvpdf: true,
      pdfbase: undefined,
      pdfstork: undefined,
    });
  });

  test("the profile defaults to the account's, and to pdfbase on its own route", async () => {
    const { t, receiver } = await setUp();
    const { url } = receiver;
    expect((await t.post('/v1/webhooks', { url })).profile).toBe('standard');
    await t.patch('/v1/account', { default_profile: 'pdfstork' });
    expect((await t.post('/v1/webhooks', { url, events: ['pdf.created'] })).profile).toBe('pdfstork');
    const events = ['pdf.completed', 'batch.completed'];
    expect(await t.post('/v1/webhook_endpoints', { url, events })).toMatchObject({
      id: expect.stringMatching(/^we_/),
      object: 'webhook_endpoint',
      profile: 'pdfbase',
      url: expect.stringContaining(url),
      events,
      secret: expect.stringMatching(/^whsec_/),
      status: 'active',
      created_at: expect.any(String),
    });
    expect((await t.post('/v1/webhook_endpoints', { url, profile: 'uvpdf' })).profile).toBe('uvpdf');
  });

  test('a name that the profile lacks is refused with those that it has', async () => {
    const { t, receiver } = await setUp();
    for (const profile of compatibleNames) {
      for (const name of ['order.paid', 'order.*', profile === 'pdfloft' ? 'ping' : 'job.completed']) {
        const { status, body } = await t.call('POST', '/v1/webhooks', { url: receiver.url, profile, events: [name] });
        expect([status, body.code]).toEqual([422, 'unknown_event_type']);
        for (const known of names[profile].split(/\s+/)) expect(body.detail).toContain(known);
      }
    }
  });

  test("pdfbase's added failures go only to endpoints that name them, and own events to none", async () => {
    const { t, receiver, create } = await setUp();
    for (const filter of ['*', 'edit.*', 'edit.failed']) {
      await create('pdfbase', { url: `${receiver.url}/${filter}`, events: [filter] });
    }
    await publishSample(t, 'job.failed', { tool: 'rotate' });
    await t.post('/v1/events', { type: 'pdf.completed', data: {} });
    await t.settle();
    expect(receiver.requests.map((request) => [request.path, nameIn(request)])).toEqual([
      ['/edit.failed', 'edit.failed'],
    ]);
  });

  test('every name has a sample that arrives under that name and matches its published schema', async () => {
    const { t, create, sendTest } = await setUp();
    const bare = [];
    for (const profile of profileNames) {
      const endpoint = await create(profile);
      bare.push(nameIn(await sendTest(endpoint)));
      const { data: types } = await t.get(`/v1/event_types?profile=${profile}`);
      if (profile !== 'standard') {
        const listed = types.map(({ type }) => type).filter((type) => !type.startsWith('signature.'));
        expect(listed).toEqual(names[profile].split(/\s+/));
      }
      for (const { type, schema } of types) {
        const request = await sendTest(endpoint, type);
        expect(nameIn(request)).toBe(type);
        expect(z.fromJSONSchema(schema).parse(request.json.data), type).toEqual(request.json.data);
      }
    }
    expect(bare).toEqual(['ping', 'job.completed', 'ping', 'pdf.completed', 'ping']);
  });

  test('the feed gives the bodies that endpoints of the profile get, and skips what it does not send', async () => {
    const { t, receiver, create } = await setUp();
    for (const profile of profileNames) await create(profile, { ordered: true });
    await t.post('/v1/events', { type: 'order.paid', data: {} });
    for (const type of ['job.completed', 'job.cancelled', 'batch.completed']) await publishSample(t, type);
    await t.settle();
    const counts = [];
    for (const profile of profileNames) {
      const { data } = await t.get(`/v1/events?profile=${profile}`);
      expect(data).toEqual(receiver.requests.filter(({ path }) => path === `/${profile}`).map(({ json }) => json));
      counts.push(data.length);
    }
    expect(counts).toEqual([4, 1, 2, 2, 1]);
  });
});
