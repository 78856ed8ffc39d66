import type { Dispatcher } from 'undici';
import type { Clock } from '../clock.js';
import { describeFailure } from './describe-failure.js';
import { endedUsedSocket } from './guarded-connector.js';
import { SwitchToHttp2 } from './http2-sessions.js';
import { firstValue } from './request.js';

export interface Post {
  origin: string;
  path: string;
  /** Names and values in turn. */
  headers: string[];
  body: Buffer;
  /** Runs from the name look-up to the end of the answer. */
  timeout: number;
  keepBytes: number;
  clock: Clock;
  /** Cuts it off early. Its reason, a text, becomes the failure. */
  signal?: AbortSignal | undefined;
}

/** The other side's failure is a value. */
export type PostResult =
  { status: number; body: Buffer; retryAfter: string | undefined } | { status: null; failure: string };

/** Reading an answer to its end keeps the connection for the next request; past this a new one is cheaper. */
const DRAIN_BYTES = 64 * 1024;

/** Uses undici's handler interface, since streams and abort signals would double the cost of a delivery. */
export function post(pooled: Dispatcher, unpooled: Dispatcher, request: Post): Promise<PostResult> {
  const { origin, path, headers, body, timeout, keepBytes, clock, signal } = request;
  const options = { origin, path, method: 'POST', headers, body };
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let received = 0;
    let status: number | null = null;
    let retryAfter: string | undefined;
    let controller: Dispatcher.DispatchController | undefined;
    let ended = false;
    let mayResend = true;

    const end = (failure: string): void => {
      ended = true;
      cancelDeadline();
      resolve(
        status === null
          ? { status, failure }
          : { status, retryAfter, body: Buffer.concat(chunks, Math.min(received, keepBytes)) },
      );
    };
    const cutOff = (failure = `No answer came within the timeout of ${timeout / 1000} seconds.`): void => {
      end(failure);
      controller?.abort(new Error('Cut off'));
    };
    const cancelDeadline = clock.after(timeout, cutOff);
    signal?.addEventListener('abort', () => ended || cutOff(signal.reason));

    const handler: Dispatcher.DispatchHandler = {
      onRequestStart(started) {
        controller = started;
        if (ended) started.abort(new Error('Cut off'));
      },
      onResponseStarted() {
        // Whoever began to answer has the request, however badly the answer ends.
        mayResend = false;
      },
      onResponseStart(_controller, code, responseHeaders) {
        if (code < 200) return;
        mayResend = false;
        status = code;
        retryAfter = firstValue(responseHeaders['retry-after']);
      },
      onResponseData(_controller, chunk) {
        if (received < keepBytes) chunks.push(chunk);
        received += chunk.length;
        if (received > Math.max(DRAIN_BYTES, keepBytes)) cutOff();
      },
      onResponseEnd: () => end(''),
      onResponseError(_controller, error) {
        if (ended) return;
        if (error instanceof SwitchToHttp2) return void pooled.dispatch(options, handler);
        // A receiver may close an idle connection just as we reuse it. That is no failure of theirs.
        if (mayResend && endedUsedSocket(error) && error.name !== 'HTTPParserError') {
          mayResend = false;
          unpooled.dispatch(options, handler);
        } else end(describeFailure(error));
      },
    };
    pooled.dispatch(options, handler);
  });
}
