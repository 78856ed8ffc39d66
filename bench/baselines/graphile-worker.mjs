// (c) graphile-worker on PostgreSQL, fetching and completing in batches. It keeps no attempt log.
import { EventEmitter } from 'node:events';
import { Logger, makeWorkerUtils, run } from 'graphile-worker';
import { IN_FLIGHT } from '../support/load.mjs';
import { serveIntake } from './intake.mjs';
import { signedPoster } from './signed-post.mjs';

const { receiverUrl, connectionString } = JSON.parse(process.argv[2]);
const post = signedPoster(receiverUrl);
const logger = new Logger(() => () => {});
EventEmitter.defaultMaxListeners = 0;

await run({
  logger,
  noHandleSignals: true,
  taskList: { send: (message) => post(message) },
  preset: {
    worker: {
      connectionString,
      concurrentJobs: IN_FLIGHT.graphile,
      maxPoolSize: 12,
      localQueue: { size: 2000 },
      completeJobBatchDelay: 50,
      failJobBatchDelay: 50,
    },
  },
});
const utils = await makeWorkerUtils({ connectionString, logger });
await serveIntake((messages) => utils.addJobs(messages.map((payload) => ({ identifier: 'send', payload }))));
