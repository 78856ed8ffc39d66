import { once } from 'node:events';
import { createServer } from 'node:http';
import { Webhook } from 'standardwebhooks';

/** Of every hundred requests, how many each receiver mishandles, and how. */
const MISBEHAVIOUR = {
  steady: { share: 0 },
  failing: { share: 30, act: (response, random) => response.writeHead([400, 429, 500, 503][random(4)]).end() },
  hanging: { share: 2, act: () => {} },
  resetting: { share: 10, act: (response) => response.socket?.resetAndDestroy() },
};

/** A published event goes to the steady receiver and to one of the others. A job's events go to all. */
export const OWN_TYPES = ['chaos.failing', 'chaos.hanging', 'chaos.resetting'];

/** Registers the receivers. Each has `wants(type)`, and `accepted`: by event id, the body that it answered with 200. */
export async function startReceivers({ client, defer, random: randomFor, tally }) {
  const receivers = new Map();
  const random = randomFor('receivers');
  tally.count('Duplicates (accepted more than once)', 0);

  const server = createServer(async (request, response) => {
    const chunks = await request.toArray().catch(() => null);
    if (!chunks) return;
    const { name, share, act, verifier, accepted } = receivers.get(request.url);
    const [id, body] = [request.headers['webhook-id'], Buffer.concat(chunks).toString()];
    try {
      verifier.verify(body, request.headers);
    } catch (error) {
      tally.problem('A request did not verify', `${id} at ${name}: ${error.message}`);
    }
    if (share > 0 && random(100) < share) {
      tally.count('Requests failed, hung or reset by receivers');
      return act(response, random);
    }
    if (accepted.has(id)) {
      tally.count('Duplicates (accepted more than once)');
      if (accepted.get(id) !== body) tally.problem('A duplicate had another body', `${id} at ${name}`);
    }
    accepted.set(id, body);
    response.end();
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 2048 }), 'listening');
  defer(() => server.close().closeAllConnections());

  for (const [name, behaviour] of Object.entries(MISBEHAVIOUR)) {
    const own = name === 'steady' ? OWN_TYPES : [`chaos.${name}`];
    const { secret } = await client.post('/v1/webhooks', {
      url: `http://127.0.0.1:${server.address().port}/${name}`,
      events: [...own, 'job.*', 'batch.*', 'document.*'],
      timeout_seconds: 2,
      max_in_flight: 128,
      retry_schedule: Array(100).fill(0.2),
    });
    const wants = (type) => own.includes(type) || !OWN_TYPES.includes(type);
    receivers.set(`/${name}`, { name, ...behaviour, verifier: new Webhook(secret), wants, accepted: new Map() });
  }
  return [...receivers.values()];
}
