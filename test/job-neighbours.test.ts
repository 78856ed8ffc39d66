// In each test, account A's work cannot end until the test lets it. So B's ending at all shows that it did not wait.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { RUN_JOB } from '../src/jobs/context.js';
import { temporaryFolder } from './support/installation.js';
import { eventTypesOf, formOf, pdfOf, render, startHeldSite } from './support/jobs.js';
import { descendants } from './support/processes.js';
import { pathOf, read, send, tenant, typed, upload } from './support/signing.js';
import { databases, startTestApp } from './support/test-app.js';

const SLOTS = 2;
const patiently = { timeout: 120_000 };
/** Long enough that no time limit can free a slot during a test. */
const env = { PAPERHOOK_CONCURRENCY: `${SLOTS}`, PAPERHOOK_MAX_JOB_SECONDS: '3600' };

async function startNeighbours(database, options = {}) {
  const t = await startTestApp(database, { env, ...options });
  return { t, b: await t.newCaller({ otherAccount: true }) };
}

const statusesOf = async (caller) =>
  (await caller.get('/v1/jobs?limit=100')).data.map(({ status }) => status).reverse();
const rotation = () => formOf({ tool: 'rotate' }, { 'a.pdf': pdfOf('Quick') });

describe.each(databases)('on %s', (database) => {
  test("renders that wait for ever fill every slot, and hold up no other account, nor their own's live work", {
    tags: 'slow',
  }, async () => {
    const { t, b } = await startNeighbours(database);
    const tester = await t.newCaller({ livemode: false });
    const site = await startHeldSite('');
    site.release();
    const endless = render(`<link rel=stylesheet href="${site.url}">`, { wait_for: '#never' });
    const ids = [];
    for (let n = 0; n < 5; n += 1) ids.push((await tester.post('/v1/jobs', endless)).id);
    await site.until('asked', SLOTS);

    expect((await b.post('/v1/jobs?wait=60', render('One line'))).status).toBe('succeeded');
    const request = await send(b);
    await b.post(`${pathOf(request.signers[0])}/sign`, typed);
    await expect.poll(async () => (await read(b, request)).status, patiently).toBe('completed');
    expect((await t.post('/v1/jobs?wait=60', render('Live'))).status).toBe('succeeded');

    // A's own jobs were neither interrupted nor started twice.
    expect(await statusesOf(tester)).toEqual(['running', 'running', 'queued', 'queued', 'queued']);
    expect(site.counts.asked).toBe(SLOTS);
    for (const id of ids.reverse()) await tester.delete(`/v1/jobs/${id}`);
  });

  test("a slow batch holds up neither another account's batch nor a preview of its own", async () => {
    const { t, b } = await startNeighbours(database);
    const slow = await startHeldSite();
    const quick = await startHeldSite();
    quick.release();
    await t.post('/v1/batches', { items: Array(6).fill(slow.job) });
    await slow.until('asked', SLOTS);
    const { id } = await b.post('/v1/batches', { items: Array(3).fill(quick.job) });
    expect((await b.get(`/v1/batches/${id}?wait=60`)).counts).toMatchObject({ succeeded: 3 });
    const preview = await t.post('/v1/jobs?wait=60', { ...quick.job, preview: true }, { 'paperhook-mode': 'test' });
    expect([preview.status, slow.counts.asked]).toEqual(['succeeded', SLOTS]);
    slow.release();
    await t.settle();
    expect([slow.counts.asked, (await eventTypesOf(t)).at(-1)]).toEqual([6, 'batch.completed']);
  });

  test('after a crash, a job waits for no other unless both are on their last try', async () => {
    const { t, b } = await startNeighbours(database);
    const sites = await Promise.all([0, 1, 2].map(() => startHeldSite()));
    const { database: stored, vault } = t.app.platform;
    const interrupted = async (caller, body, crashes) => {
      const { id } = await caller.post('/v1/jobs', { ...body, inputs: [{ upload: 'a.pdf' }] });
      await stored.write('test', async (tx) => {
        const sealed = vault.encrypt(JSON.stringify({ ...body, options: {}, save: false }));
        await tx.updateMany('job_requests', [{ id, sealed }]);
        await tx.updateMany('jobs', [{ id, status: 'running', process_id: 'process_dead', crashes }]);
        const accountId = caller.accountId ?? t.app.firstAccountId;
        await t.app.tasks.schedule(tx, [{ kind: RUN_JOB, subjectId: id, accountId }]);
      });
      return id;
    };
    await interrupted(t, sites[0].job, 0);
    await interrupted(t, sites[1].job, 1);
    await Promise.all([sites[0].until('asked'), sites[1].until('asked')]);

    sites[2].release();
    expect((await b.get(`/v1/jobs/${await interrupted(b, sites[2].job, 0)}?wait=60`)).status).toBe('succeeded');
    const last = await interrupted(b, sites[2].job, 1);
    expect((await t.post('/v1/jobs?wait=60', rotation(), { 'paperhook-mode': 'test' })).status).toBe('succeeded');
    expect(sites[2].counts.asked).toBe(1);
    for (const site of sites) site.release();
    expect((await b.get(`/v1/jobs/${last}?wait=60`)).status).toBe('succeeded');
  });
});

