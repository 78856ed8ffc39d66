import { once } from 'node:events';
import { startScript } from './processes.mjs';

const LONGEST_RUN = 15 * 60_000;

export async function startReceiver(defer) {
  const { child, url, hangingUrl } = await startScript(defer, new URL('receiver-process.mjs', import.meta.url), {});
  return {
    url,
    hangingUrl,
    /** Runs `send`, and waits until `count` distinct events have arrived. */
    async measure(count, send) {
      child.send({ expect: count });
      await once(child, 'message');
      const arrived = once(child, 'message', { signal: AbortSignal.timeout(LONGEST_RUN) });
      const start = performance.now();
      const [[{ latencies }]] = await Promise.all([arrived, send()]);
      return { perSecond: count / ((performance.now() - start) / 1000), latencies };
    },
  };
}
