import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SMTPServer } from 'smtp-server';
import { Webhook } from 'standardwebhooks';
import { describe, expect, it, onTestFinished } from 'vitest';
import { copyRows } from '../src/app/backup/copy-rows.js';
import { readingSqlite } from '../src/app/backup/read-sqlite.js';
import { moveToPostgres, restore } from '../src/app/index.js';
import { migrations } from '../src/app/migrations/index.js';
import { MINUTE } from '../src/platform/clock.js';
import { migrate, openDatabase } from '../src/platform/database/index.js';
import { silentLog } from '../src/platform/log.js';
import { createFakeClock } from './support/fake-clock.js';
import { databases, emptyPostgres, temporaryFolder } from './support/installation.js';
import { eventsOf } from './support/jobs.js';
import { startReceiver } from './support/receiver.js';
import { startTestApp } from './support/test-app.js';

/** Made by scripts/store-version.mjs. */
function unpack(version: number) {
  const folder = temporaryFolder();
  const fixture = fileURLToPath(new URL(`fixtures/schema-${version}.tar.gz`, import.meta.url));
  execFileSync('tar', ['-xzf', fixture, '-C', folder]);
  return { backup: join(folder, 'backup'), known: JSON.parse(readFileSync(join(folder, 'known.json'), 'utf8')) };
}

const schemaIn = (folder) =>
  readingSqlite(folder, (sqlite) =>
    sqlite
      .prepare('select sql from sqlite_schema where sql is not null order by name')
      .pluck()
      .all()
      .map((sql) => sql.replace(/\s+/g, ' ')),
  );

/** Leaves PostgreSQL as that version would have, so that the migrations run there. */
async function copyUnmigrated(backup, version, url) {
  const database = await openDatabase({ url }, silentLog);
  await migrate(database, migrations.slice(0, version));
  await readingSqlite(backup, (sqlite) => database.write('migrate', (tx) => copyRows(sqlite, tx)));
  await database.close();
}

async function startMailServer() {
  const recipients = [];
  const smtp = new SMTPServer({
    disabledCommands: ['STARTTLS', 'AUTH'],
    disableReverseLookup: true,
    onData(stream, { envelope }, done) {
      recipients.push(envelope.rcptTo[0].address);
      stream.resume().on('end', done);
    },
  });
  await once(smtp.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => new Promise((resolve) => smtp.close(resolve)));
  return { url: `smtp://127.0.0.1:${smtp.server.address().port}`, recipients };
}

/** Every object in an answer that links to a file and says how large it is. */
const linkedFilesIn = (value) =>
  value && typeof value === 'object'
    ? [...(value.url && value.size ? [value] : []), ...Object.values(value).flatMap(linkedFilesIn)]
    : [];

