import { request as http } from 'node:http';
import { request as https } from 'node:https';

export interface Outcome {
  /** Null when no answer came. */
  status: number | null;
  /** The start of the answer, or why there was none. */
  text: string;
  duration_ms: number;
}

/** Long enough to stop at a breakpoint in the receiver. */
const TIMEOUT = 300_000;

/** Not `fetch`, which adds headers of its own and refuses some ports. A failure is a value. */
export function postEvent(url: URL, headers: Record<string, string>, body: Buffer): Promise<Outcome> {
  const started = performance.now();
  return new Promise((resolve) => {
    const finish = (status: number | null, text: string): void =>
      resolve({ status, text, duration_ms: Math.round(performance.now() - started) });
    const options = {
      method: 'POST',
      agent: false,
      signal: AbortSignal.timeout(TIMEOUT),
      headers: { 'content-type': 'application/json', ...headers },
    };
    (url.protocol === 'https:' ? https : http)(url, options, (response) => {
      let text = '';
      response.setEncoding('utf8').on('data', (chunk: string) => {
        text += chunk;
        if (text.length > 200) response.destroy();
      });
      response.on('close', () => finish(response.statusCode ?? null, text.slice(0, 200)));
    })
      .on('error', ({ code, message }: NodeJS.ErrnoException) => finish(null, message || String(code)))
      .end(body);
  });
}
