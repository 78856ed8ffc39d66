import { once } from 'node:events';
import { expect, test } from 'vitest';
import { newInstallation } from '../../../test/support/installation.js';
import { startReceiver } from '../../../test/support/receiver.js';
import { startTestApp } from '../../../test/support/test-app.js';
import { SECOND } from '../../platform/clock.js';

const events = (count) => ({ events: Array.from({ length: count }, (_, n) => ({ type: 'order.paid', data: n })) });

/** A node, whose endpoint has requests hanging, and a way to start a second on the same database and clock. */
async function oneOfTwo(settings, count) {
  const env = await newInstallation('postgres');
  const first = await startTestApp('sqlite', { env });
  const receiver = await startReceiver(() => undefined);
  const { id } = await first.post('/v1/webhooks', { url: receiver.url, timeout_seconds: 120, ...settings });
  await first.post('/v1/events/batch', events(count));
  const startSecond = () => startTestApp('sqlite', { env, clock: first.clock });
  return { first, receiver, path: `/v1/webhooks/${id}`, startSecond };
}

test('requests that went out before an endpoint became ordered hold back every node', async () => {
  const { first, receiver, path, startSecond } = await oneOfTwo({ max_in_flight: 3 }, 3);
  await receiver.received(3);
  await first.patch(path, { max_in_flight: 6 });
  await first.settle(3);
  // A stopping node still renews its leases, and leaves new work to the other.
  const stopped = first.app.webhooks.dispatcher.stop();
  const second = await startSecond();
  await second.post('/v1/events/batch', events(4));
  await receiver.received(6);
  await second.patch(path, { ordered: true });
  await first.settle(3);
  await second.settle(3);

  receiver.answer = () => 200;
  for (const { response } of receiver.requests.slice(3)) response.end();
  await second.settle();
  expect(receiver.requests).toHaveLength(6);
  for (const { response } of receiver.requests.slice(0, 3)) response.end();
  await stopped;
  await second.settle();
  expect(new Set(receiver.requests.map(({ json }) => json.id)).size).toBe(7);
  expect(receiver.requests).toHaveLength(7);
});

test('the request to an ordered endpoint lasts while its lease is renewed, and is cut off before that runs out', async () => {
  const { first, receiver, path } = await oneOfTwo({ ordered: true }, 2);
  const [{ response }] = await receiver.received(1);
  for (let step = 0; step < 5; step += 1) {
    first.clock.advance(6 * SECOND);
    await first.settle(1);
  }
  expect(response.closed).toBe(false);
  const closed = once(response, 'close');
  // In one jump, so that no pass can renew it.
  await first.advance(14 * SECOND);
  await closed;
  expect((await first.get(`${path}/deliveries?status=retrying`)).data).toMatchObject([
    { error: expect.stringMatching(/could not reach its database/) },
  ]);
});
