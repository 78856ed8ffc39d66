import fastify from 'fastify';
import { z } from 'zod';
import { API_KEY } from '../support/load.mjs';
import { envelope } from './signed-post.mjs';

const event = z.strictObject({ type: z.string(), data: z.unknown() });
const batch = z.strictObject({ events: z.array(event) });

/** Paperhook's two publishing routes on the same libraries. `enqueue` resolves once its messages are on disk. */
export async function serveIntake(enqueue) {
  const publish = async (events) => {
    const messages = events.map(({ type, data }) => envelope(type, JSON.stringify(data)));
    await enqueue(messages);
    return messages.map(({ id }) => ({ id }));
  };
  const api = fastify({ bodyLimit: 16 * 2 ** 20 });
  api.addHook('onRequest', async ({ headers }) => {
    if (headers.authorization !== `Bearer ${API_KEY}`) throw new Error('Wrong key');
  });
  api.post('/v1/events', async ({ body }, reply) => reply.code(202).send((await publish([event.parse(body)]))[0]));
  api.post('/v1/events/batch', async ({ body }, reply) =>
    reply.code(202).send({ data: await publish(batch.parse(body).events) }),
  );
  process.on('disconnect', process.exit);
  process.send({ url: await api.listen({ host: '127.0.0.1', port: 0 }) });
}