describe('requests that wait for a process', () => {
  /** The next stored files are lent as pipes, so a tool that reads one blocks until its writer ends. */
  function blockReading(t, count) {
    const folder = temporaryFolder();
    const paths = Array.from({ length: count }, (_, n) => join(folder, `${n}`));
    execFileSync('mkfifo', paths);
    const unused = [...paths];
    const { files } = t.app.platform;
    const spy = vi.spyOn(files, 'borrow').mockImplementation(async () => ({ path: unused.shift(), release() {} }));
    // Opening a pipe for writing ends when a tool has opened it for reading.
    const reading = [];
    const watch = async (path) => {
      const writer = spawn('sh', ['-c', 'exec 3>"$0"; echo; read _', path]);
      onTestFinished(() => writer.kill());
      await once(writer.stdout, 'data');
      reading.push(writer);
    };
    for (const path of paths) void watch(path);
    return {
      reading,
      async filled() {
        await vi.waitUntil(() => unused.length === 0 && reading.length === 2, patiently);
        spy.mockRestore();
      },
    };
  }

  test.each([
    ['uploads', () => (t) => t.call('POST', '/v1/documents', formOf({}, { 'a.pdf': pdfOf('A') }))],
    [
      'new signature requests',
      async (t) => {
        const document_id = await upload(t);
        return () => t.call('POST', '/v1/signature_requests', { document_id, signers: [tenant] });
      },
    ],
    [
      "signers' pages",
      async (t) => {
        const { signers } = await send(t);
        return () => t.call('GET', `${pathOf(signers[0])}/pages/1`);
      },
    ],
  ])("one account's slow %s hold up none of another's", async (_name, prepare) => {
    const { t, b } = await startNeighbours('sqlite');
    const call = await prepare(t);
    const blocked = blockReading(t, 5);
    const slow = Array.from({ length: 5 }, () => call(t));
    await blocked.filled();

    const { signers } = await send(b);
    expect((await b.call('GET', `${pathOf(signers[0])}/pages/1`)).status).toBe(200);
    expect(blocked.reading).toHaveLength(2);
    for (let n = 0; n < 5; n += 1) (await vi.waitUntil(() => blocked.reading[n], patiently)).stdin.end();
    expect((await Promise.all(slow)).map(({ status }) => status)).toEqual(Array(5).fill(422));
  });

  test.runIf(process.platform === 'linux')("one account's slow template checks hold up none of another's", async () => {
    const { t, b } = await startNeighbours('sqlite', { ownProcesses: true });
    const sandboxes = () => descendants(process.pid, 'sandbox/child.js');
    const earlier = sandboxes();
    const save = (caller) => caller.call('POST', '/v1/templates', { name: 'Letter', html: '{{ name }}' });
    await save(t);
    const checker = sandboxes().find((pid) => !earlier.includes(pid));
    process.kill(checker, 'SIGSTOP');
    let ended = 0;
    // Whichever comes first gets the stopped process, and the other account must get past it.
    const saves = [t, b].map((caller) => save(caller).finally(() => (ended += 1)));
    expect([(await Promise.race(saves)).status, ended]).toEqual([201, 1]);
    process.kill(checker, 'SIGCONT');
    expect((await Promise.all(saves)).map(({ status }) => status)).toEqual([201, 201]);
  });
});
