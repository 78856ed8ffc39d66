import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { findS3Server } from '../../../scripts/find-s3-server.mjs';
import { buildPages } from '../../../test/support/build-pdf.js';
import { spawnServer, startBuiltServer } from '../../../test/support/built-server.js';
import { createFakeClock } from '../../../test/support/fake-clock.js';
import { migratedDatabase, newInstallation, temporaryFolder } from '../../../test/support/installation.js';
import { startS3Server } from '../../../test/support/s3-server.mjs';
import { startTestApp } from '../../../test/support/test-app.js';
import { fileForm, storedFiles } from '../../../test/support/uploads.js';
import { HOUR } from '../clock.js';
import { openDatabase } from '../database/index.js';
import { silentLog as log } from '../log.js';
import { checkStorage, createFileStore, folderStorage, readS3Address, s3Storage } from './index.js';

const hasS3 = findS3Server() !== null || process.env.CI === 'true';
const pdf = buildPages([{ text: 'One' }]);

let s3: Awaited<ReturnType<typeof startS3Server>>;
beforeAll(async () => {
  if (hasS3) s3 = await startS3Server();
});
afterAll(() => s3?.stop());

async function newDatabase(kind) {
  const database = await openDatabase(await migratedDatabase(kind), log);
  onTestFinished(() => database.close());
  return database;
}

async function openStore(where, kind) {
  const folder = temporaryFolder();
  const bucket = where === 'a bucket' && (await s3.newBucket());
  const storage = bucket ? await s3Storage(readS3Address(bucket.url()), folder) : folderStorage(join(folder, 'files'));
  onTestFinished(() => storage.close?.());
  const [database, clock] = [await newDatabase(kind), createFakeClock()];
  const files = createFileStore({ database, clock, log }, storage);
  const count = async () => (bucket ? await bucket.list() : storedFiles(folder)).length;
  const spooled = () => readdirSync(folder).filter((name) => name !== 'files');
  return { files, clock, count, spooled, write: (work) => database.write('test', work) };
}

for (const [where, kind] of [
  ['a folder', 'sqlite'],
  ['a bucket', 'postgres'],
]) {
  describe.skipIf(where === 'a bucket' && !hasS3)(`files in ${where}, with ${kind}`, () => {
    it('gives back what was put as bytes, a stream or a path: whole, in part, or on disk', async () => {
      const { files, spooled } = await openStore(where, kind);
      const bytes = randomBytes(9_000_000);
      const path = join(temporaryFolder(), 'source');
      writeFileSync(path, bytes);
      for (const source of [bytes, Readable.from([bytes.subarray(0, 7), bytes.subarray(7)]), { path }]) {
        const { key, size } = await files.put(source);
        expect([size, bytes.equals(await buffer(await files.open(key)))]).toEqual([bytes.length, true]);
        expect(await buffer(await files.open(key, { start: 5, end: 9 }))).toEqual(bytes.subarray(5, 10));
        const borrowed = await files.borrow(key);
        expect(bytes.equals(readFileSync(borrowed.path))).toBe(true);
        await borrowed.release();
      }
      const empty = await files.put(Readable.from([]));
      expect([empty.size, (await buffer(await files.open(empty.key))).length, spooled()]).toEqual([0, 0, []]);
    });

    it('removes every file but those that a committed row points at', async () => {
      const { files, clock, count, write } = await openStore(where, kind);
      const [kept, undone, loose] = (await Promise.all([pdf, pdf, pdf].map(files.put))).map(({ key }) => key);
      await write((tx) => files.keep(tx, [kept]));
      const rolledBack = write(async (tx) => {
        await files.keep(tx, [undone]);
        await files.discard(tx, [kept]);
        throw new Error('No');
      });
      await expect(rolledBack).rejects.toThrow('No');
      await files.sweep();
      expect(await count()).toBe(3);
      await files.abandon([kept, loose]);
      expect(await count()).toBe(2);
      clock.advance(2 * HOUR);
      await files.sweep();
      expect(await buffer(await files.open(kept))).toEqual(pdf);
      await expect(write((tx) => files.keep(tx, [undone]))).rejects.toThrow('swept');
      await expect(files.open(undone)).rejects.toMatchObject({ code: 'ENOENT' });
      await expect(files.borrow(undone)).rejects.toMatchObject({ code: 'ENOENT' });
      await write((tx) => files.discard(tx, [kept]));
      await expect.poll(count, { timeout: 20_000 }).toBe(0);
    });

    it('leaves nothing when its source fails', async () => {
      const { files, count, spooled } = await openStore(where, kind);
      async function* failing() {
        yield pdf;
        throw new Error('Cut short');
      }
      await expect(files.put(Readable.from(failing()))).rejects.toThrow('Cut short');
      await expect(files.put({ path: join(temporaryFolder(), 'none') })).rejects.toMatchObject({ code: 'ENOENT' });
      expect([await count(), spooled()]).toEqual([0, []]);
    });
  });
}

