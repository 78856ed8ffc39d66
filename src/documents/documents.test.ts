import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import contentDisposition from 'content-disposition';
import { describe, expect, it } from 'vitest';
import { buildPages } from '../../test/support/build-pdf.js';
import { temporaryFolder } from '../../test/support/installation.js';
import { startReceiver } from '../../test/support/receiver.js';
import { databases, startTestApp } from '../../test/support/test-app.js';
import { fileForm, storedFiles } from '../../test/support/uploads.js';
import { DAY } from '../platform/clock.js';
import { documentData } from './schemas.js';

const pdf = buildPages([{ text: 'One' }, { text: 'Two' }]);
const bytesOf = async (response: Response) => Buffer.from(await response.arrayBuffer());

describe.each(databases)('documents on %s', (database) => {
  it('keeps an upload until it is deleted, for its owner alone, and announces both', async () => {
    const app = await startTestApp(database);
    const receiver = await startReceiver();
    await app.post('/v1/webhooks', { url: receiver.url, events: ['document.*'], ordered: true });
    const { url, url_expires_at, ...data } = await app.post('/v1/documents', fileForm(pdf));
    const path = `/v1/documents/${data.id}`;
    expect(documentData.strict().parse(data)).toMatchObject({ name: 'report.pdf', size: pdf.length, pages: 2 });
    expect(Date.parse(url_expires_at)).toBe(app.clock.now() + DAY);

    const second = await app.post('/v1/documents', fileForm(pdf, 'x.pdf', { name: 'Named.pdf' }));
    const page = await app.get('/v1/documents?limit=1');
    expect(page.data).toEqual([{ ...second, name: 'Named.pdf' }]);
    expect(await app.get(`/v1/documents?cursor=${page.next_cursor}`)).toMatchObject({
      data: [data],
      next_cursor: null,
    });

    for (const other of [await app.newCaller({ livemode: false }), await app.newCaller({ otherAccount: true })]) {
      expect((await other.get('/v1/documents')).data).toEqual([]);
      const calls = [other.call('GET', path), other.call('GET', `${path}/download`), other.call('DELETE', path)];
      expect((await Promise.all(calls)).map(({ status }) => status)).toEqual([404, 404, 404]);
    }

    await app.settle();
    await app.sweep();
    await app.restart();
    expect((await app.call('GET', `${path}/download`)).bytes).toEqual(pdf);
    const fresh = await app.get(path);
    await app.delete(path);
    expect(storedFiles(app.env.PAPERHOOK_DATA_DIR)).toHaveLength(1);
    expect([(await fetch(fresh.url)).status, (await app.call('DELETE', path)).status]).toEqual([404, 404]);
    await app.settle();
    expect(receiver.requests.map(({ json }) => [json.type, json.data])).toEqual([
      ['document.created', data],
      ['document.created', expect.objectContaining({ id: second.id })],
      ['document.deleted', data],
    ]);
  });

  it('stores one document for racing uploads with one key, and refuses other bytes under it', async () => {
    const app = await startTestApp(database);
    const upload = (bytes) => app.call('POST', '/v1/documents', fileForm(bytes), { 'idempotency-key': 'k' });
    const answers = await Promise.all([pdf, pdf, pdf, pdf].map(upload));
    expect(new Set(answers.map(({ status, text }) => `${status} ${text}`)).size).toBe(1);
    expect((await upload(buildPages([{ text: 'Six' }, { text: 'Two' }]))).status).toBe(409);
    expect(storedFiles(app.env.PAPERHOOK_DATA_DIR)).toHaveLength(1);
  });
});

