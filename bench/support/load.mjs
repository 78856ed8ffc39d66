import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';

export const API_KEY = 'phk_live_only_for_the_benchmark';
/** Requests in flight to the receiver: for each baseline, the best of those tried between 32 and 1,000. */
export const IN_FLIGHT = { ceiling: 32, bullmq: 512, graphile: 1000 };
const BATCH_SIZE = 250;
const BATCH_CLIENTS = 4;

const order = {
  id: 'ord_0123456789',
  currency: 'EUR',
  lines: Array.from({ length: 10 }, (_, n) => ({
    sku: `SKU-100${n}`,
    name: `Archive box, size ${n}`,
    quantity: n + 1,
    unit_price: 12.5,
    tax: 0.19,
  })),
  note: '',
};
/** 1,024 bytes of JSON. */
export const DATA = JSON.stringify({ ...order, note: 'x'.repeat(1024 - JSON.stringify(order).length) });

const eventText = (type) => `{"type":"${type}","data":${DATA}}`;

export function apiClient(defer, url, key = API_KEY) {
  const pool = new Pool(url);
  defer(() => pool.destroy());
  const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
  return async (path, body, method = 'POST', more = undefined) => {
    const sent = typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body;
    const response = await pool.request({
      method,
      path,
      headers: more ? { ...headers, ...more } : headers,
      body: sent,
    });
    const text = await response.body.text();
    if (response.statusCode >= 300) throw new Error(`${path} answered ${response.statusCode}: ${text}`);
    return JSON.parse(text);
  };
}

/** Calls `work` with each number below `count`, from several clients that each wait for their answer. */
export async function inParallel(clients, count, work) {
  let next = 0;
  await Promise.all(
    Array.from({ length: clients }, async () => {
      while (next < count) await work(next++);
    }),
  );
}

/** `count` is a multiple of the batch size. Event n has the type `typeOf(n)`, repeating after 1,000. */
export function publishInBatches(call, count, typeOf = () => 'order.paid') {
  const bodies = Array.from({ length: 1000 / BATCH_SIZE }, (_, batch) =>
    Buffer.from(
      `{"events":[${Array.from({ length: BATCH_SIZE }, (_, n) => eventText(typeOf(batch * BATCH_SIZE + n)))}]}`,
    ),
  );
  return inParallel(BATCH_CLIENTS, count / BATCH_SIZE, (batch) =>
    call('/v1/events/batch', bodies[batch % bodies.length]),
  );
}

export function publishOneByOne(call, count, headers = () => undefined) {
  const body = Buffer.from(eventText('order.paid'));
  return inParallel(64, count, () => call('/v1/events', body, 'POST', headers()));
}

/** Calls on a fixed timetable, whatever the answers do, until `isOver`. Gives each call's milliseconds. */
export async function timeSteadily(perSecond, isOver, work) {
  const start = performance.now();
  const times = [];
  for (let n = 0; !isOver(n); n += 1) {
    const early = start + (n * 1000) / perSecond - performance.now();
    if (early > 0) await sleep(early);
    const calledAt = performance.now();
    times.push(work().then(() => performance.now() - calledAt));
  }
  return Promise.all(times);
}
