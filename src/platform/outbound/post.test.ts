import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { createFakeClock } from '../../../test/support/fake-clock.js';
import { createOutbound } from './index.js';

const MiB = 2 ** 20;

/** Starts a PUT of so many MiB, and gives the receiver's side of it. `beforeChunk` runs before each MiB is read. */
async function startUpload(mebibytes: number, beforeChunk: (index: number) => unknown = () => {}) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const outbound = createOutbound({ allowNetworks: ['127.0.0.1/32'] });
  onTestFinished(async () => {
    server.close().closeAllConnections();
    await outbound.close();
  });
  const clock = createFakeClock();
  const closed = new AbortController();
  const source = { read: 0, closed: once(closed.signal, 'abort') };
  const body = {
    size: mebibytes * MiB,
    async *read() {
      try {
        for (; source.read < mebibytes; source.read++) {
          await beforeChunk(source.read);
          yield Buffer.alloc(MiB);
        }
      } finally {
        closed.abort();
      }
    },
  };
  const origin = `http://127.0.0.1:${server.address().port}`;
  const result = outbound.post({
    method: 'PUT',
    origin,
    path: '/',
    headers: [],
    body,
    timeout: 1000,
    keepBytes: 9,
    clock,
  });
  const [request, response] = await once(server, 'request');
  request.on('error', () => {});
  return { request, response, result, clock, source };
}

const lengthOf = (request) => request.reduce((sum, chunk) => sum + chunk.length, 0);

test('an upload that keeps moving outlasts the timeout', async () => {
  let advance = () => {};
  const { request, response, result, clock } = await startUpload(32, () => advance());
  advance = () => clock.advance(900);
  expect(await lengthOf(request)).toBe(32 * MiB);
  response.end('Stored');
  expect(await result).toMatchObject({ status: 200, body: Buffer.from('Stored') });
});

test('one that is not taken is read no further than the socket holds, and is closed at the timeout', async () => {
  const { result, clock, source } = await startUpload(500);
  clock.advance(1000);
  expect(await result).toEqual({ status: null, failure: expect.stringContaining('timeout') });
  await source.closed;
  expect(source.read).toBeLessThan(100);
});

test('a receiver that answers before it reads still gets the whole body', async () => {
  const { request, response, result } = await startUpload(32);
  const length = lengthOf(request);
  await once(request, 'readable');
  response.end();
  expect([(await result).status, await length]).toEqual([200, 32 * MiB]);
});

test.each([
  [200, { status: null, failure: expect.any(String) }],
  [403, { status: 403 }],
])('a receiver that answers %i and stops reading has not got the file', async (status, expected) => {
  const { request, result, clock } = await startUpload(500);
  request.socket.write(`HTTP/1.1 ${status} X\r\ncontent-length: 0\r\n\r\n`);
  if (status === 200) request.socket.end(() => clock.advance(1000));
  expect(await result).toMatchObject(expected);
});

test('a body that cannot be read fails the request', async () => {
  const { result } = await startUpload(500, (index) => index === 1 && Promise.reject(new Error('The disk is gone.')));
  expect(await result).toEqual({ status: null, failure: 'The request failed: The disk is gone.' });
});

test('a backlog keeps its connection again after the receiver has closed one', async () => {
  let connections = 0;
  const server = createServer((request, response) => request.resume().on('end', () => response.end()));
  server.on('connection', () => connections++).maxRequestsPerSocket = 50;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const outbound = createOutbound({ allowNetworks: ['127.0.0.1/32'] });
  onTestFinished(async () => {
    server.close().closeAllConnections();
    await outbound.close();
  });
  const origin = `http://127.0.0.1:${server.address().port}`;
  const message = { origin, path: '/', headers: [], body: Buffer.from('{}'), timeout: 1000, keepBytes: 9 };
  const statuses = new Set();
  for (let count = 0; count < 150; count++)
    statuses.add((await outbound.post({ ...message, clock: createFakeClock() })).status);
  expect(statuses).toEqual(new Set([200]));
  expect(connections).toBeLessThanOrEqual(10);
});
