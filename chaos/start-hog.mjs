import { once } from 'node:events';
import { createServer } from 'node:http';
import { createClient } from './create-client.mjs';

const WIDE = { endpoints: 500, events: 8 };
const SLOW = { endpoints: 10, events: 14, answerMs: 12_000, data: 'x'.repeat(2 ** 20 - 2) };
const ENDLESS_RENDERS = 8;

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

/** Another account, which takes all that it can from `begin` until `end`. Only its wide fan-out has to arrive. */
export async function startHog(run) {
  const { defer, tally } = run;
  const { api_key } = await run.client.post('/admin/v1/accounts', { name: 'Hog' });
  const client = createClient(run, api_key);
  const [published, arrived] = [[], new Set()];

  const server = createServer((request, response) => {
    request.resume().once('end', () => {
      if (request.url === '/slow') return void setTimeout(() => response.end(), SLOW.answerMs).unref();
      arrived.add(`${request.headers['webhook-id']} at ${request.url}`);
      response.end();
    });
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 2048 }), 'listening');
  defer(() => server.close().closeAllConnections());
  const subscribe = (path, type, more) =>
    client.post('/v1/webhooks', {
      url: `http://127.0.0.1:${server.address().port}${path}`,
      events: [type],
      retry_schedule: Array(100).fill(1),
      ...more,
    });
  for (let first = 0; first < WIDE.endpoints; first += 50)
    await times(50, (index) => subscribe(`/wide/${first + index}`, 'hog.wide', { timeout_seconds: 5 }));

  let toDelete = [];
  return {
    async begin() {
      const endless = { tool: 'render', options: { html: '<p>Waiting</p>', wait_for: '#never' } };
      const jobs = await times(ENDLESS_RENDERS, () => client.post('/v1/jobs', endless));
      const slow = await times(SLOW.endpoints, () => subscribe('/slow', 'hog.large'));
      toDelete = [...jobs.map(({ id }) => `/v1/jobs/${id}`), ...slow.map(({ id }) => `/v1/webhooks/${id}`)];
      await times(SLOW.events, () => client.post('/v1/events', { type: 'hog.large', data: SLOW.data }));
      published.push(...(await times(WIDE.events, (data) => client.post('/v1/events', { type: 'hog.wide', data }))));
      tally.count('Bursts of the hogging account');
    },
    end: () => Promise.all(toDelete.splice(0).map((path) => client.call('DELETE', path))),
    check() {
      for (const { id } of published) {
        for (let index = 0; index < WIDE.endpoints; index += 1) {
          const delivery = `${id} at /wide/${index}`;
          if (arrived.has(delivery)) tally.count("Deliveries of the hogging account's fan-out");
          else tally.problem('An event did not arrive', delivery);
        }
      }
    },
  };
}
