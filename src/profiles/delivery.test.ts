import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { startReceiver } from '../../test/support/receiver.js';
import { databases, startTestApp } from '../../test/support/test-app.js';
import { compatibleNames, profileNames, publishSample, signatureHeader } from '../../test/support/wire-formats.js';

const [s, m, h] = [1000, 60_000, 3_600_000];
const seconds = (at) => String(Math.floor(at / 1000));

const rules = {
  standard: {
    timeout: 15 * s,
    waits: [5 * s, 5 * m, 30 * m, 2 * h, 5 * h, 10 * h, 14 * h, 20 * h, 24 * h],
    headers: ({ at, eventId, number, replay }) => ({
      'webhook-id': eventId,
      'webhook-timestamp': seconds(at),
      'paperhook-attempt': number,
      'paperhook-replay': replay,
    }),
  },
  pdfloft: {
    timeout: 10 * s,
    waits: [30 * s, 2 * m, 10 * m, 30 * m, 2 * h, 6 * h, 12 * h],
    headers: ({ at, eventId, number, replay }) => ({
      'pdfloft-event-id': eventId,
      'pdfloft-timestamp': seconds(at),
      'pdfloft-delivery-attempt': number,
      'pdfloft-replay': replay,
    }),
  },
  uvpdf: {
    timeout: 10 * s,
    waits: [m, 5 * m, 30 * m, 2 * h, 6 * h, 12 * h, 24 * h],
    headers: ({ json }) => ({ 'uvpdf-event': 'job.succeeded', 'uvpdf-delivery': json.id }),
  },
  pdfbase: { timeout: 15 * s, waits: [m, 5 * m, 30 * m, 2 * h, 12 * h], headers: () => ({}) },
  pdfstork: {
    timeout: 10 * s,
    waits: [10 * s, m, 5 * m],
    headers: ({ at, deliveryId, number }) => ({
      'x-webhook-event': 'pdf.created',
      'x-webhook-timestamp': `${new Date(at).toISOString().slice(0, 19)}Z`,
      'x-webhook-delivery': deliveryId,
      'x-webhook-attempt': number,
    }),
  },
};

