import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { pdfOf } from '../../../test/support/jobs.js';
import { startReceiver } from '../../../test/support/receiver.js';
import { startTestApp } from '../../../test/support/test-app.js';

async function compressFrom(answer) {
  const t = await startTestApp('sqlite', { env: { PAPERHOOK_MAX_FILE_BYTES: '65536' } });
  const site = await startReceiver(({ response }) => void answer(response, site.requests.length));
  const { id } = await t.post('/v1/jobs', { tool: 'compress', inputs: [{ url: `${site.url}/a.pdf` }] });
  await t.settle();
  return t.get(`/v1/jobs/${id}`);
}

const sendGzipped = (response, bytes) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(bytes));

test('an input arrives through a dropped connection, a 503 and compression', async () => {
  const job = await compressFrom((response, number) => {
    if (number === 1) response.destroy();
    else if (number === 2) response.writeHead(503, { 'retry-after': '0' }).end();
    else sendGzipped(response, pdfOf('Fetched'));
  });
  expect(job).toMatchObject({ status: 'succeeded', outputs: [{ pages: 1 }] });
});

test('the limit on a file counts its decompressed bytes', async () => {
  const job = await compressFrom((response) => sendGzipped(response, Buffer.alloc(10_000_000)));
  expect(job.error).toMatchObject({ code: 'too_large', message: expect.stringContaining('64 KiB') });
});
