// What account B notices while account A does its worst.
import { setTimeout as sleep } from 'node:timers/promises';
import { apiClient, DATA, inParallel, publishInBatches, timeSteadily } from '../support/load.mjs';
import { insertSeries, runSql, startPaperhook } from '../support/paperhook.mjs';
import { scoped } from '../support/processes.mjs';
import { startReceiver } from '../support/receiver.mjs';
import { judge, medians } from '../support/report.mjs';

const ADMIN_KEY = 'an_admin_key_only_for_the_benchmark';

const withTwoAccounts = (database, measure) => () =>
  scoped(async (defer) => {
    const receiver = await startReceiver(defer);
    const a = await startPaperhook(defer, database, { PAPERHOOK_ADMIN_KEY: ADMIN_KEY });
    const { api_key } = await apiClient(defer, a.url, ADMIN_KEY)('/admin/v1/accounts', { name: 'B' });
    const callAsB = apiClient(defer, a.url, api_key);
    await callAsB('/v1/webhooks', { url: receiver.url });
    await receiver.measure(5000, () => publishInBatches(callAsB, 5000));
    return measure({ a, callAsB, receiver });
  });

/** The longest of B's publishes, 50 a second, until a second after A's call has been answered. */
async function longestPublishDuring(callAsB, work) {
  let isOver = false;
  const times = timeSteadily(
    50,
    () => isOver,
    () => callAsB('/v1/events', `{"type":"order.paid","data":${DATA}}`),
  );
  await work();
  await sleep(1000);
  isOver = true;
  return Math.max(...(await times));
}

async function fanOut(database) {
  const seconds = { 250: [], 1000: [] };
  const toEndpoints = (count) =>
    withTwoAccounts(database, async ({ a, callAsB, receiver }) => {
      await inParallel(8, count, (n) => a.addEndpoint(`${receiver.url}/${n}`));
      return longestPublishDuring(callAsB, async () => {
        const start = performance.now();
        await a.call('/v1/events/batch', `{"events":[${Array(1000).fill(`{"type":"order.paid","data":${DATA}}`)}]}`);
        seconds[count].push((performance.now() - start) / 1000);
      });
    });
  const [, longest] = await medians("ms for B's longest publish", {
    'A publishes 1,000 events to 250 endpoints': toEndpoints(250),
    'A publishes 1,000 events to 1,000 endpoints': toEndpoints(1000),
  });
  const [quarter, whole] = await medians("s for A's call", {
    'To 250 endpoints': () => seconds[250].pop(),
    'To 1,000 endpoints': () => seconds[1000].pop(),
  });
  judge("B's longest publish, ms", longest, { under: 250 });
  judge("A's time for four times the endpoints", whole / quarter, { under: 5 });
}

async function slowReceivers(database) {
  const rateOfB = (disturb) =>
    withTwoAccounts(database, async ({ a, callAsB, receiver }) => {
      await disturb(a, receiver);
      return (await receiver.measure(150_000, () => publishInBatches(callAsB, 150_000))).perSecond;
    });
  const [alone, beside] = await medians("of B's events/s", {
    Alone: rateOfB(async () => {}),
    'A has 10 receivers that take 12 s, and 1 MiB events': rateOfB(async (a, { hangingUrl }) => {
      for (let n = 0; n < 10; n += 1) await a.addEndpoint(`${hangingUrl}/slow`);
      const event = { type: 'large', data: 'x'.repeat(2 ** 20 - 2) };
      for (let n = 0; n < 100; n += 1) await a.call('/v1/events', event);
    }),
  });
  judge("B's rate beside A / alone", beside / alone, { atLeast: 0.8 });
}

async function manyRetries(database) {
  const [longest] = await medians("ms for B's longest publish", {
    'A enables an endpoint with 500,000 retries': withTwoAccounts(database, async ({ a, callAsB, receiver }) => {
      const { id } = await a.addEndpoint(receiver.url);
      await a.call(`/v1/webhooks/${id}`, { status: 'disabled' }, 'PATCH');
      const own = (column) => `(select ${column} from endpoints where id = '${id}')`;
      const [now, common] = [Date.now(), { position: 'n', livemode: 1, is_test: 0 }];
      const event = { id: "'evt_0000000000000000' || (10000000 + n)", type: "'old'", data: "'{}'", created_at: now };
      const retry = {
        event_type: "'old'",
        size: 2,
        retrying: 1,
        attempt_count: 1,
        due_at: now + 3_600_000,
        round_started_at: now,
      };
      await runSql(a.env, insertSeries('events', 500_000, { ...common, ...event, account_id: own('account_id') }));
      await runSql(
        a.env,
        insertSeries('waiting_deliveries', 500_000, { ...common, ...retry, endpoint_key: own('key') }),
      );
      return longestPublishDuring(callAsB, () =>
        receiver.measure(20_000, () => a.call(`/v1/webhooks/${id}`, { status: 'active' }, 'PATCH')),
      );
    }),
  });
  judge("B's longest publish, ms", longest, { under: 250 });
}

export async function neighbours() {
  for (const database of ['sqlite', 'postgres']) {
    console.log(` on ${database}`);
    for (const scenario of [fanOut, slowReceivers, manyRetries]) await scenario(database);
  }
}