describe.each(databases)('on %s', (database) => {
  const setUp = async (answer) => {
    const t = await startTestApp(database);
    const receiver = await startReceiver(answer, { clock: t.clock });
    const create = (profile, settings = {}) =>
      t.post('/v1/webhooks', { url: `${receiver.url}/${profile}`, profile, ...settings });
    const latest = async ({ id }) => (await t.get(`/v1/webhooks/${id}/deliveries`)).data[0];
    return { t, receiver, create, latest };
  };

  test.each(profileNames)('%s keeps to its headers and waits through its schedule and a replay', async (profile) => {
    const { t, receiver, create, latest } = await setUp(() => 500);
    const { waits, headers } = rules[profile];
    const endpoint = await create(profile);
    const eventId = await publishSample(t);
    await t.settle();
    const deliveryId = (await latest(endpoint)).id;

    for (const [index, wait] of waits.entries()) {
      const actual = Date.parse((await latest(endpoint)).next_attempt_at) - t.clock.now();
      expect(Math.abs(actual - wait)).toBeLessThanOrEqual(profile === 'standard' ? wait / 10 : 0);
      await t.advance(actual - 1);
      expect(receiver.requests).toHaveLength(index + 1);
      await t.advance(1);
      expect(receiver.requests).toHaveLength(index + 2);
    }
    const attempts = waits.length + 1;
    expect(await latest(endpoint)).toMatchObject({ status: 'failed', attempt_count: attempts, next_attempt_at: null });
    await t.advance(48 * h);
    expect(receiver.requests).toHaveLength(attempts);

    receiver.answer = () => 204;
    await t.post(`/v1/deliveries/${deliveryId}/replay`);
    await t.settle();
    expect(receiver.requests).toHaveLength(attempts + 1);
    for (const [index, request] of receiver.requests.entries()) {
      const round = index < attempts ? { number: String(index + 1) } : { number: '1', replay: 'true' };
      const { host, connection, 'content-length': length, ...sent } = request.headers;
      expect(sent).toEqual({
        'content-type': 'application/json',
        'user-agent': 'Paperhook',
        ...headers({ ...request, ...round, eventId, deliveryId }),
        ...signatureHeader(profile, endpoint.secret, request),
      });
      expect(request.json.id).toBe(receiver.requests[0].json.id);
      if (index < attempts) expect(request.text).toBe(receiver.requests[0].text);
    }
  });

  test('each profile waits for an answer until its own timeout and no longer', async () => {
    const { t, receiver, create, latest } = await setUp(() => undefined);
    const endpoints = await Promise.all(profileNames.map((profile) => create(profile, { retry_schedule: [3600] })));
    await publishSample(t);
    const requests = await receiver.received(5);
    const start = t.clock.now();
    const moveTo = async (elapsed) => {
      const late = requests.filter(({ path }) => rules[path.slice(1)].timeout === elapsed);
      const closed = late.map(({ response }) => once(response, 'close'));
      t.clock.advance(start + elapsed - t.clock.now());
      await Promise.all(closed);
      await t.settle(profileNames.filter((profile) => rules[profile].timeout > elapsed).length);
      const deliveries = await Promise.all(endpoints.map(latest));
      return profileNames.filter((_, index) => /timeout/.test(deliveries[index].error));
    };
    expect(await moveTo(10 * s - 1)).toEqual([]);
    expect(await moveTo(10 * s)).toEqual(['pdfloft', 'uvpdf', 'pdfstork']);
    expect(await moveTo(15 * s - 1)).toEqual(['pdfloft', 'uvpdf', 'pdfstork']);
    expect(await moveTo(15 * s)).toEqual(profileNames);
  });

  test('only standard honours Retry-After', async () => {
    const { t, create, latest } = await setUp(({ response }) => response.setHeader('retry-after', '7200') && 429);
    const endpoints = await Promise.all(profileNames.map((profile) => create(profile)));
    await publishSample(t);
    await t.settle();
    const deliveries = await Promise.all(endpoints.map(latest));
    const waits = deliveries.map(({ next_attempt_at }) => Date.parse(next_attempt_at) - t.clock.now());
    expect(waits).toEqual([2 * h, 30 * s, m, m, 10 * s]);
  });

  test('pdfloft is switched off by the twentieth failure in a row over all deliveries, and loses nothing', async () => {
    const { t, receiver, create } = await setUp(() => 410);
    const { id } = await create('pdfloft');
    const send = async (count) => {
      for (let sent = 0; sent < count; sent += 1) await publishSample(t);
      await t.settle();
      return t.get(`/v1/webhooks/${id}`);
    };
    expect(await send(19)).toMatchObject({ status: 'active' });
    receiver.answer = () => 200;
    expect(await send(1)).toMatchObject({ status: 'active', failing_since: null });
    receiver.answer = () => 500;
    expect(await send(19)).toMatchObject({ status: 'active' });
    await t.post(`/v1/webhooks/${id}/test`, {});
    expect(await send(0)).toMatchObject({ status: 'active' });
    expect(await send(1)).toMatchObject({ status: 'disabled', disabled_reason: 'failing' });
    await send(1);
    await t.advance(h);
    expect(receiver.requests).toHaveLength(41);

    receiver.answer = () => 200;
    await t.patch(`/v1/webhooks/${id}`, { status: 'active' });
    await t.settle();
    expect(new Set(receiver.requests.slice(41).map(({ json }) => json.id)).size).toBe(40);
  });

  test('the other compatible profiles stay on through 410s, many failures and many days', async () => {
    const { t, receiver, create } = await setUp(() => 410);
    for (const profile of compatibleNames.slice(1)) await create(profile);
    for (let sent = 0; sent < 21; sent += 1) await publishSample(t);
    await t.settle();
    await t.advance(6 * 24 * h);
    expect(receiver.requests).toHaveLength(3 * 21 * 2);
    expect((await t.get('/v1/webhooks')).data.map(({ status }) => status)).toEqual(['active', 'active', 'active']);
  });
});
