import { randomUUID } from 'node:crypto';
import { freePort } from '../../test/support/postgres-server.mjs';
import { startDelayRelay } from '../support/delay-relay.mjs';
import { apiClient, publishInBatches, publishOneByOne } from '../support/load.mjs';
import { postgresUrl, startPaperhook } from '../support/paperhook.mjs';
import { scoped, startProgram, startScript, temporaryFolder } from '../support/processes.mjs';
import { startReceiver } from '../support/receiver.mjs';
import { judge, medians } from '../support/report.mjs';

const startBaseline = (defer, name, settings) =>
  startScript(defer, new URL(`../baselines/${name}.mjs`, import.meta.url), settings);

// Each starts a system that delivers to the receiver, and gives the function that makes it send so many events.
const systems = {
  async ceiling(defer, receiverUrl) {
    const { child } = await startBaseline(defer, 'ceiling', { receiverUrl });
    return (count) => child.send({ count });
  },
  async bullmq(defer, receiverUrl, publish) {
    const port = await freePort();
    const flags = {
      bind: '127.0.0.1',
      port,
      dir: temporaryFolder(defer),
      appendonly: 'yes',
      appendfsync: 'always',
      save: '',
    };
    await startProgram(
      defer,
      'redis-server',
      Object.entries(flags).flatMap(([name, value]) => [`--${name}`, `${value}`]),
      /Ready to accept/,
    );
    const call = apiClient(defer, (await startBaseline(defer, 'bullmq', { receiverUrl, port })).url);
    return (count) => publish(call, count);
  },
  async graphile(defer, receiverUrl, publish) {
    const { url } = await startBaseline(defer, 'graphile-worker', {
      receiverUrl,
      connectionString: await postgresUrl(defer),
    });
    const call = apiClient(defer, url);
    return (count) => publish(call, count);
  },
  sqlite: paperhookOn('sqlite'),
  postgres: paperhookOn('postgres'),
};

function paperhookOn(database) {
  return async (defer, receiverUrl, publish) => {
    const { call, addEndpoint } = await startPaperhook(defer, database);
    await addEndpoint(receiverUrl);
    return (count) => publish(call, count);
  };
}

/** From the first publish to the last arrival, on a fresh system that a quarter as many events have warmed up. */
const rateOf = (system, publish, count) => () =>
  scoped(async (defer) => {
    const receiver = await startReceiver(defer);
    const send = await system(defer, receiver.url, publish);
    await receiver.measure(count / 4, () => send(count / 4));
    return (await receiver.measure(count, () => send(count))).perSecond;
  });

export async function batches() {
  const rate = (system) => rateOf(system, publishInBatches, 60_000);
  const [a, b, c, sqlite, postgres] = await medians('events/s', {
    '(a) undici, nothing stored': rate(systems.ceiling),
    '(b) BullMQ on Redis': rate(systems.bullmq),
    '(c) graphile-worker on PostgreSQL': rate(systems.graphile),
    'Paperhook on SQLite': rate(systems.sqlite),
    'Paperhook on PostgreSQL': rate(systems.postgres),
  });
  judge('SQLite / (b)', sqlite / b, { atLeast: 2 });
  judge('SQLite / (a)', sqlite / a, { atLeast: 0.4 });
  judge('PostgreSQL / (c)', postgres / c, { atLeast: 1 });
}

export async function singles() {
  const rate = (system) => rateOf(system, publishOneByOne, 24_000);
  const [b, sqlite] = await medians('events/s', {
    '(b) BullMQ on Redis': rate(systems.bullmq),
    'Paperhook on SQLite': rate(systems.sqlite),
    'Paperhook on PostgreSQL': rate(systems.postgres),
  });
  judge('SQLite / (b)', sqlite / b, { atLeast: 1.2 });
}

/** Single calls with and without an `Idempotency-Key`, with PostgreSQL as far away as in a cloud. */
export async function idempotent() {
  const distant = (headers) => async (defer, receiverUrl) => {
    const { url } = await startDelayRelay(defer, await postgresUrl(defer), 1);
    const { call, addEndpoint } = await startPaperhook(defer, 'postgres', { PAPERHOOK_DATABASE_URL: url });
    await addEndpoint(receiverUrl);
    return (count) => publishOneByOne(call, count, headers);
  };
  const [without, withKey] = await medians('events/s', {
    'Without a key': rateOf(distant(), undefined, 24_000),
    'With a key': rateOf(
      distant(() => ({ 'idempotency-key': randomUUID() })),
      undefined,
      24_000,
    ),
  });
  judge('With / without', withKey / without, { atLeast: 0.7 });
}
