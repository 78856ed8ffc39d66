import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import { onTestFinished } from 'vitest';

export interface Received {
  path: string;
  headers: IncomingHttpHeaders;
  rawHeaders: string[];
  text: string;
  // biome-ignore lint/suspicious/noExplicitAny: tests read whatever the body holds
  json: any;
  /** By the `clock` that the receiver was given. */
  at: number;
  response: ServerResponse;
}

/** Returns the status to answer with, or nothing to leave `request.response` to the test. */
type Answer = (request: Received) => number | undefined;

/** A webhook receiver on loopback. Assign `answer` to change how it behaves. */
export async function startReceiver(
  answer: Answer = () => 200,
  { clock = Date, host = '127.0.0.1', port = 0, cleanUp = onTestFinished } = {},
) {
  const arrivals = new EventEmitter().setMaxListeners(0);
  const server = createServer(async (incoming, response) => {
    const chunks = await incoming.toArray().catch(() => null);
    if (!chunks) return;
    const text = Buffer.concat(chunks).toString();
    const { url: path, headers, rawHeaders } = incoming;
    const request = {
      path,
      headers,
      rawHeaders,
      text,
      json: text ? JSON.parse(text) : null,
      at: clock.now(),
      response,
    };
    receiver.requests.push(request);
    const status = receiver.answer(request);
    if (status) response.writeHead(status).end();
    arrivals.emit('request');
  });
  server.keepAliveTimeout = 60_000;
  server.on('connection', () => receiver.connections++);
  await once(server.listen(port, host), 'listening');

  const receiver = {
    answer,
    url: `http://${host}:${server.address().port}`,
    port: server.address().port,
    requests: [] as Received[],
    connections: 0,
    /** Waits until the requests so far meet the condition. */
    async until(done: (requests: Received[]) => unknown) {
      while (!done(receiver.requests)) await once(arrivals, 'request');
      return receiver.requests;
    },
    received: (count: number) => receiver.until((requests) => requests.length >= count),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
  cleanUp(receiver.close);
  return receiver;
}
