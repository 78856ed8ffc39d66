import type { Socket } from 'node:net';

const CONTINUE = /^HTTP\/1\.[01] 100/;
const LAST_DIGIT = 11;
/** In hexadecimal, the header of a SETTINGS or GOAWAY frame. */
const HTTP2_FRAME = /^0000..0[47]0000000000/;

/**
 * Sees the start of each answer before undici does. `onHttp2` is called instead where a server answers in frames, and
 * so has not understood the request.
 *
 * Some servers send an unasked `100 Continue` before their answer. RFC 9110 has clients pass over it, but undici drops
 * the connection, so a delivery that was accepted would fail. It does pass over a 102, so it is shown that instead.
 */
export function watchStatusLines(socket: Socket, onHttp2?: () => void): void {
  const read = socket.read.bind(socket);
  let answeredThrough: number | undefined;
  socket.read = (size): Buffer | null => {
    const chunk: Buffer | null = read(size);
    // Only the first bytes after a request are a status line. A body is never touched.
    if (chunk === null || socket.bytesWritten === answeredThrough) return chunk;
    if (onHttp2 && answeredThrough === undefined && HTTP2_FRAME.test(chunk.toString('hex', 0, 9))) {
      onHttp2();
      return null;
    }
    answeredThrough = socket.bytesWritten;
    if (CONTINUE.test(chunk.toString('latin1', 0, LAST_DIGIT + 1))) chunk.write('2', LAST_DIGIT);
    return chunk;
  };
}
