import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';

/** A web site on loopback for pages to load from. A route is HTML or a handler; any other path answers 404. */
export async function startSite(routes: Record<string, string | RequestListener> = {}, host = '127.0.0.1') {
  const server = createServer((request, response) => {
    const route = routes[request.url?.split('?')[0] ?? ''];
    if (typeof route === 'function') route(request, response);
    else response.writeHead(route ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' }).end(route ?? 'Not here');
  });
  await once(server.listen(0, host), 'listening');
  const site = {
    url: `http://${host}:${(server.address() as AddressInfo).port}`,
    routes,
    connections: 0,
    close() {
      server.close().closeAllConnections();
    },
  };
  server.on('connection', () => {
    site.connections += 1;
  });
  return site;
}
