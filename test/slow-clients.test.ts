import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { API_KEY } from './support/installation.js';
import { pdfOf } from './support/jobs.js';
import { startTestApp } from './support/test-app.js';
import { fileForm, storedFiles } from './support/uploads.js';

/** More than the buffers of a connection hold. */
const LARGE = Buffer.alloc(32 * 2 ** 20, ' ');
const JSON_TYPE = 'Content-Type: application/json';
const FORM_TYPE = 'Content-Type: multipart/form-data; boundary=b';
const FORM_START = '--b\r\nContent-Disposition: form-data; name="file"; filename="a.pdf"\r\n\r\n';

/** Sends a request's head, and reads nothing until it is told to. */
async function begin({ app }, line, headers = [], key = API_KEY) {
  const socket = connect(Number(new URL(app.url).port), '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket.pause(), 'connect');
  socket.write([`${line} HTTP/1.1`, 'Host: x', `Authorization: Bearer ${key}`, ...headers, '', ''].join('\r\n'));
  return socket;
}

const send = (socket, bytes) =>
  new Promise((resolve, reject) => socket.write(bytes, (error) => (error ? reject(error) : resolve(null))));

describe('a refused body', () => {
  const env = { PAPERHOOK_MAX_FILE_BYTES: '65536', PAPERHOOK_MAX_EVENT_CALL_BYTES: '65536' };
  const chunked = Buffer.concat([Buffer.from(`${LARGE.length.toString(16)}\r\n`), LARGE, Buffer.from('\r\n0\r\n\r\n')]);
  const form = Buffer.concat([Buffer.from(FORM_START), LARGE, Buffer.from('\r\n--b--\r\n')]);
  const sized = ({ length }) => `Content-Length: ${length}`;

  test.each([
    ['JSON', 413, 'POST /v1/events', [JSON_TYPE, sized(LARGE)], LARGE],
    ['JSON in chunks', 413, 'POST /v1/events', [JSON_TYPE, 'Transfer-Encoding: chunked'], chunked],
    ['a form', 413, 'POST /v1/documents', [FORM_TYPE, sized(form)], form],
    ['an input', 413, 'PUT /v1/jobs/ID/inputs/0', [sized(LARGE)], LARGE],
    ['an input in chunks', 413, 'PUT /v1/jobs/ID/inputs/0', ['Transfer-Encoding: chunked'], chunked],
    ['a wrong key', 401, 'POST /v1/documents', [FORM_TYPE, sized(form)], form, 'wrong'],
  ])('%s gets its %i, though the client sends all before it reads', async (_name, status, line, headers, body, key) => {
    const t = await startTestApp('sqlite', { env });
    const { id } = await t.post('/v1/jobs', { tool: 'compress', inputs: [{ upload: 'a.pdf' }] });
    // As Python's urllib does.
    const socket = await begin(t, line.replace('ID', id), [...headers, 'Connection: close'], key);
    await send(socket, body);
    expect(JSON.parse((await text(socket)).split('\r\n\r\n')[1])).toMatchObject({ status });
  });

  test('is answered before it has been sent, for a client that reads meanwhile', async () => {
    const socket = await begin(await startTestApp('sqlite', { env }), 'POST /v1/events', [JSON_TYPE, sized(LARGE)]);
    let answer = '';
    socket.on('data', (chunk) => (answer += chunk)).resume();
    await expect.poll(() => answer, { timeout: 60_000 }).toMatch(/^HTTP\/1.1 413 .*"too_large".*}$/s);
  });
});

test('a stop gives transfers 20 seconds: one that ends in time is kept, and stalled ones are cut off', async () => {
  const t = await startTestApp('sqlite');
  const job = await t.post('/v1/jobs', { tool: 'merge', inputs: [{ upload: 'a.pdf' }, { upload: 'b.pdf' }] });
  const { id } = await t.post('/v1/documents', fileForm(pdfOf('Small')));
  // Any bytes will do for a download.
  const { files, database } = t.app.platform;
  const { key, size } = await files.put(LARGE);
  await database.write('test', (tx) => tx.db.updateTable('documents').set({ file_key: key, size }).execute());

  const download = await begin(t, `GET /v1/documents/${id}/download`);
  await once(download, 'readable');
  const [slow, stalled] = await Promise.all(
    [0, 1].map((index) => begin(t, `PUT /v1/jobs/${job.id}/inputs/${index}`, ['Content-Length: 4'])),
  );
  await Promise.all([send(slow, 'ab'), send(stalled, 'ab')]);
  await vi.waitUntil(() => storedFiles(t.env.PAPERHOOK_DATA_DIR).length === 4, 60_000);

  const port = Number(new URL(t.app.url).port);
  const stopped = t.app.stop();
  const isClosed = () =>
    once(connect(port, '127.0.0.1').end(), 'connect').then(
      () => false,
      () => true,
    );
  await vi.waitUntil(isClosed, 60_000);
  t.clock.advance(19_999);
  await send(slow, 'cd');
  expect(await text(slow)).toMatch(/^HTTP\/1.1 200/);
  t.clock.advance(1);
  await stopped;
  expect(await text(stalled).catch(() => '')).toBe('');
});