describe('the check that a node sees the files', () => {
  it('passes nodes that start together on one folder, and on a copy of it', async () => {
    const [database, folder, copy] = [await newDatabase('postgres'), temporaryFolder(), temporaryFolder()];
    await Promise.all([1, 2, 3].map(() => checkStorage(database, folderStorage(folder))));
    expect(readdirSync(folder, { recursive: true }).filter((path) => /marker/.test(path))).toHaveLength(1);
    cpSync(folder, copy, { recursive: true });
    await expect(checkStorage(database, folderStorage(copy))).resolves.toBeUndefined();
  });

  it('passes only one of the nodes that start together on folders of their own', async () => {
    const database = await newDatabase('postgres');
    const starts = await Promise.allSettled(
      [1, 2, 3].map(() => checkStorage(database, folderStorage(temporaryFolder()))),
    );
    expect(starts.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected', 'rejected']);
  });
});

it('reads a storage URL, and refuses one that it might misread', () => {
  expect(readS3Address('s3://K:a%2Fb+c@pdfs/one/two/?region=eu-west-1')).toEqual({
    bucket: 'pdfs',
    prefix: 'one/two/',
    region: 'eu-west-1',
    credentials: { accessKeyId: 'K', secretAccessKey: 'a/b+c' },
  });
  const bad = ['pdfs', 'https://pdfs', 's3://K:a/b@pdfs', 's3://K:12/b@pdfs', 's3://K@pdfs', 's3://host:9000/pdfs'];
  for (const url of [...bad, 's3://pdfs?regoin=x', 's3://pdfs?endpoint=host:9000', 's3://K:%@pdfs']) {
    expect([url, readS3Address(url)]).toEqual([url, null]);
  }
});

describe.skipIf(!hasS3)('a server with a bucket', () => {
  it('shares documents among nodes with no common folder, and refuses a node that cannot see them', {
    tags: 'chaos',
  }, async () => {
    const [bucket, wrong] = [await s3.newBucket(), await s3.newBucket()];
    const env = { ...(await newInstallation('postgres')), PAPERHOOK_STORAGE_URL: bucket.url({ prefix: 'a/b' }) };
    const [one, two] = await Promise.all([
      startBuiltServer(env),
      startBuiltServer({
        ...env,
        PAPERHOOK_DATA_DIR: temporaryFolder(),
        PAPERHOOK_STORAGE_URL: bucket.url({ prefix: 'a/b/', keys: '' }),
        AWS_ACCESS_KEY_ID: s3.credentials.accessKeyId,
        AWS_SECRET_ACCESS_KEY: s3.credentials.secretAccessKey,
        AWS_EC2_METADATA_DISABLED: 'true',
      }),
    ]);
    const { id } = await one.post('/v1/documents', fileForm(pdf));
    expect((await two.call('GET', `/v1/documents/${id}/download`)).bytes).toEqual(pdf);
    await two.delete(`/v1/documents/${id}`);
    expect(await bucket.list()).toEqual([expect.stringMatching(/^a\/b\/\w\w\/marker_/)]);
    expect(existsSync(join(env.PAPERHOOK_DATA_DIR, 'files'))).toBe(false);

    const refusals = [
      ['', /^error: This installation's files are not in the folder .*\n$/],
      [wrong.url(), /^error: This installation's files are not in the bucket test-.*\n$/],
      [
        bucket.url({ keys: `${s3.credentials.accessKeyId}:wrong@` }),
        /^error: Cannot use the bucket .*SignatureDoesNotMatch.*\n$/,
      ],
      [bucket.url().replace('@test-', '@none-'), /^error: Cannot use the bucket none-.*NoSuchBucket.*\n$/],
    ];
    for (const [url, line] of refusals) {
      const refused = spawnServer({ ...env, PAPERHOOK_STORAGE_URL: url });
      expect(await refused.closed).toEqual([1, null]);
      expect.soft(refused.output.stderr).toMatch(line);
    }
  });

  it('answers 503 while the bucket is away, and goes on when it is back', { tags: 'slow' }, async () => {
    const sockets = new Set();
    let away = false;
    const relay = createServer((socket) => {
      if (away) return socket.destroy();
      const upstream = connect(s3.port, '127.0.0.1');
      for (const end of [socket, upstream]) sockets.add(end.on('error', () => {}));
      socket.pipe(upstream).pipe(socket);
    });
    await once(relay.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void relay.close());
    const bucket = await s3.newBucket();
    const env = { PAPERHOOK_STORAGE_URL: bucket.url({ via: `http://127.0.0.1:${relay.address().port}` }) };
    const app = await startTestApp('sqlite', { env });
    const { id } = await app.post('/v1/documents', fileForm(pdf));
    const download = () => app.call('GET', `/v1/documents/${id}/download`);

    away = true;
    for (const socket of sockets) socket.destroy();
    const unavailable = { status: 503, code: 'storage_unavailable' };
    expect((await app.call('POST', '/v1/documents', fileForm(pdf))).body).toMatchObject(unavailable);
    expect((await download()).body).toMatchObject(unavailable);
    away = false;
    expect((await download()).bytes).toEqual(pdf);
    expect((await app.get('/v1/documents')).data).toHaveLength(1);
    expect(app.logLines.join()).not.toMatch(/test(\/|%2F)suite/);
  });
});
