import { setMaxListeners } from 'node:events';
import { type AddressInfo, isIPv6 } from 'node:net';
import { ensureFirstAccount, issueFirstKey } from '../accounts/index.js';
import { MINUTE } from '../platform/clock.js';
import { LOCKS } from '../platform/database/index.js';
import { StartError } from '../platform/errors.js';
import type { Api } from '../platform/http/api.js';
import { repeat } from '../platform/periodic-work.js';
import type { Platform } from '../platform/platform.js';
import { createServer } from './http/create-server.js';
import { notePublicUrl } from './local-access.js';
import { openPlatform, type Surroundings } from './open-platform.js';
import type { Settings } from './settings.js';
import { Teardown } from './teardown.js';
import { type Capabilities, wireCapabilities } from './wire-capabilities.js';

export interface App extends Capabilities {
  platform: Platform;
  /** Where this node listens. */
  url: string;
  firstAccountId: string;
  /** Set only at the first start, and only if the operator supplied no key. */
  firstKey: string | null;
  /** Finishes what is in flight, then closes everything. */
  stop(): Promise<void>;
}

const SWEEP_INTERVAL = 10 * MINUTE;

export async function startApp(settings: Settings, surroundings: Surroundings): Promise<App> {
  const teardown = new Teardown(surroundings.log);
  const stopping = new AbortController();
  // Every long poll listens to this signal.
  setMaxListeners(0, stopping.signal);
  /** These are stopped in parallel, and before anything that they use. */
  const running: (() => Promise<unknown>)[] = [];
  let stopped: Promise<void> | undefined;
  const stop = (): Promise<void> => {
    stopping.abort();
    stopped ??= Promise.allSettled(running.map((stopOne) => stopOne())).then(() => teardown.run());
    return stopped;
  };

  try {
    let url = '';
    const node = { publicUrl: () => settings.publicUrl ?? url, stopping: stopping.signal };
    const platform = await openPlatform(settings, surroundings, teardown, node);
    const firstAccountId = await ensureFirstAccount(platform, settings.apiKey);
    const capabilities = await wireCapabilities(platform, settings, teardown, surroundings.wirePdfTools);
    if (!settings.databaseUrl) await capabilities.dropAbandonedWork();

    const server = await createServer(platform, settings, capabilities);
    running.push(() => server.close());
    url = await listen(server, settings);
    await platform.database.write(LOCKS.installation, (tx) => notePublicUrl(tx, platform.publicUrl()));

    if (settings.roles.includes('deliver')) {
      const { dispatcher } = capabilities.webhooks;
      running.push(() => dispatcher.stop());
      dispatcher.start();
    }
    if (settings.roles.includes('work')) {
      running.push(() => capabilities.tasks.stop());
      await capabilities.tasks.start(capabilities.taskHandlers);
    }

    if (!surroundings.sweepsByHand) {
      for (const [name, sweep] of Object.entries(capabilities.sweeps))
        running.push(repeat(platform, `sweep ${name}`, SWEEP_INTERVAL, sweep));
    }

    // The first key is shown only once, so it is issued last, when the start can no longer fail.
    const firstKey = settings.roles.includes('api') ? await issueFirstKey(platform, firstAccountId) : null;
    return { ...capabilities, platform, url, firstAccountId, firstKey, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function listen(server: Api, { host, port }: Settings): Promise<string> {
  await server.ready();
  await server.listen({ host, port }).catch(({ code }: NodeJS.ErrnoException) => {
    if (code === 'EADDRINUSE') throw new StartError(`Port ${port} is taken. Stop what uses it, or set PAPERHOOK_PORT.`);
    throw new StartError(`Cannot listen on ${host} port ${port} (${code}). Check PAPERHOOK_HOST and PAPERHOOK_PORT.`);
  });
  const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${(server.server.address() as AddressInfo).port}`;
}
