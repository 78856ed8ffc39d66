import { sql } from 'kysely';
import { describe, expect, test } from 'vitest';
import { startReceiver } from '../../../test/support/receiver.js';
import { databases, startTestApp } from '../../../test/support/test-app.js';
import { HOUR } from '../../platform/clock.js';
import { findDueEndpoints, readCandidates } from '../store/queue.js';

const events = (count, data?) => ({
  events: Array.from({ length: count }, (_, n) => ({ type: 'order.paid', data: data ?? { n } })),
});

/** The first account is the one that misbehaves. */
async function withNeighbour(database, answer?) {
  const t = await startTestApp(database);
  const neighbour = await t.newCaller({ otherAccount: true });
  const theirs = await startReceiver(answer);
  await neighbour.post('/v1/webhooks', { url: theirs.url });
  const { database: store } = t.app.platform;
  const count = async (table) => (await sql`select count(*) as n from ${sql.table(table)}`.execute(store.db)).rows[0].n;
  return { t, neighbour, theirs, store, count };
}

/** Endpoints that collect deliveries and are sent none. */
async function addPaused(t, count, settings = {}) {
  const make = async () => {
    const { id } = await t.post('/v1/webhooks', { url: 'https://hooks.test', ...settings });
    return t.patch(`/v1/webhooks/${id}`, { status: 'disabled' });
  };
  return Promise.all(Array.from({ length: count }, make));
}

describe.each(databases)('neighbours on %s', (database) => {
  test('a wide fan-out is written in small steps, between which another account publishes', async () => {
    const { t, neighbour, theirs, store, count } = await withNeighbour(database);
    await addPaused(t, 100, { events: ['*', 'order.*'] });
    const committed = new Promise((resolve) => store.signals.on('events', resolve));
    const publishing = t.post('/v1/events/batch', events(1000));
    await committed;
    await neighbour.post('/v1/events/batch', events(1));
    expect(await count('waiting_deliveries')).toBeLessThan(100_000);
    await theirs.received(1);

    const { data } = await publishing;
    expect((await t.get(`/v1/events/${data[999].id}/deliveries?limit=100`)).data).toHaveLength(100);
    await t.settle();
    expect([await count('waiting_deliveries'), await count('fan_outs')]).toEqual([100_000, 0]);
  });

  test('a fan-out that a stop cut short reaches those who were subscribed, and keeps its place in their order', async () => {
    const { t, store, count } = await withNeighbour(database);
    const receiver = await startReceiver();
    await addPaused(t, 45);
    await t.post('/v1/webhooks', { url: `${receiver.url}/ordered`, ordered: true });
    const { id: narrowed } = await t.post('/v1/webhooks', { url: `${receiver.url}/narrowed` });
    await t.app.webhooks.dispatcher.stop();
    const owner = { accountId: t.app.firstAccountId, livemode: true };
    await store.write(owner.accountId, (tx) => t.app.webhooks.publish(tx, owner, events(100).events));
    expect([await count('waiting_deliveries'), await count('fan_outs')]).toEqual([0, 1]);
    await t.patch(`/v1/webhooks/${narrowed}`, { events: ['other'] });
    await t.post('/v1/webhooks', { url: `${receiver.url}/late` });
    await t.post('/v1/events', { type: 'order.paid', data: { n: 100 } });

    await t.restart();
    await t.settle();
    const at = (path) => receiver.requests.filter((request) => request.path === path).map(({ json }) => json.data.n);
    expect(at('/ordered')).toEqual([...Array(101).keys()]);
    expect(at('/narrowed').sort((a, b) => a - b)).toEqual([...Array(100).keys()]);
    expect(at('/late')).toEqual([100]);
  });

  test("slow receivers of large events use up their own account's budget, and another keeps all its slots", async () => {
    const { t, neighbour, theirs } = await withNeighbour(database, () => undefined);
    const slow = await startReceiver(() => undefined);
    for (let n = 0; n < 10; n += 1) await t.post('/v1/webhooks', { url: slow.url });
    await t.post('/v1/events/batch', events(15, 'x'.repeat(2 ** 20 - 2)));
    await slow.received(64);
    await neighbour.post('/v1/events/batch', events(40));
    await theirs.received(32);
    await t.settle(1000);
    expect(theirs.requests).toHaveLength(32);
    expect(slow.requests.length).toBeLessThan(100);
  });

  test("an account's large event is not passed over for another's large events to many fast endpoints", async () => {
    const { t, neighbour, theirs } = await withNeighbour(database);
    const fast = await startReceiver();
    await Promise.all(Array.from({ length: 70 }, () => t.post('/v1/webhooks', { url: fast.url })));
    await t.post('/v1/events/batch', events(1));
    await t.settle();
    await t.post('/v1/events/batch', events(8, 'x'.repeat(300_000)));
    await neighbour.post('/v1/events/batch', events(1, 'x'.repeat(300_000)));
    const sentBefore = fast.requests.length;
    await theirs.received(1);
    expect(fast.requests.length - sentBefore).toBeLessThan(250);
  });

  test('enabling an endpoint makes all its retries due without changing a row of them', async () => {
    const { t, store } = await withNeighbour(database);
    const receiver = await startReceiver(() => 500);
    const path = `/v1/webhooks/${(await t.post('/v1/webhooks', { url: receiver.url, retry_schedule: [3600, 3600] })).id}`;
    await t.post('/v1/events/batch', events(50));
    await t.settle();
    await t.patch(path, { status: 'disabled' });
    await t.app.webhooks.dispatcher.stop();
    const retries = () => store.db.selectFrom('waiting_deliveries').selectAll().orderBy('position').execute();
    const before = await retries();
    await t.patch(path, { status: 'active' });
    expect(await retries()).toEqual(before);
    expect(Date.parse((await t.get(`${path}/deliveries`)).data[0].next_attempt_at)).toBe(t.clock.now());

    await t.restart();
    await t.settle();
    await t.advance(HOUR - 1);
    expect(receiver.requests).toHaveLength(100);
    await t.advance(1);
    expect(receiver.requests).toHaveLength(150);
  });

  test.each([
    ['a profile that this version does not know', "profile = 'future'", /does not know its profile/],
    ['leases that cannot be read', "leases = 'damaged'", /Could not settle or claim/],
  ])('an endpoint with %s holds up no other account, and is logged', async (_what, damage, logged) => {
    const { t, neighbour, theirs, store } = await withNeighbour(database);
    const [{ id }] = await addPaused(t, 1);
    await t.post('/v1/events/batch', events(3));
    const other = { accountId: neighbour.accountId, livemode: true };
    await store.write(other.accountId, async (tx) => {
      await tx.script(`update endpoints set status = 'active', ${damage} where id = '${id}'`);
      const [{ key }] = await tx.db.selectFrom('endpoints').select('key').where('id', '=', id).execute();
      tx.signal('due', `${key}:${t.app.firstAccountId}`);
      await t.app.webhooks.publish(tx, other, events(1).events);
    });
    await theirs.received(1);
    await neighbour.post('/v1/events/batch', events(1));
    await theirs.received(2);
    await expect.poll(() => t.logLines.join(), { timeout: 60_000 }).toMatch(logged);
  });

  test('the account of an endpoint with an unknown profile still publishes, lists and deletes', async () => {
    const { t, store } = await withNeighbour(database);
    const receiver = await startReceiver();
    const { id } = await t.post('/v1/webhooks', { url: `${receiver.url}/future` });
    await t.post('/v1/webhooks', { url: receiver.url });
    await store.write('test', (tx) => tx.script(`update endpoints set profile = 'future' where id = '${id}'`));
    await t.post('/v1/events/batch', events(1));
    await t.settle();
    expect(receiver.requests.map(({ path }) => path)).toEqual(['/']);
    expect((await t.get('/v1/webhooks')).data.map(({ profile }) => profile)).toEqual(['standard', 'future']);
    expect((await t.call('POST', `/v1/webhooks/${id}/test`)).body.code).toBe('unknown_profile');
    await t.delete(`/v1/webhooks/${id}`);
  });
});

