// (b) BullMQ on Redis. It keeps no attempt log, and drops a job once it is done.
import { Queue, Worker } from 'bullmq';
import { IN_FLIGHT } from '../support/load.mjs';
import { serveIntake } from './intake.mjs';
import { signedPoster } from './signed-post.mjs';

const { receiverUrl, port } = JSON.parse(process.argv[2]);
const post = signedPoster(receiverUrl);
const connection = { host: '127.0.0.1', port };
const queue = new Queue('webhooks', {
  connection,
  defaultJobOptions: { attempts: 10, removeOnComplete: true },
  streams: { events: { maxLen: 100 } },
});
await new Worker('webhooks', (job) => post(job.data), { connection, concurrency: IN_FLIGHT.bullmq }).waitUntilReady();

await serveIntake((messages) =>
  messages.length === 1
    ? queue.add('send', messages[0])
    : queue.addBulk(messages.map((data) => ({ name: 'send', data }))),
);