const changelog = readFileSync(new URL('../CHANGELOG.md', import.meta.url), 'utf8');
const releases = changelog.split(/^## (?=\d)/m).slice(1);
const schemaOf = (release) => Number(/schema version (\d+)/.exec(release)?.[1]);
const RELEASED_VERSIONS = [...new Set(releases.map(schemaOf))];

it('every release names its schema version', () => {
  expect(RELEASED_VERSIONS).toContain(1);
  expect(RELEASED_VERSIONS).not.toContain(Number.NaN);
});

describe.each(RELEASED_VERSIONS)('data stored at schema version %i', (version) => {
  it('has the schema that the migrations up to it still make', async () => {
    const folder = temporaryFolder();
    const database = await openDatabase({ path: join(folder, 'paperhook.db') }, silentLog);
    await migrate(database, migrations.slice(0, version));
    await database.close();
    const remedy = 'A released migration never changes: add the next one';
    expect(await schemaIn(folder), remedy).toEqual(await schemaIn(unpack(version).backup));
  });

  const ways = [
    ['sqlite', 'upgraded'],
    ['postgres', 'upgraded'],
    ['postgres', 'moved'],
  ].filter(([database]) => databases.includes(database));

  it.each(ways)('reads as it did on %s, %s there, and what was pending is finished', async (database, how) => {
    const { backup, known } = unpack(version);
    const { pending, published } = known;
    const mail = await startMailServer();
    const env = {
      PAPERHOOK_DATA_DIR: temporaryFolder(),
      PAPERHOOK_PUBLIC_URL: known.publicUrl,
      PAPERHOOK_ADMIN_KEY: known.adminKey,
      PAPERHOOK_SMTP_URL: mail.url,
    };
    await restore(backup, env);
    if (database === 'postgres') {
      env.PAPERHOOK_DATABASE_URL = await emptyPostgres();
      env.PAPERHOOK_SECRET_KEY = readFileSync(join(backup, 'secret.key'), 'utf8').trim();
      await (how === 'moved' ? moveToPostgres(env) : copyUnmigrated(backup, version, env.PAPERHOOK_DATABASE_URL));
    }
    const t = await startTestApp('sqlite', { env, clock: createFakeClock(known.now) });
    expect(t.app.platform.database.dialect).toBe(database);
    const [api, admin, stranger] = [known.apiKey, known.adminKey, null].map(t.withKey);

    // A later version may add members to an answer. The job that was queued may add its event at any moment.
    for (const [path, { last_event_id: lastStored, ...answer }] of Object.entries(known.answers)) {
      const current = await (path.startsWith('/admin') ? admin : api).get(path);
      expect(current, path).toMatchObject(answer);
      if (lastStored) expect([0, 1], path).toContain(current.last_event_id - lastStored);
    }
    const files = linkedFilesIn(known.answers);
    expect(files.length).toBeGreaterThanOrEqual(7);
    for (const { url, size } of files) {
      expect((await stranger.call('GET', url.replace(known.publicUrl, ''))).bytes, url).toHaveLength(size);
    }
    expect((await api.post('/v1/events', published.body, published.headers)).id).toBe(pending.event.id);
    const [token] = /[\w-]+$/.exec(pending.signInLink.url);
    expect((await stranger.call('POST', '/v1/sessions', { token }, { origin: known.publicUrl })).status).toBe(201);

    const receiver = await startReceiver();
    await api.patch(`/v1/webhooks/${pending.endpoint.id}`, { url: receiver.url });
    await t.advance(MINUTE);
    expect(receiver.requests).toHaveLength(1);
    const [{ headers, text, json }] = receiver.requests;
    // `verify` would refuse the fixture's time.
    const sentAt = new Date(headers['webhook-timestamp'] * 1000);
    expect(headers['webhook-signature']).toBe(
      new Webhook(pending.endpoint.secret).sign(pending.event.id, sentAt, text),
    );
    expect([headers['x-own'], json.data]).toEqual(['a', published.body.data]);
    expect((await api.get(`/v1/jobs/${pending.job.id}`)).status).toBe('succeeded');
    expect(mail.recipients).toContain(pending.request.signers[0].email);

    for (const id of pending.fanOut?.endpointIds ?? []) {
      expect((await api.get(`/v1/webhooks/${id}/undelivered`)).count).toBe(pending.fanOut.events);
    }

    await stranger.post(pending.signPath, { consent: true, typed_name: 'Signer' });
    await t.settle();
    expect((await api.get(`/v1/signature_requests/${pending.request.id}`)).status).toBe('completed');

    // The events that the released version stored are found from their object.
    const { document_id } = await api.get(`/v1/signature_requests/${pending.request.id}`);
    const gone = [document_id, pending.request.id];
    const eventsAbout = async () => (await eventsOf(api)).filter(({ data }) => gone.includes(data.id));
    expect((await eventsAbout()).map(({ type }) => type)).toContain('document.created');
    const erasure = await api.post('/v1/erasures', { document_id });
    expect((await api.get(`/v1/erasures/${erasure.id}?wait=60`)).status).toBe('completed');
    expect(await eventsAbout()).toEqual([]);
  });
});