test.each([
  ['its lock, while a receiver answers 410', 410, 'disabled'],
  ["its lock and an endpoint's, while that endpoint answers", 200, 'active'],
])('on PostgreSQL an account that holds %s delays no other', async (_what, status, endsAs) => {
  const { t, neighbour, theirs, store } = await withNeighbour('postgres');
  const receiver = await startReceiver(() => undefined);
  const { id } = await t.post('/v1/webhooks', { url: receiver.url });
  await t.post('/v1/events/batch', events(1));
  const [{ response }] = await receiver.received(1);
  const lockRow = ({ db }) => db.selectFrom('endpoints').select('id').where('id', '=', id).forUpdate().execute();
  // Under another name, so that the account's next write reaches the server and waits there, as on another node.
  await store.write('test', async (tx) => {
    await tx.lock(t.app.firstAccountId);
    if (status === 200) await lockRow(tx);
    response.writeHead(status).end();
    const blocked = sql`select 1 from pg_locks where not granted and pg_backend_pid() = any(pg_blocking_pids(pid))`;
    while ((await blocked.execute(tx.db)).rows.length === 0);
    await neighbour.post('/v1/events/batch', events(1));
    await theirs.received(1);
    // A PATCH takes this lock second, so whoever waits for the account must not hold it.
    await lockRow(tx);
  });
  await t.settle();
  expect(await t.get(`/v1/webhooks/${id}`)).toMatchObject({ status: endsAs });
  expect((await t.get(`/v1/webhooks/${id}/deliveries`)).data).toMatchObject([{ response_status: status }]);
});

test('on PostgreSQL the poll reads a few rows of a backlog of retries, and so does a claim', async () => {
  const { t, store } = await withNeighbour('postgres');
  await t.post('/v1/webhooks', { url: 'https://hooks.test' });
  await t.app.webhooks.dispatcher.stop();
  const now = t.clock.now();
  const rowsRead = await store.write('test', async (tx) => {
    const endpoint = await tx.db.selectFrom('endpoints').selectAll().orderBy('id', 'desc').executeTakeFirst();
    const look = () =>
      Promise.all([findDueEndpoints(tx, now), readCandidates(tx, endpoint, { limit: 32, leased: [], now })]);
    // PostgreSQL settles on a plan after five runs, here while the table is empty.
    for (let run = 0; run < 8; run += 1) await look();
    await tx.script(`
      insert into waiting_deliveries (endpoint_key, position, livemode, event_type, is_test, size, retrying, due_at, round_started_at)
      select ${endpoint.key}, n, 1, 'old', 0, 2, n % 2, ${now - 10_000} + n, ${now} from generate_series(1, 20000) as n`);
    await look();
    const read = sql`select sum(pg_stat_get_xact_tuples_returned(indexrelid)) as n from pg_index
      where indrelid = 'waiting_deliveries'::regclass`;
    return (await read.execute(tx.db)).rows[0].n;
  });
  expect(rowsRead).toBeGreaterThan(64);
  expect(rowsRead).toBeLessThan(200);
});
