import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';

const RETRY_MS = 100;

/** Calls the API as the docs tell a client to: again, with the same Idempotency-Key, after a 503 or no answer. */
export function createClient({ server, signal, tally }, apiKey = server.env.PAPERHOOK_API_KEY) {
  const pause = async (milliseconds = RETRY_MS) => {
    if (server.died) throw server.died;
    await delay(milliseconds, null, { signal });
  };

  /** Gives nothing when no whole answer came. */
  async function callOnce(method, path, body, headers = {}) {
    const key = /^\/(metrics|admin)/.test(path) ? server.env.PAPERHOOK_ADMIN_KEY : apiKey;
    const isJson = body !== undefined && !(body instanceof FormData);
    // A signal of its own, since fetch leaves its listener on the one that it is given.
    const request = new AbortController();
    const abort = () => request.abort();
    signal.addEventListener('abort', abort);
    try {
      const response = await fetch(new URL(path, server.url), {
        method,
        headers: { authorization: `Bearer ${key}`, ...(isJson && { 'content-type': 'application/json' }), ...headers },
        body: isJson ? JSON.stringify(body) : body,
        signal: request.signal,
      });
      return { status: response.status, bytes: Buffer.from(await response.arrayBuffer()) };
    } catch {
      return undefined;
    } finally {
      signal.removeEventListener('abort', abort);
    }
  }

  async function call(method, path, body) {
    const headers = method === 'POST' ? { 'idempotency-key': randomUUID() } : {};
    for (;;) {
      const answer = await callOnce(method, path, body, headers);
      if (answer && answer.status < 500) return answer;
      if (answer?.status === 503) tally.count('Calls answered 503, and sent again');
      else if (answer) tally.problem('A call got a server error other than 503', `${method} ${path}: ${answer.bytes}`);
      await pause();
    }
  }

  const expectingSuccess = (method) => async (path, body) => {
    const { status, bytes } = await call(method, path, body);
    if (status >= 300) throw new Error(`${method} ${path} answered ${status}: ${bytes}`);
    return JSON.parse(bytes);
  };

  return {
    call,
    callOnce,
    pause,
    get: expectingSuccess('GET'),
    post: expectingSuccess('POST'),
    /** Until no task or delivery is left at two looks in a row, since a task that waits a second to retry is not due. */
    async untilIdle() {
      for (let idleLooks = 0; idleLooks < 2; ) {
        await pause(idleLooks ? 1200 : 300);
        const text = String((await call('GET', '/metrics')).bytes);
        const counts = [...text.matchAll(/^paperhook_(?:pending_deliveries|queue_depth\S*) (\d+)$/gm)];
        idleLooks = counts.length > 0 && counts.every(([, count]) => count === '0') ? idleLooks + 1 : 0;
      }
    },
  };
}
