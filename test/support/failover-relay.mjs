import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A TCP relay on loopback that stands for the address of a PostgreSQL cluster, and fails as such an address does. */
export async function startFailoverRelay(databaseUrl) {
  const url = new URL(databaseUrl);
  let port = Number(url.port);
  let answering = true;
  const links = new Set();
  const sockets = new Set();
  const track = (socket) => {
    sockets.add(socket);
    return socket.on('error', () => {}).on('close', () => sockets.delete(socket));
  };

  const server = createServer({ noDelay: true, allowHalfOpen: true }, (near) => {
    track(near);
    if (!answering) return void near.resume();
    const far = track(connect({ host: '127.0.0.1', port, noDelay: true }));
    const link = { near, far };
    links.add(link);
    near.pipe(far).pipe(near);
    near.on('close', () => links.delete(link) && far.destroy());
    far.on('close', () => links.delete(link) && near.end());
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  url.port = server.address().port;

  /** Neither side hears anything more, not even that the other has closed. */
  const silence = (which = () => true) => {
    for (const link of [...links].filter(({ far }) => which(far.localPort))) {
      links.delete(link);
      link.near.unpipe().resume();
      link.far.unpipe().resume();
    }
  };
  return {
    url: url.href,
    server,
    /** Silences the open connections, or those that the server knows by a port for which `which` holds. */
    silence,
    /** Silences new connections too, until `leadTo`. */
    blackOut() {
      answering = false;
      silence();
    },
    /** Where new connections go. Open ones stay where they are. */
    leadTo(otherUrl) {
      answering = true;
      port = Number(new URL(otherUrl).port);
    },
    /** Closes the open connections. */
    cut() {
      for (const { near } of links) near.destroy();
    },
    async close() {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
