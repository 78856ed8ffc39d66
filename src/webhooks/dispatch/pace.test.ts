import { describe, expect, test } from 'vitest';
import { startReceiver } from '../../../test/support/receiver.js';
import { databases, startTestApp } from '../../../test/support/test-app.js';
import { DAY, HOUR, isoTime, MINUTE, SECOND } from '../../platform/clock.js';

describe.each(databases)("an endpoint's pace and health on %s", (database) => {
  const setUp = async (answer?, settings = {}) => {
    const t = await startTestApp(database);
    const receiver = await startReceiver(answer, { clock: t.clock });
    const path = `/v1/webhooks/${(await t.post('/v1/webhooks', { url: receiver.url, ...settings })).id}`;
    const publish = (count = 1) =>
      t.post('/v1/events/batch', {
        events: Array.from({ length: count }, (_, n) => ({ type: 'order.paid', data: n })),
      });
    return { t, receiver, path, publish };
  };
  const retryAfter =
    (status, seconds) =>
    ({ response }) =>
      void response.writeHead(status, { 'retry-after': seconds }).end();

  test.each([429, 502, 503, 504])(
    'Retry-After on a %i pauses the whole endpoint, and what waits keeps its attempts',
    async (status) => {
      const { t, receiver, path, publish } = await setUp(retryAfter(status, '600'), { retry_schedule: [1] });
      await publish(100);
      await t.settle();
      const until = isoTime(t.clock.now() + 10 * MINUTE);
      await t.advance(10 * MINUTE - 1);
      expect(receiver.requests).toHaveLength(32);
      expect(await t.get(path)).toMatchObject({ status: 'active', throttled_until: until });
      const { data: untried } = await t.get(`${path}/deliveries?status=pending&limit=100`);
      expect(untried).toMatchObject(Array(68).fill({ attempt_count: 0, next_attempt_at: until }));

      receiver.answer = () => 200;
      await t.advance(1);
      expect((await t.get(`${path}/deliveries?status=success&limit=100`)).data).toHaveLength(100);
      expect((await t.get(path)).throttled_until).toBeNull();
    },
  );

  test('a receiver that only answers 503 is probed with one request, ever more rarely, and then regains its slots', async () => {
    const { t, receiver, publish } = await setUp(() => 503, { retry_schedule: [86_400], max_in_flight: 4 });
    await publish(60);
    await t.settle();
    const atFirst = receiver.requests.splice(0).length;
    expect(atFirst).toBeLessThanOrEqual(5);
    const start = t.clock.now();
    for (let seconds = 0; seconds < 15; seconds += 1) await t.advance(SECOND);
    expect(receiver.requests.splice(0).map(({ at }) => (at - start) / SECOND)).toEqual([1, 3, 7, 15]);

    receiver.answer = () => (receiver.requests.length <= 3 ? 200 : undefined);
    t.clock.advance(16 * SECOND);
    await receiver.received(3 + 4);
    await t.settle(4);
    expect(receiver.requests).toHaveLength(3 + 4);
  });

  test.each([
    ['a new address', (t, path, url) => t.patch(path, { url: `${url}/new` })],
    [
      'a replay',
      async (t, path) =>
        t.post(`/v1/deliveries/${(await t.get(`${path}/deliveries?status=pending`)).data[0].id}/replay`),
    ],
    ['setting it active', (t, path) => t.patch(path, { status: 'active' })],
    ['a recovery', (t, path) => t.post(`${path}/recover`, { since: isoTime(t.clock.now()) })],
    ['enabling it', (t, path) => t.patch(path, { status: 'disabled' }).then(() => t.patch(path, { status: 'active' }))],
  ])('a test goes out during a pause, and %s ends it', async (_what, mend) => {
    const { t, receiver, path, publish } = await setUp(retryAfter(429, '600'), {
      max_in_flight: 1,
      retry_schedule: [],
    });
    await publish(3);
    await t.settle();
    receiver.answer = () => 200;
    await t.post(`${path}/test`);
    await t.settle();
    expect(receiver.requests.map(({ json }) => json.type)).toEqual(['order.paid', 'ping']);
    await mend(t, path, receiver.url);
    await t.settle();
    expect(receiver.requests.map(({ json }) => json.data).slice(-2)).toEqual([1, 2]);
  });

  test.each([410, 429])('a late %i from the old address says nothing of the new one', async (status) => {
    const { t, receiver, path, publish } = await setUp(() => undefined, { ordered: true, retry_schedule: [1] });
    await publish();
    const [{ response }] = await receiver.received(1);
    await t.patch(path, { url: `${receiver.url}/new` });
    receiver.answer = () => 200;
    response.writeHead(status, { 'retry-after': '86400' }).end();
    await t.settle();
    await t.advance(SECOND);
    expect(receiver.requests.map((request) => request.path)).toEqual(['/', '/new']);
  });

  test('a compatible profile keeps its schedule, whatever the receiver asks', async () => {
    const { t, receiver, path } = await setUp(retryAfter(429, '600'), { profile: 'pdfloft', max_in_flight: 1 });
    const owner = { accountId: t.app.firstAccountId, livemode: true };
    const event = { type: 'document.created', data: { id: 'doc_1', size: 1, pages: 1 } };
    await t.app.platform.database.write(owner.accountId, (tx) =>
      t.app.webhooks.publish(tx, owner, [event, event, event]),
    );
    await t.settle();
    await t.advance(30 * SECOND);
    expect(receiver.requests).toHaveLength(6);
    expect((await t.get(path)).throttled_until).toBeNull();
  });

  test('a failure six days after the last one starts a new outage, and is retried', async () => {
    const { t, receiver, path, publish } = await setUp(() => 503, { retry_schedule: [5] });
    await publish();
    await t.settle();
    await t.advance(5 * SECOND);
    await t.advance(6 * DAY);
    await publish();
    await t.settle();
    expect(await t.get(path)).toMatchObject({ status: 'active', failing_since: isoTime(t.clock.now()) });
    receiver.answer = () => 200;
    await t.advance(5 * SECOND);
    expect((await t.get(`${path}/deliveries`)).data[0].status).toBe('success');
  });

  test('a test key does not hear that an endpoint which was once live is switched off', async () => {
    const { t, path } = await setUp(() => 410);
    await t.patch(path, { mode: 'test' });
    const tester = await t.newCaller({ livemode: false });
    await tester.post('/v1/events', { type: 'order.paid', data: {} });
    await t.settle();
    const types = async (caller) => (await caller.get('/v1/events')).data.map(({ type }) => type);
    expect([await types(tester), await types(t)]).toEqual([['order.paid'], ['endpoint.disabled']]);
  });

  test.each([
    ['ordered', { ordered: true }],
    ['rate-limited', { rate_limit: 1 }],
  ])('a clock that steps back an hour does not stall an endpoint that is %s', async (_what, settings) => {
    const { t, receiver, publish } = await setUp(
      ({ json, headers }) => (json.data + headers['paperhook-attempt'] === '01' ? 500 : 200),
      {
        retry_schedule: [30],
        ...settings,
      },
    );
    await publish(3);
    await t.settle();
    await t.advance(-HOUR);
    for (const _ of [1, 2, 3]) await t.advance(1100);
    expect(receiver.requests.map(({ json }) => json.data).slice(-2)).toEqual([1, 2]);
  });

  test('a lease is renewed while its request lasts, and never reaches more than 15 s ahead', async () => {
    const { t, receiver, path, publish } = await setUp(() => undefined, { timeout_seconds: 120 });
    await publish();
    const [{ response }] = await receiver.received(1);
    await t.patch(path, { status: 'disabled' });
    for (let seconds = 0; seconds < 100; seconds += 4) {
      t.clock.advance(4 * SECOND);
      await t.settle(1);
      const { leases } = await t.app.platform.database.db.selectFrom('endpoints').select('leases').executeTakeFirst();
      const left = Object.values(JSON.parse(leases))[0].endsAt - t.clock.now();
      expect(left).toBeGreaterThanOrEqual(10 * SECOND);
      expect(left).toBeLessThanOrEqual(15 * SECOND);
    }
    response.end();
    await t.settle();
    expect((await t.get(`${path}/deliveries`)).data).toMatchObject([{ status: 'success', attempt_count: 1 }]);
  });

  test.each([
    ['by default claims ahead', {}, (leased) => leased > 32],
    ['with max_in_flight given claims no more than that', { max_in_flight: 32 }, (leased) => leased === 32],
  ])(
    'a fast endpoint %s, has 32 requests at once, and is sent none once it is paused',
    async (_what, settings, isRight) => {
      const { t, receiver, path, publish } = await setUp(
        () => (receiver.requests.length <= 200 ? 200 : undefined),
        settings,
      );
      await publish(600);
      await receiver.received(232);
      await t.settle(32);
      const { leases } = await t.app.platform.database.db.selectFrom('endpoints').select('leases').executeTakeFirst();
      expect(Object.values(JSON.parse(leases))[0].positions.length).toSatisfy(isRight);
      await t.patch(path, { status: 'disabled' });
      for (const { response } of receiver.requests.slice(200)) response.end();
      await t.settle();
      expect(receiver.requests).toHaveLength(232);

      receiver.answer = () => 200;
      await t.patch(path, { status: 'active' });
      await t.settle();
      expect(receiver.requests.map(({ json }) => json.data).sort((a, b) => a - b)).toEqual([...Array(600).keys()]);
    },
  );

  test('the log shows each attempt as it was sent, to the address and with the headers of its time', async () => {
    const { t, receiver, path, publish } = await setUp(() => 500, { retry_schedule: [1], headers: { 'X-Old': 'a' } });
    await publish();
    await t.settle();
    await t.patch(path, { url: `${receiver.url}/new?a=1`, headers: { 'X-New': 'b' } });
    await t.post(`${path}/secret/rotate`);
    await t.advance(SECOND);
    await t.patch(path, { url: `${receiver.url}/unused`, headers: {} });
    const { attempts } = await t.get(`/v1/deliveries/${(await t.get(`${path}/deliveries`)).data[0].id}`);
    expect(attempts.map(({ url }) => url)).toEqual([`${receiver.url}/`, `${receiver.url}/new?a=1`]);
    for (const [index, own] of ['X-Old', 'X-New'].entries()) {
      const {
        host,
        connection,
        'content-length': _,
        [own.toLowerCase()]: value,
        ...sent
      } = receiver.requests[index].headers;
      expect(attempts[index].request_headers).toEqual({ ...sent, [own]: '********' });
    }
  });
});
