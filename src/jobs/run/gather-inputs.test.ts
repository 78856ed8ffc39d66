import { describe, expect, onTestFinished, test } from 'vitest';
import {
  download,
  eventsOf,
  eventTypesOf,
  expectNothingLeftOver,
  formOf,
  pdfOf,
  shareApp,
  startHeldSite,
} from '../../../test/support/jobs.js';
import { pdfInfo, pdfText, qpdf } from '../../../test/support/pdf-judges.js';
import { startSite } from '../../../test/support/site.js';
import { databases, startTestApp } from '../../../test/support/test-app.js';
import { HOUR, MINUTE } from '../../platform/clock.js';

const textOf = async (job, access = {}) => pdfText(await download(job.outputs[0]), access).match(/\w+/g);
const locked = (user: string) => qpdf(pdfOf('Secret'), ['--encrypt', user, 'owner', '256', '--'], ['-']);

describe.each(databases)('inputs on %s', (database) => {
  const newAccount = shareApp(database, { PAPERHOOK_MAX_FILE_BYTES: '65536' });

  test('every kind of input is merged in the order of the request', async () => {
    const { t, api, run } = await newAccount();
    const site = await startSite({
      '/moved': (_request, response) => response.writeHead(302, { location: '/web.pdf' }).end(),
      '/web.pdf': (_request, response) => response.end(pdfOf('Web')),
    });
    onTestFinished(site.close);
    const document = await api.post('/v1/documents', formOf({}, { 'a.pdf': pdfOf('Library') }));
    const split = await run(formOf({ tool: 'split' }, { 'a.pdf': pdfOf('Skipped', 'Earlier') }));
    const ambiguous = await api.call('POST', '/v1/jobs', { tool: 'merge', inputs: [{ job_id: split.id }] });
    expect(ambiguous.body.detail).toContain('inputs[0].output: choose among the 2');

    const inputs = [
      { url: `${site.url}/moved` },
      { upload: 'now.pdf' },
      { document_id: document.id },
      { upload: 'later.pdf' },
      { job_id: split.id, output: 1 },
      { upload: 'last.pdf' },
    ];
    const { id } = await api.post('/v1/jobs', formOf({ tool: 'merge', inputs }, { 'now.pdf': pdfOf('Now') }));
    const put = async (index, body, headers?) =>
      (await api.call('PUT', `/v1/jobs/${id}/inputs/${index}`, body, headers)).body.status;
    expect(await put(0, pdfOf('No upload'))).toBe(422);
    expect(await put(3, Buffer.alloc(0))).toBe(422);
    expect(await put(3, Buffer.alloc(65_537))).toBe(413);
    expect(await put(3, formOf({}, { 'a.pdf': pdfOf('Wrapped') }))).toBe(415);
    expect(await put(3, pdfOf('Replaced'))).toBe('awaiting_files');
    expect(await put(3, pdfOf('Later'), { 'content-type': 'application/x-www-form-urlencoded' })).toBe(
      'awaiting_files',
    );
    expect(await put(5, pdfOf('Last'), { 'content-type': 'application/pdf' })).toBe('queued');
    expect(await put(5, pdfOf('Too late'))).toBe(409);
    const job = await api.get(`/v1/jobs/${id}?wait=60`);
    expect(await textOf(job)).toEqual(['Web', 'Now', 'Library', 'Later', 'Earlier', 'Last']);
    await expectNothingLeftOver(t);
  });

  test('a job whose files never come is cancelled after an hour, also across a restart', async () => {
    const { t, api } = await newAccount();
    const { id } = await api.post('/v1/jobs', { tool: 'merge', inputs: [{ upload: 'a.pdf' }, { upload: 'b.pdf' }] });
    await api.put(`/v1/jobs/${id}/inputs/0`, pdfOf('A'));
    const early = await api.call('POST', '/v1/jobs', { tool: 'rotate', inputs: [{ job_id: id }] });
    expect(early.body).toMatchObject({ status: 409, code: 'job_not_succeeded' });
    await t.restart();
    await t.advance(HOUR - 1);
    expect(await eventsOf(api)).toEqual([]);
    await t.advance(1);
    expect(await eventsOf(api)).toMatchObject([{ type: 'job.cancelled', data: { error: { code: 'upload_timeout' } } }]);
    await expectNothingLeftOver(t);
  });

  test('twelve files keep their order, and the one that is cut short or is no PDF is named', async () => {
    const { run } = await newAccount();
    const numbers = Array.from({ length: 12 }, (_, index) => `${index + 1}`);
    const files = Object.fromEntries(numbers.map((number) => [`${number}.pdf`, pdfOf(number)]));
    expect(await textOf(await run(formOf({ tool: 'merge' }, files)))).toEqual(numbers);
    for (const [code, bad] of Object.entries({ invalid_pdf: pdfOf('10').subarray(0, 60), unsupported_file: 'Words' })) {
      const { error } = await run(formOf({ tool: 'merge' }, { ...files, '10.pdf': bad }));
      expect(error).toEqual({ code, message: expect.stringContaining('"10.pdf"') });
    }
  });

  test('an owner password alone is no obstacle, and a user password must be given', async () => {
    const { run } = await newAccount();
    const rotate = (pdf, password?) =>
      run(formOf({ tool: 'rotate', inputs: [{ upload: 'a.pdf', password }] }, { 'a.pdf': pdf }));
    expect(await textOf(await rotate(locked('')))).toEqual(['Secret']);
    expect((await rotate(locked('pässword'))).error.code).toBe('password_required');
    expect((await rotate(locked('pässword'), 'guess')).error.code).toBe('wrong_password');
    expect(await textOf(await rotate(locked('pässword'), 'pässword'), { password: 'pässword' })).toEqual(['Secret']);
  });

  test('passwords are stored encrypted, and only until the job ends', async () => {
    const { t, api } = await newAccount();
    const body = {
      tool: 'protect',
      options: { password: 'new-sesame' },
      inputs: [{ upload: 'a', password: 'sesame' }],
    };
    const { id } = await api.post('/v1/jobs', body, { 'idempotency-key': 'one' });
    const { db } = t.app.platform.database;
    const stored = () =>
      Promise.all(
        ['job_requests', 'jobs', 'events', 'idempotency_keys'].map((name) => db.selectFrom(name).selectAll().execute()),
      );
    const waiting = await stored();
    expect(waiting[0]).toHaveLength(1);
    await api.put(`/v1/jobs/${id}/inputs/0`, locked('sesame'));
    const job = await api.get(`/v1/jobs/${id}?wait=60`);
    expect(await textOf(job, { password: 'new-sesame' })).toEqual(['Secret']);
    expect(JSON.stringify([waiting, await stored(), job, t.logLines])).not.toContain('sesame');
    await expectNothingLeftOver(t);
  });

  test('each way for an input to fail gives one failure event with its code', async () => {
    const { t, api, run } = await newAccount();
    const site = await startSite({
      '/declared.pdf': (_request, response) => response.end(Buffer.alloc(65_537)),
      '/undeclared.pdf': (_request, response) => response.write(Buffer.alloc(65_537)),
      '/cut.pdf': (_request, response) => response.write('%PDF', () => response.destroy()),
    });
    onTestFinished(site.close);
    const unlisted = await startSite({}, '127.0.0.2');
    onTestFinished(unlisted.close);
    const urls = {
      [`${site.url}/missing.pdf?token=hidden`]: 'url_failed',
      [`${site.url}/cut.pdf`]: 'url_failed',
      [`${site.url}/declared.pdf`]: 'too_large',
      [`${site.url}/undeclared.pdf`]: 'too_large',
      [`${unlisted.url}/a.pdf`]: 'address_refused',
    };
    for (const url of Object.keys(urls)) await run({ tool: 'rotate', inputs: [{ url }] });
    expect(unlisted.connections).toBe(0);

    const document = await api.post('/v1/documents', formOf({}, { 'a.pdf': pdfOf('A') }));
    const orphan = await api.post('/v1/jobs', {
      tool: 'merge',
      inputs: [{ upload: 'a' }, { document_id: document.id }],
    });
    await api.delete(`/v1/documents/${document.id}`);
    await api.put(`/v1/jobs/${orphan.id}/inputs/0`, pdfOf('A'));
    await t.settle();

    const held = await startHeldSite();
    await api.post('/v1/jobs', held.job);
    await held.until('asked');
    await t.advance(2 * MINUTE);

    const events = (await eventsOf(api)).filter(({ type }) => type.startsWith('job.'));
    const codes = [...Object.values(urls), 'input_missing', 'timeout'];
    expect(events).toMatchObject(codes.map((code) => ({ type: 'job.failed', data: { error: { code } } })));
    expect(events[0].data.error.message).toBe('inputs[0]: "missing.pdf" could not be fetched: its url answered 404.');
    await expectNothingLeftOver(t);
  });

  test('a name with accents or Chinese survives the download, and is never a path', async () => {
    const { api, run } = await newAccount();
    const job = await run(formOf({ tool: 'rotate' }, { '../../Résumé 发票.pdf': pdfOf('A') }));
    expect(job.outputs[0].name).toBe('Résumé 发票.pdf');
    const response = await fetch(job.outputs[0].url);
    expect(response.headers.get('content-disposition')).toContain(`UTF-8''${encodeURIComponent('Résumé 发票.pdf')}`);
    expect(pdfInfo(Buffer.from(await response.arrayBuffer())).Pages).toBe('1');
    expect(await eventTypesOf(api)).toEqual(['job.completed']);
  });
});

