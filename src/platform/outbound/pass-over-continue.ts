import type { Socket } from 'node:net';

const CONTINUE = /^HTTP\/1\.[01] 100/;
const LAST_DIGIT = 11;

/**
 * Some servers send an unasked `100 Continue` before their answer. RFC 9110 has clients pass over it, but undici drops
 * the connection, so a delivery that was accepted would fail. It does pass over a 102, so it is shown that instead.
 */
export function passOverContinue(socket: Socket): void {
  const read = socket.read.bind(socket);
  let answeredThrough = 0;
  socket.read = (size): Buffer | null => {
    const chunk: Buffer | null = read(size);
    // Only the first bytes after a request are a status line. A body is never touched.
    if (chunk === null || socket.bytesWritten === answeredThrough) return chunk;
    answeredThrough = socket.bytesWritten;
    if (CONTINUE.test(chunk.toString('latin1', 0, LAST_DIGIT + 1))) chunk.write('2', LAST_DIGIT);
    return chunk;
  };
}
