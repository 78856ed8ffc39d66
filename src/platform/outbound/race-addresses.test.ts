import { expect, test, vi } from 'vitest';
import { createFakeClock } from '../../../test/support/fake-clock.js';
import { raceAddresses } from './race-addresses.js';

/** No socket is opened: the test ends each attempt. */
function race(addresses) {
  const clock = createFakeClock();
  const attempts = [];
  const dial = (address, signal) =>
    new Promise((resolve, reject) => {
      const socket = { address, destroy: vi.fn() };
      const fail = (code) => {
        reject(Object.assign(new Error(code), { code }));
        return new Promise(setImmediate);
      };
      attempts.push({ address, signal, socket, fail, connect: () => resolve(socket) });
    });
  return { clock, attempts, result: raceAddresses(addresses, dial, clock).catch(({ code }) => code) };
}

test('a distant host is reached, though its other address has no route', async () => {
  const { clock, attempts, result } = race(['192.0.2.1', '2001:db8::1']);
  clock.advance(250);
  await attempts[1].fail('ENETUNREACH');
  clock.advance(5000);
  expect(attempts[0].signal.aborted).toBe(false);
  attempts[0].connect();
  expect(await result).toBe(attempts[0].socket);
});

test('a silent address costs a quarter of a second, and only the winner stays open', async () => {
  const { clock, attempts, result } = race(['192.0.2.1', '192.0.2.2', '2001:db8::1']);
  clock.advance(249);
  expect(attempts).toHaveLength(1);
  clock.advance(1);
  attempts[1].connect();
  attempts[0].connect();
  expect((await result).address).toBe('2001:db8::1');
  clock.advance(60_000);
  expect(attempts.map(({ signal, socket }) => [signal.aborted, socket.destroy.mock.calls.length])).toEqual([
    [true, 1],
    [false, 0],
  ]);
});

test("a refusal starts the next at once, and the host's own answer is the one reported", async () => {
  const { attempts, result } = race(['192.0.2.1', '2001:db8::1']);
  await attempts[0].fail('ECONNREFUSED');
  await attempts[1].fail('ENETUNREACH');
  expect(await result).toBe('ECONNREFUSED');
});

test('a name with 200 silent addresses takes 8 sockets, for 30 seconds', async () => {
  const { clock, attempts, result } = race(Array.from({ length: 200 }, (_, index) => `192.0.2.${index}`));
  for (let step = 0; step < 120; step += 1) clock.advance(250);
  expect(await result).toBe('ETIMEDOUT');
  expect(attempts.map(({ signal }) => signal.aborted)).toEqual(Array(8).fill(true));
});
