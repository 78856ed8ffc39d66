// Times how soon a second node repeats the delivery and the job that a killed node had begun, with default settings.
import { EventEmitter, once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { scoped, temporaryFolder } from '../bench/support/processes.mjs';
import { buildServer } from '../scripts/build-server.mjs';
import { startPostgres } from '../test/support/postgres-server.mjs';
import { copyBuild } from './copy-build.mjs';
import { createClient } from './create-client.mjs';
import { createServer } from './create-server.mjs';
import { Tally } from './tally.mjs';

const RUNS = 3;

async function measure(defer) {
  const signal = AbortSignal.timeout(180_000);
  const postgres = await startPostgres();
  defer(postgres.stop);
  const run = { defer, postgres, signal, tally: new Tally(), disk: { folder: temporaryFolder(defer) } };
  const command = copyBuild(defer, { sabotage: false });
  const doomed = await createServer(run, command);
  const heir = await createServer(run, command, doomed.env);
  const client = createClient({ ...run, server: doomed });

  // It answers nothing, so both stay under way.
  const arrivals = new EventEmitter();
  const site = createHttpServer(({ url }) => arrivals.emit(url, performance.now()));
  await once(site.listen(0, '127.0.0.1'), 'listening');
  defer(() => site.close().closeAllConnections());
  const url = `http://127.0.0.1:${site.address().port}`;
  const nextArrivals = () => Promise.all(['/delivery', '/job'].map((path) => once(arrivals, path, { signal })));

  await doomed.start();
  await client.post('/v1/webhooks', { url: `${url}/delivery`, events: ['order.paid'] });
  await heir.start();
  while (!heir.hasLogged('Listening')) await client.pause();
  // Held still for a moment, so that the work goes to the other node.
  void heir.kill('SIGSTOP');
  const begun = nextArrivals();
  await client.post('/v1/jobs', { tool: 'split', inputs: [{ url: `${url}/job` }] });
  await client.post('/v1/events', { type: 'order.paid', data: {} });
  await begun;

  const killedAt = performance.now();
  await doomed.kill();
  void heir.kill('SIGCONT');
  const [delivery, job] = (await nextArrivals()).map(([at]) => ((at - killedAt) / 1000).toFixed(1));
  console.log(`Taken over after: delivery ${delivery} s, job ${job} s`);
}

await buildServer();
for (let count = 0; count < RUNS; count += 1) await scoped(measure);
