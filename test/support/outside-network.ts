import { execFileSync } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect, isIPv4 } from 'node:net';
import { join } from 'node:path';
import ipaddr from 'ipaddr.js';
import { onTestFinished } from 'vitest';
import { temporaryFolder } from './installation.js';

/** Listens on a free port of loopback until the test ends, and gives the port. */
export async function listen(server, cleanUp = onTestFinished) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUp(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

/** A CA of the test's own, and a certificate from it for `localhost` and what `names` adds. */
export function privateCa(names = 'DNS:localhost') {
  const cwd = temporaryFolder();
  const issue = (name, more) => {
    const key = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key`;
    const command = `req -x509 ${key} -out ${name}.pem -subj /CN=${name} -days 2 ${more}`;
    execFileSync('openssl', command.trim().split(' '), { cwd, stdio: 'pipe' });
  };
  issue('ca', '');
  issue('host', `-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=${names}`);
  const [key, cert] = ['host.key', 'host.pem'].map((name) => readFileSync(join(cwd, name)));
  return { caPath: join(cwd, 'ca.pem'), tls: { key, cert } };
}

/** A proxy that knows CONNECT and wants a password. Its tunnels end on loopback, whatever they ask for. */
export async function startProxy(tls = undefined) {
  const server = tls ? createSecureServer(tls) : createServer();
  server.on('connect', ({ url, headers }, client) => {
    if (headers['proxy-authorization'] !== `Basic ${btoa('user:p@ss')}`) return client.end('HTTP/1.1 407 No\r\n\r\n');
    proxy.tunnels.push(url);
    const upstream = connect(Number(url.split(':').at(-1)), '127.0.0.1', () => {
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client.pipe(upstream).pipe(client);
    });
    upstream.on('error', () => client.end('HTTP/1.1 502 No\r\n\r\n'));
    client.on('error', () => {}).on('close', () => upstream.destroy());
  });
  const base = tls ? 'https://user:p%40ss@localhost' : 'http://user:p%40ss@127.0.0.1';
  const proxy = { url: `${base}:${await listen(server)}`, tunnels: [] };
  return proxy;
}

/** A name server. `answer` gives a name's addresses, nothing where there is no such name, or a response code. */
export async function startDnsServer(answer) {
  const socket = createSocket('udp4');
  const asked = [];
  let closed = false;
  socket.on('message', async (query, { address, port }) => {
    const labels = [];
    let at = 12;
    for (; query[at] > 0; at += query[at] + 1) labels.push(query.toString('latin1', at + 1, at + 1 + query[at]));
    const [name, type] = [labels.join('.').toLowerCase(), query.readUInt16BE(at + 1) === 1 ? 'A' : 'AAAA'];
    if (!asked.includes(name)) asked.push(name);
    const found = (await answer(name, type)) ?? 3;
    const addresses = Array.isArray(found) ? found.filter((one) => isIPv4(one) === (type === 'A')) : [];
    const records = addresses.flatMap((one) => {
      const bytes = ipaddr.parse(one).toByteArray();
      return [0xc0, 12, ...query.subarray(at + 1, at + 5), 0, 0, 0, 60, 0, bytes.length, ...bytes];
    });
    const header = [query[0], query[1], 0x81, 0x80 | (Array.isArray(found) ? 0 : found), 0, 1, 0, addresses.length];
    const reply = Buffer.from([...header, 0, 0, 0, 0, ...query.subarray(12, at + 5), ...records]);
    if (!closed) socket.send(reply, port, address);
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    closed = true;
    socket.close();
  });
  return { address: `127.0.0.1:${socket.address().port}`, asked };
}