describe('uploads', () => {
  it('refuses what is no PDF or past a limit, names the cause, and keeps nothing', async () => {
    const env = { PAPERHOOK_MAX_FILE_BYTES: '65536', PAPERHOOK_MAX_PAGES: '2' };
    const app = await startTestApp('sqlite', { env });
    const twoFiles = fileForm(pdf);
    twoFiles.append('file', new Blob([pdf]), 'b.pdf');
    const textOnly = new FormData();
    textOnly.append('file', 'report.pdf');
    const multipart = { 'content-type': 'multipart/form-data; boundary=b' };
    const cutShort = '--b\r\nContent-Disposition: form-data; name="file"; filename="a.pdf"\r\n\r\n%PDF-';
    const cases = [
      [422, /"a.pdf" is not a PDF/, fileForm('<script>1</script>', 'a.pdf')],
      [422, /"a.pdf"/, fileForm('', 'a.pdf')],
      [422, /"a.pdf" is damaged/, fileForm(pdf.subarray(0, 120), 'a.pdf')],
      [413, /3 pages, and the limit is 2/, fileForm(buildPages([{}, {}, {}]))],
      [413, /"big.pdf": over the limit of 64 KiB/, fileForm(Buffer.alloc(65_537), 'big.pdf')],
      [413, /64 KiB/, fileForm(Buffer.alloc(20_000_000))],
      [413, /1 in one request/, twoFiles],
      [422, /-F file=@/, textOnly],
      [422, /file: is required/, new FormData()],
      [422, /colour: unknown field/, fileForm(pdf, 'a.pdf', { colour: 'red' })],
      [415, /multipart/, { file: 'x' }],
      [415, /multipart/, pdf, { 'content-type': 'application/pdf' }],
      [400, /cut short/, cutShort, multipart],
      [400, /cut short/, 'nonsense', multipart],
      [400, /malformed/, 'x', { 'content-type': 'multipart/form-data' }],
    ];
    for (const [status, detail, body, headers] of cases) {
      const answer = await app.call('POST', '/v1/documents', body, headers);
      expect.soft(answer.body).toMatchObject({ status, detail: expect.stringMatching(detail) });
    }
    expect(storedFiles(app.env.PAPERHOOK_DATA_DIR)).toEqual([]);
    expect((await app.get('/v1/events')).data).toEqual([]);
  });

  it('leaves nothing of an upload whose connection is lost', async () => {
    const app = await startTestApp('sqlite');
    const socket = connect(Number(new URL(app.app.url).port), '127.0.0.1');
    await once(socket, 'connect');
    socket.write(
      `POST /v1/documents HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${app.env.PAPERHOOK_API_KEY}\r\n` +
        'Content-Type: multipart/form-data; boundary=b\r\nContent-Length: 900000\r\n\r\n' +
        `--b\r\nContent-Disposition: form-data; name="file"; filename="a.pdf"\r\n\r\n${'x'.repeat(100_000)}`,
    );
    const stored = expect.poll(() => storedFiles(app.env.PAPERHOOK_DATA_DIR).length, { timeout: 20_000 });
    await stored.toBe(1);
    socket.destroy();
    await stored.toBe(0);
  });

  it('takes a PDF that needs a password, without a page count', async () => {
    const app = await startTestApp('sqlite');
    const path = join(temporaryFolder(), 'plain.pdf');
    writeFileSync(path, pdf);
    const locked = execFileSync('qpdf', ['--encrypt', 'user', 'owner', '256', '--', path, '-']);
    expect(await app.post('/v1/documents', fileForm(locked))).toMatchObject({ pages: null, size: locked.length });
  });
});

describe('downloads', () => {
  it('keeps names in any script, and never a path', async () => {
    const app = await startTestApp('sqlite');
    const names = [
      ['Reçu de février.pdf', 'Reçu de février.pdf'],
      ['发票 100%; 📄.pdf', '发票 100%; 📄.pdf'],
      ['../../up.pdf', 'up.pdf'],
      ['C:\\Users\\me\\scan.pdf', 'scan.pdf'],
      ['..', 'file'],
      [`${'票'.repeat(200)}.pdf`, `${'票'.repeat(83)}.pdf`],
    ];
    for (const [given, kept] of names) {
      for (const form of [fileForm(pdf, given), fileForm(pdf, 'x.pdf', { name: given })]) {
        const { name, url } = await app.post('/v1/documents', form);
        const header = (await fetch(url)).headers.get('content-disposition');
        expect(header).toMatch(/^attachment; [\x20-\x7e]+$/);
        expect([name, contentDisposition.parse(header).parameters.filename]).toEqual([kept, kept]);
      }
    }
  });

  it('serves a link with no key, in ranges too, until it expires and only as it was signed', async () => {
    const app = await startTestApp('sqlite');
    const { id, url } = await app.post('/v1/documents', fileForm(pdf));
    const other = await app.post('/v1/documents', fileForm(pdf));
    const whole = await fetch(`${url}&utm_source=mail`);
    expect(await bytesOf(whole)).toEqual(pdf);
    expect(Object.fromEntries(whole.headers)).toMatchObject({
      'content-type': 'application/pdf',
      'content-security-policy': "sandbox; default-src 'none'",
      'x-content-type-options': 'nosniff',
    });
    const head = await fetch(url, { method: 'HEAD' });
    expect([head.status, head.headers.get('content-length')]).toEqual([200, `${pdf.length}`]);

    const ranges = [
      ['bytes=0-4', 206, pdf.subarray(0, 5)],
      ['bytes=100-', 206, pdf.subarray(100)],
      ['bytes=100-999999', 206, pdf.subarray(100)],
      ['bytes=-6', 206, pdf.subarray(-6)],
      ['bytes=-999999', 200, pdf],
      ['bytes=0-1,5-6', 200, pdf],
      ['pages=1-2', 200, pdf],
    ];
    for (const [range, status, bytes] of ranges) {
      const part = await fetch(url, { headers: { range } });
      expect([range, part.status, await bytesOf(part)]).toEqual([range, status, bytes]);
    }
    const past = await fetch(url, { headers: { range: `bytes=${pdf.length}-` } });
    expect([past.status, past.headers.get('content-range')]).toEqual([416, `bytes */${pdf.length}`]);

    const altered = [url.replace(id, other.id), url.replace('/0?', '/1?'), url.replace('=', '=9'), url.slice(0, -1)];
    for (const link of [...altered, url.split('?')[0]]) {
      expect(await (await fetch(link)).json()).toMatchObject({ status: 403, code: 'invalid_link' });
    }
    await app.advance(DAY - 1);
    expect((await fetch(url)).status).toBe(200);
    await app.advance(1000);
    expect(await (await fetch(url)).json()).toMatchObject({ status: 410, code: 'link_expired' });
    expect((await fetch((await app.get(`/v1/documents/${id}`)).url)).status).toBe(200);
    expect(app.logLines.join()).not.toContain(url.slice(-20));
  });
});
