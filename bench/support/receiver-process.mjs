// Counts distinct deliveries on one port. On another it answers /slow after 12 seconds, and all else never.
import { once } from 'node:events';
import { createServer } from 'node:http';

let seen = new Set();
let latencies = [];
let wanted = 0;

const answering = createServer((request, response) => {
  let start;
  request.on('data', (chunk) => {
    start ??= chunk;
  });
  request.on('end', () => {
    response.end();
    if (request.url === '/timed') {
      // The monotonic clock is the same in every process of a machine.
      const sentAt = BigInt(/"sent_at":"(\d+)"/.exec(start.toString())[1]);
      latencies.push(Number(process.hrtime.bigint() - sentAt) / 1e6);
    }
    if (seen.size < seen.add(request.headers['webhook-id']).size && seen.size === wanted) process.send({ latencies });
  });
});
const hanging = createServer((request, response) => {
  request.resume();
  if (request.url === '/slow') setTimeout(() => response.end(), 12_000);
});

process.on('message', ({ expect }) => {
  [seen, latencies, wanted] = [new Set(), [], expect];
  process.send({});
});
process.on('disconnect', process.exit);

const listen = async (server) => {
  server.keepAliveTimeout = 120_000;
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
};
process.send({ url: await listen(answering), hangingUrl: await listen(hanging) });
