import { once } from 'node:events';
import { Webhook } from 'standardwebhooks';
import { describe, expect, test } from 'vitest';
import { startReceiver } from '../../../test/support/receiver.js';
import { databases, startTestApp } from '../../../test/support/test-app.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../platform/clock.js';

const events = (count: number, type = 'order.paid') => ({
  events: Array.from({ length: count }, (_, n) => ({ type, data: { n } })),
});

describe.each(databases)('sending on %s', (database) => {
  const setUp = async (answer?, settings = {}, options = {}) => {
    const t = await startTestApp(database, options);
    const receiver = await startReceiver(answer, { clock: t.clock });
    const endpoint = await t.post('/v1/webhooks', { url: receiver.url, ...settings });
    const publish = async (count = 1) => (await t.post('/v1/events/batch', events(count))).data.map(({ id }) => id);
    const latest = async () => {
      const { data } = await t.get(`/v1/webhooks/${endpoint.id}/deliveries`);
      return t.get(`/v1/deliveries/${data[0].id}`);
    };
    return { t, receiver, endpoint, publish, latest };
  };

  test('a commit alone wakes the dispatcher, and the displayed secret verifies with standardwebhooks', async () => {
    const { t, receiver, endpoint } = await setUp();
    const { id } = await t.post('/v1/events', { type: 'order.paid', data: { total: 5 } });
    const [request] = await receiver.received(1);
    expect(new Webhook(endpoint.secret).verify(request.text, request.headers)).toEqual({
      id,
      type: 'order.paid',
      timestamp: new Date(t.clock.now()).toISOString(),
      livemode: true,
      data: { total: 5 },
    });
    expect(request.headers).toMatchObject({
      'content-type': 'application/json',
      'webhook-id': id,
      'paperhook-attempt': '1',
    });
    expect(request.headers['paperhook-replay']).toBeUndefined();
  });

  test('one event that fails once at three endpoints is retried at all three', async () => {
    const { t, receiver, publish } = await setUp(({ headers }) => (headers['paperhook-attempt'] === '1' ? 500 : 200));
    for (const path of ['/b', '/c']) await t.post('/v1/webhooks', { url: receiver.url + path });
    const [id] = await publish();
    await t.settle();
    await t.advance(6 * SECOND);
    expect(receiver.requests.map(({ path }) => path).sort()).toEqual(['/', '/', '/b', '/b', '/c', '/c']);
    const { data } = await t.get(`/v1/events/${id}/deliveries`);
    expect(data).toMatchObject(Array(3).fill({ status: 'success', attempt_count: 2, event_id: id }));
  });

  test('a failed look-up and a refused connection are named in the log, and then delivered', async () => {
    let addresses: string[] | null = null;
    const resolve = async () => addresses ?? Promise.reject(Object.assign(new Error('no'), { code: 'ENOTFOUND' }));
    const { t, receiver, endpoint, publish, latest } = await setUp(undefined, { retry_schedule: [1, 1] }, { resolve });
    await t.patch(`/v1/webhooks/${endpoint.id}`, { url: `http://hooks.test:${receiver.port}` });
    await receiver.close();
    await publish();
    await t.settle();
    addresses = ['127.0.0.1'];
    await t.advance(SECOND);
    const mended = await startReceiver(undefined, { port: receiver.port });
    await t.advance(SECOND);
    expect(mended.requests).toHaveLength(1);
    expect((await latest()).attempts.map(({ error }) => error)).toEqual([
      'The host name was not found in DNS (ENOTFOUND).',
      'The connection was refused: nothing is listening on that port (ECONNREFUSED).',
      null,
    ]);
  });

  test('a 200 just inside the timeout is one request, and no answer by then is a failure', async () => {
    const { t, receiver, publish, latest } = await setUp(() => undefined);
    await publish();
    const [first] = await receiver.received(1);
    t.clock.advance(15 * SECOND - 1);
    await t.settle(1);
    first.response.end();
    await t.settle();
    await t.advance(HOUR);
    expect(receiver.requests).toHaveLength(1);
    expect(await latest()).toMatchObject({ status: 'success', duration_ms: 14_999 });

    await publish();
    const closed = once((await receiver.received(2))[1].response, 'close');
    await t.advance(15 * SECOND);
    await closed;
    expect(await latest()).toMatchObject({
      status: 'retrying',
      error: 'No answer came within the timeout of 15 seconds.',
    });
  });

  test('an endpoint that hangs with 5,000 waiting holds only its own slots', async () => {
    const { t, receiver: hanging, publish } = await setUp(() => undefined, { events: ['order.*'] });
    for (let call = 0; call < 5; call += 1) await publish(1000);
    const healthy = await startReceiver();
    await t.post('/v1/webhooks', { url: healthy.url, events: ['user.*'] });
    await t.post('/v1/events/batch', events(100, 'user.made'));
    // The clock stands still, so none of this waited for a timeout or a poll.
    await healthy.received(100);
    await hanging.received(32);
    await t.settle(32);
    expect(hanging.requests).toHaveLength(32);
  });

  test('data arrives as the very text that was sent: on the attempt, the retry and the replay', async () => {
    const { t, receiver, endpoint, latest } = await setUp(() => (receiver.requests.length === 1 ? 500 : 200));
    const data = '{"b": 9007199254740993,"10":1.10,"2":"😀\u2028\\u0000\\"}",\n"a":[1e400, -0.0, "\\ud800\\\\"]}';
    const { id } = await t.post('/v1/events', `{ "data" : ${data} , "type":"order.paid"}`);
    await t.settle();
    await t.advance(6 * SECOND);
    await t.post(`/v1/deliveries/${(await latest()).id}/replay`);
    await t.settle();
    expect(receiver.requests).toHaveLength(3);
    for (const { text, headers } of receiver.requests) {
      expect(text).toBe(receiver.requests[0].text);
      expect(text.endsWith(`"data":${data}}`)).toBe(true);
      expect(() => new Webhook(endpoint.secret).verify(text, headers)).not.toThrow();
    }
    expect((await t.call('GET', `/v1/events/${id}`)).text).toBe(receiver.requests[0].text);
    expect((await t.call('GET', '/v1/events')).text).toContain(data);
  });

  test('an answer of 1 GB is a success, of which little is read', async () => {
    let written = 0;
    const { t, receiver, publish, latest } = await setUp(({ response }) => {
      const chunk = Buffer.alloc(2 ** 16, 'x');
      const pump = () => {
        while (written < 2 ** 30) {
          written += chunk.length;
          if (!response.write(chunk)) return;
        }
      };
      response.writeHead(200, { 'content-length': 2 ** 30 }).on('drain', pump);
      pump();
    });
    await publish();
    await t.settle();
    const { response } = receiver.requests[0];
    if (!response.closed) await once(response, 'close');
    expect(await latest()).toMatchObject({ status: 'success', response_body: 'x'.repeat(4096) });
    expect(written).toBeLessThan(2 ** 26);
  });

  test('a 200 whose body never ends is a success, and its socket is closed at the deadline', async () => {
    const { t, receiver, publish, latest } = await setUp(() => undefined);
    await publish();
    const [{ response }] = await receiver.received(1);
    await new Promise((resolve) => response.writeHead(200).write('drip', resolve));
    // A whole round trip on another socket, after which those bytes have been read.
    await latest();
    const closed = once(response, 'close');
    await t.advance(15 * SECOND);
    await closed;
    expect(await latest()).toMatchObject({ status: 'success', response_status: 200, response_body: 'drip' });
  });

  test('an answer with NUL and invalid UTF-8 is one success with a readable log', async () => {
    const { t, receiver, publish, latest } = await setUp(
      ({ response }) => void response.end(Buffer.from([111, 0, 107, 0xff, 0xed, 0xa0])),
    );
    await publish();
    await t.settle();
    await t.advance(HOUR);
    expect(receiver.requests).toHaveLength(1);
    expect(await latest()).toMatchObject({ status: 'success', response_body: 'o\ufffdk\ufffd\ufffd\ufffd' });
  });

  test.each(['end', 'resetAndDestroy'])(
    'a reused socket that the receiver closes by %s is replaced at once',
    async (close) => {
      const { t, receiver, publish, latest } = await setUp(({ response }) =>
        receiver.requests.length === 2 ? void response.socket[close]() : 200,
      );
      await publish();
      await t.settle();
      await publish();
      await t.settle();
      expect([receiver.requests.length, receiver.connections]).toEqual([3, 2]);
      expect(await latest()).toMatchObject({ status: 'success', attempt_count: 1 });
    },
  );

  test('a new socket that the receiver closes is a failed attempt, and is not sent again at once', async () => {
    const { t, receiver, publish, latest } = await setUp(({ response }) => void response.socket.resetAndDestroy());
    await publish();
    await t.settle();
    expect(receiver.requests).toHaveLength(1);
    expect((await latest()).error).toMatch(/closed the connection before it had answered/);
  });

  test('header values and the URL password are masked in an answer that echoes them', async () => {
    const { t, receiver, endpoint, publish, latest } = await setUp(
      ({ headers, response }) => void response.end(`${headers.authorization} ${headers['x-token']} ${headers['x-v']}`),
      { headers: { 'X-Token': 'a-secret-token', 'X-V': 'v2' } },
    );
    await t.patch(`/v1/webhooks/${endpoint.id}`, { url: receiver.url.replace('//', '//user:password@') });
    await publish();
    await t.settle();
    expect((await latest()).response_body).toBe('Basic ******** ******** v2');
  });

  test('steady traffic reuses its connections', async () => {
    const { t, receiver, publish } = await setUp(undefined, { max_in_flight: 4 });
    await publish(300);
    await t.settle();
    expect(receiver.requests).toHaveLength(300);
    expect(receiver.connections).toBeLessThanOrEqual(8);
  });

  test('a redirect is a failure and is not followed', async () => {
    const { t, receiver, publish, latest } = await setUp(
      ({ response }) => void response.writeHead(307, { location: '/on' }).end(),
    );
    await publish();
    await t.settle();
    expect(receiver.requests).toHaveLength(1);
    expect(await latest()).toMatchObject({
      status: 'retrying',
      response_status: 307,
      error: expect.stringMatching(/Redirects/),
    });
  });

  test('a receiver that always answers 500 is tried on the documented schedule, never early', async () => {
    const { t, receiver, publish, latest } = await setUp(() => 500);
    await publish();
    await t.settle();
    for (const wait of [
      5 * SECOND,
      5 * MINUTE,
      30 * MINUTE,
      2 * HOUR,
      5 * HOUR,
      10 * HOUR,
      14 * HOUR,
      20 * HOUR,
      DAY,
    ]) {
      const count = receiver.requests.length;
      const delivery = await latest();
      const planned = Date.parse(delivery.next_attempt_at);
      expect(delivery).toMatchObject({ status: 'retrying', attempt_count: count });
      expect(Math.abs(planned - t.clock.now() - wait)).toBeLessThanOrEqual(wait / 10);
      await t.advance(planned - t.clock.now() - 1);
      expect(receiver.requests).toHaveLength(count);
      await t.advance(1);
      expect(receiver.requests.slice(count)).toMatchObject([
        { at: planned, headers: { 'paperhook-attempt': `${count + 1}` } },
      ]);
    }
    await t.advance(7 * DAY);
    expect(await latest()).toMatchObject({ status: 'failed', attempt_count: 10, next_attempt_at: null });
  });

  test.each([
    [429, () => '120', 120 * SECOND],
    [503, (now) => new Date(now + HOUR).toUTCString(), HOUR],
    [503, () => '9999999', DAY],
    [429, () => '20.5', 20.5 * SECOND],
    [429, () => '0', 10 * SECOND],
    [429, () => 'soon', 10 * SECOND],
    [500, () => '120', 10 * SECOND],
  ])('Retry-After on a %i gives the right wait (case %#)', async (status, header, wait) => {
    const { t, publish, latest } = await setUp(
      ({ response, at }) => void response.writeHead(status, { 'retry-after': header(at) }).end(),
      {
        retry_schedule: [10],
      },
    );
    t.clock.advance(1000 - (t.clock.now() % 1000));
    await publish();
    await t.settle();
    expect(Date.parse((await latest()).next_attempt_at) - t.clock.now()).toBe(wait);
  });

  test('max_in_flight holds at the receiver, tests included', async () => {
    const { t, receiver, endpoint, publish } = await setUp(() => undefined, { max_in_flight: 3 });
    await publish(10);
    await receiver.received(3);
    await t.post(`/v1/webhooks/${endpoint.id}/test`);
    for (let answered = 0; answered < 8; answered += 1) {
      await receiver.received(answered + 3);
      await t.settle(3);
      expect(receiver.requests).toHaveLength(answered + 3);
      receiver.requests[answered].response.end();
    }
    expect(receiver.requests[3].json.type).toBe('ping');
  });

  test.each([
    [1, 5, 100],
    [10, 25, 20],
    [200, 500, 20],
  ])('a rate limit of %i holds in every second at the receiver, and is nearly reached', async (limit, count, step) => {
    const { t, receiver, publish } = await setUp(undefined, { rate_limit: limit });
    t.clock.advance(HOUR);
    await publish(count);
    await t.settle();
    for (let steps = 0; steps < 300 && receiver.requests.length < count; steps += 1) await t.advance(step);
    const times = receiver.requests.map(({ at }) => at);
    expect(times).toHaveLength(count);
    const busiest = Math.max(...times.map((from) => times.filter((at) => at >= from && at <= from + SECOND).length));
    expect(busiest).toBeLessThanOrEqual(limit);
    expect(busiest).toBeGreaterThanOrEqual(limit * 0.9);
  });

  test('an ordered endpoint gets one at a time, and a failing delivery holds the rest until it is given up', async () => {
    const { t, receiver, publish } = await setUp(({ json }) => (json.data.n === 1 ? 500 : 200), {
      ordered: true,
      retry_schedule: [60, 60],
    });
    const seen = () => receiver.requests.map(({ json }) => json.data.n);
    await publish(4);
    await t.settle();
    expect(seen()).toEqual([0, 1]);
    await t.advance(MINUTE);
    expect(seen()).toEqual([0, 1, 1]);
    await t.advance(MINUTE);
    expect(seen()).toEqual([0, 1, 1, 1, 2, 3]);
  });

  test('an outcome whose lease has passed to another node changes nothing', async () => {
    const { t, receiver, publish, latest } = await setUp(() => undefined, { timeout_seconds: 120 });
    await publish();
    const [late] = await receiver.received(1);
    // As when this node was frozen past its lease, and the node that took over has died.
    const leases = JSON.stringify({
      other: { endsAt: t.clock.now() + SECOND, slots: 32, positions: [1], replays: [] },
    });
    await t.app.platform.database.write('test', ({ db }) => db.updateTable('endpoints').set({ leases }).execute());
    late.response.writeHead(410).end();
    await t.settle();
    expect(await latest()).toMatchObject({ status: 'pending', attempts: [] });
    expect(receiver.requests).toHaveLength(1);
    receiver.answer = () => 200;
    await t.advance(SECOND);
    expect(await latest()).toMatchObject({ status: 'success', attempts: [{ number: 1, response_status: 200 }] });
  });
});