test("a job's steps share its time", async () => {
  const t = await startTestApp('sqlite');
  const [slow, never] = [await startHeldSite(), await startHeldSite()];
  const { id } = await t.post('/v1/jobs', { tool: 'merge', inputs: [{ url: slow.url }, { url: never.url }] });
  await slow.until('asked');
  t.clock.advance(MINUTE);
  slow.release();
  await never.until('asked');
  await t.advance(MINUTE);
  expect((await t.get(`/v1/jobs/${id}`)).error).toMatchObject({
    code: 'timeout',
    message: expect.stringContaining('inputs[1]'),
  });
});

test.each([
  ['the tool', () => [], 'Work on "held"'],
  ['a template', (template_id) => [{ template_id }], 'inputs[1]: '],
])('%s gets only the time that fetching has left', async (_, more, culprit) => {
  const t = await startTestApp('sqlite');
  const template = await t.post('/v1/templates', { name: 'a', html: '{% for i in 1..9999 %}{{ i }} {% endfor %}' });
  const slow = await startHeldSite();
  const { id } = await t.post('/v1/jobs', { tool: 'merge', inputs: [{ url: slow.url }, ...more(template.id)] });
  await slow.until('asked');
  t.clock.advance(2 * MINUTE - 1);
  slow.release();
  const { error } = await t.get(`/v1/jobs/${id}?wait=60`);
  expect(error).toMatchObject({ code: 'timeout', message: expect.stringContaining(culprit) });
  expect(error.message).toContain('time limit of 120 s');
});

test('a job stops fetching once its files could not fit in memory', async () => {
  const t = await startTestApp('sqlite', { env: { PAPERHOOK_MAX_JOB_MEMORY_BYTES: '2048' } });
  const site = await startHeldSite(Buffer.alloc(1024));
  site.release();
  const job = await t.post('/v1/jobs?wait=60', { tool: 'merge', inputs: Array(9).fill({ url: site.url }) });
  expect([job.error.code, site.counts.asked]).toEqual(['too_large', 3]);
  await expectNothingLeftOver(t);
});
