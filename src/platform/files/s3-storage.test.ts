import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { buildPages } from '../../../test/support/build-pdf.js';
import { temporaryFolder } from '../../../test/support/installation.js';
import { listen } from '../../../test/support/outside-network.js';
import { startTestApp } from '../../../test/support/test-app.js';
import { fileForm } from '../../../test/support/uploads.js';
import { readS3Address, s3Storage } from './index.js';

// A real bucket is in files.test.ts. This one misbehaves when it is told to.

const FILE = randomBytes(300_000);
const refuse = (response, status, code) =>
  response.writeHead(status).end(code && `<Error><Code>${code}</Code><Message>No</Message></Error>`);

/** `trouble` returns something where it has answered the request itself. */
async function startBucket(trouble) {
  const objects = new Map();
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    const [path] = request.url.split('?');
    const body = await buffer(request);
    requests.push({ method, body, response, range: headers.range });
    const [, start = 0, end] = /(\d+)-(\d*)/.exec(headers.range) ?? [];
    const part = (objects.get(path) ?? FILE).subarray(Number(start), end ? Number(end) + 1 : undefined);
    const begin = () =>
      response.writeHead(headers.range ? 206 : 200, {
        'content-length': part.length,
        ...(headers.range && { 'content-range': `bytes ${start}-${Number(start) + part.length - 1}/*` }),
      });
    if (trouble({ method, response, part, begin, number: requests.length })) return;
    if (method === 'PUT') objects.set(path, body);
    if (method === 'GET') begin().end(part);
    else response.end();
  });
  const url = `s3://key:secret@bucket?endpoint=http://127.0.0.1:${await listen(server)}`;
  const waits = [];
  const after = (milliseconds, callback) => {
    waits.push(milliseconds);
    setImmediate(callback);
    return () => {};
  };
  const storage = await s3Storage(readS3Address(url), temporaryFolder(), { clock: { now: Date.now, after } });
  onTestFinished(storage.close);
  return { url, storage, requests, waits };
}

test.each(['NoSuchKey', 'NotFound', ''])('a 404 "%s" for a deletion means that the file is gone', async (code) => {
  const { storage, requests } = await startBucket(({ response }) => refuse(response, 404, code));
  await storage.remove('file_a');
  expect(requests).toHaveLength(1);
});

test('a missing bucket is no missing file', async () => {
  const { storage } = await startBucket(({ response }) => refuse(response, 404, 'NoSuchBucket'));
  await expect(storage.remove('file_a')).rejects.toMatchObject({ code: 'NoSuchBucket' });
});

test.each([
  [404, 'NoSuchKey', 0],
  [403, 'AccessDenied', 1],
])('a loose file whose deletion answers %i does not stop a start', async (status, code, left) => {
  const { url } = await startBucket(({ method, response }) => method === 'DELETE' && refuse(response, status, code));
  const t = await startTestApp('sqlite', { env: { PAPERHOOK_STORAGE_URL: url } });
  await t.app.platform.files.put(FILE);
  await t.restart();
  expect(await t.app.platform.database.db.selectFrom('loose_files').selectAll().execute()).toHaveLength(left);
  expect((await t.call('POST', '/v1/documents', fileForm(buildPages([{ text: 'One' }])))).status).toBe(201);
});

test.each([
  ['an upload of bytes', (storage) => storage.write('file_a', FILE)],
  ['an upload of a stream', (storage) => storage.write('file_a', Readable.from([FILE]))],
  ['a download', async (storage) => buffer(await storage.open('file_a'))],
  ['a deletion', (storage) => storage.remove('file_a')],
])('%s is tried four times, each after a longer wait', async (_name, act) => {
  const { storage, requests, waits } = await startBucket(
    ({ response, number }) => number < 8 && refuse(response, 503, 'SlowDown'),
  );
  await expect(act(storage)).rejects.toMatchObject({ code: 'EIO' });
  expect([requests.length, waits.length]).toEqual([4, 3]);
  expect([125, ...waits]).toEqual([125, ...waits].sort((a, b) => a - b));
  await act(storage);
  expect(requests).toHaveLength(8);
  expect(requests[7].body.equals(requests[0].body)).toBe(true);
});

test.each([
  [undefined, 0],
  [undefined, 1000],
  [{ start: 100, end: 199_999 }, 1000],
])('a download of %j goes on when the bucket hangs up on a reader who paused after %i bytes', async (range, sent) => {
  const { storage, requests } = await startBucket(({ begin, part, number }) => {
    if (number <= 6) begin().write(part.subarray(0, number === 1 ? sent : 500), () => number > 1 && hangUp(number));
    return number <= 6;
  });
  const hangUp = (number) => requests[number - 1].response.socket.end();
  const stream = await storage.open('file_a', range);
  if (sent > 0) await once(stream, 'readable');
  hangUp(1);
  await once(requests[0].response, 'close');
  expect((await buffer(stream)).equals(FILE.subarray(range?.start, range && range.end + 1))).toBe(true);
});

test('a download that makes no progress fails, and one that is given up frees its connection', async () => {
  const { storage, requests } = await startBucket(({ begin, response, number }) => {
    begin().flushHeaders();
    return number > 4 || response.socket.end();
  });
  await expect(buffer(await storage.open('file_a'))).rejects.toMatchObject({ code: 'EIO' });
  expect(requests).toHaveLength(4);
  (await storage.open('file_a')).resume().destroy();
  await once(requests[4].response, 'close');
});
