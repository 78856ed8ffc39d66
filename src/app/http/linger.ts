import type { IncomingMessage } from 'node:http';
import { PassThrough, type Readable } from 'node:stream';
import { SECOND } from '../../platform/clock.js';

/** A client that sends more than this after its refusal, or falls silent, loses the connection. */
const MOST_DISCARDED_BYTES = 2 ** 30;
const LONGEST_SILENCE = 30 * SECOND;

export const isStillSending = ({ complete, destroyed, headers }: IncomingMessage): boolean =>
  complete === false && !destroyed && ('transfer-encoding' in headers || Number(headers['content-length']) > 0);

/**
 * An answer that is sent at once, but ends only when the rest of the request has been read and dropped. Many clients read
 * nothing until they have sent everything, and closing on them would give them a broken pipe in place of the answer.
 */
export function lingeringAnswer(request: IncomingMessage, answer: Buffer): Readable {
  const stream = new PassThrough();
  stream.write(answer);
  const { socket } = request;
  const silence = setTimeout(() => socket.destroy(), LONGEST_SILENCE);
  stream.once('close', () => clearTimeout(silence));
  let discarded = 0;
  request.unpipe().removeAllListeners('readable');
  request.once('end', () => stream.end());
  request.on('data', ({ length }: Buffer) => {
    silence.refresh();
    discarded += length;
    if (discarded > MOST_DISCARDED_BYTES) socket.destroy();
  });
  request.resume();
  return stream;
}
