import { once } from 'node:events';
import { createServer } from 'node:http';
import { createClient } from './create-client.mjs';

const WIDE = { type: 'hog.wide', endpoints: 500, events: 8, data: {} };
const SLOW = { type: 'hog.large', endpoints: 10, events: 14, answerMs: 12_000, data: 'x'.repeat(2 ** 20 - 2) };
const ENDLESS_RENDERS = 8;

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

/** Another account, which takes all that it can from `begin` until `end`. Its events have to arrive too. */
export async function startHog(run) {
  const { defer, tally } = run;
  const { api_key } = await run.client.post('/admin/v1/accounts', { name: 'Hog' });
  const client = createClient(run, api_key);
  const [owed, arrived] = [[], new Set()];
  /** Its endless renders. While there are any, its slow receivers are slow. */
  let jobs = [];

  const server = createServer((request, response) => {
    const accept = () => {
      if (!response.destroyed) arrived.add(`${request.headers['webhook-id']} at ${request.url}`);
      response.end();
    };
    const isSlow = jobs.length > 0 && request.url.startsWith(`/${SLOW.type}/`);
    request.resume().once('end', isSlow ? () => setTimeout(accept, SLOW.answerMs).unref() : accept);
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 2048 }), 'listening');
  defer(() => server.close().closeAllConnections());
  for (const { type, endpoints } of [WIDE, SLOW]) {
    await times(endpoints, (index) =>
      client.post('/v1/webhooks', {
        url: `http://127.0.0.1:${server.address().port}/${type}/${index}`,
        events: [type],
        retry_schedule: Array(100).fill(1),
      }),
    );
  }

  return {
    async begin() {
      const endless = { tool: 'render', options: { html: '<p>Waiting</p>', wait_for: '#never' } };
      jobs = await times(ENDLESS_RENDERS, () => client.post('/v1/jobs', endless));
      for (const { type, data, events, endpoints } of [SLOW, WIDE]) {
        for (const { id } of await times(events, () => client.post('/v1/events', { type, data })))
          owed.push(...Array.from({ length: endpoints }, (_, index) => `${id} at /${type}/${index}`));
      }
      tally.count('Bursts of the hogging account');
    },
    end: () => Promise.all(jobs.splice(0).map(({ id }) => client.call('DELETE', `/v1/jobs/${id}`))),
    check() {
      for (const delivery of owed) {
        if (arrived.has(delivery)) tally.count('Deliveries of the hogging account');
        else tally.problem('An event did not arrive', delivery);
      }
    },
  };
}
