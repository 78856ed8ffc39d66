import { once } from 'node:events';
import { createServer } from 'node:http';
import { SECOND } from '../platform/clock.js';
import { isDiskFull } from '../platform/is-disk-full.js';
import type { Surroundings } from './open-platform.js';
import type { Settings } from './settings.js';
import { type App, startApp } from './start-app.js';

const RETRY_SECONDS = 2;

const problem = JSON.stringify({
  type: 'about:blank',
  title: 'Service Unavailable',
  status: 503,
  code: 'storage_unavailable',
  detail: 'The disk is full. Send it again shortly, with the same Idempotency-Key.',
});

/** A start writes. On a full disk it waits rather than exits, since a supervisor soon gives up on a server that exits. */
export async function startWhenThereIsRoom(settings: Settings, surroundings: Surroundings): Promise<App> {
  for (let tries = 1; ; tries += 1) {
    try {
      return await startApp(settings, surroundings);
    } catch (error) {
      if (!isDiskFull(error)) throw error;
      if (tries === 1) surroundings.log.error({ err: error }, 'The disk is full; will start when there is room');
      await refuseForAWhile(settings, surroundings);
    }
  }
}

async function refuseForAWhile({ host, port }: Settings, { clock }: Surroundings): Promise<void> {
  const server = createServer(({ url }, response) => {
    if (url === '/healthz') response.writeHead(200, { 'content-type': 'application/json' }).end('{"status":"ok"}');
    else
      response
        .writeHead(503, { 'content-type': 'application/problem+json', 'retry-after': `${RETRY_SECONDS}` })
        .end(problem);
  });
  // A port that is taken is for the start itself to report.
  server.on('error', () => {}).listen(port, host);
  await new Promise<void>((resolve) => clock.after(RETRY_SECONDS * SECOND, resolve));
  const closed = once(server.close(), 'close');
  server.closeAllConnections();
  await closed;
}
