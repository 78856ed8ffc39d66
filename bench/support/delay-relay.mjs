import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { fileURLToPath } from 'node:url';
import pg from 'pg';
import { startScript } from './processes.mjs';
import { percentile } from './report.mjs';

const SAMPLES = 300;
/** The relay is deaf while it sleeps, so this is the most by which it sees a message late. */
const LONGEST_SLEEP_MS = 0.2;

/** Puts a PostgreSQL `roundTripMs` further away. Gives its new `url`, and `addedMs`: the median delay as measured. */
export async function startDelayRelay(defer, databaseUrl, roundTripMs = 1) {
  const url = new URL(databaseUrl);
  const { child, port } = await startScript(defer, new URL(import.meta.url), { port: Number(url.port) });
  url.port = port;
  // The relay's own work and late wake-ups are part of the distance, so the pause is corrected by what was measured.
  let [pauseMs, addedMs] = [0, 0];
  for (let round = 0; round < 3; round += 1) {
    pauseMs = Math.max(0, pauseMs + roundTripMs - addedMs);
    child.send(pauseMs);
    await once(child, 'message');
    addedMs = (await medianRoundTrip(url.href)) - (await medianRoundTrip(databaseUrl));
  }
  return { url: url.href, addedMs };
}

async function medianRoundTrip(url) {
  const client = new pg.Client(url);
  await client.connect();
  const times = [];
  while (times.length < SAMPLES) {
    const start = performance.now();
    await client.query('select');
    times.push(performance.now() - start);
  }
  await client.end();
  return percentile(times, 0.5);
}

/** The whole pause falls on the way to the server. Timers are too coarse for it, and spinning would take a core. */
function relay({ port }) {
  const neverNotified = new Int32Array(new SharedArrayBuffer(4));
  const held = [];
  let pauseMs = 0;
  const passOn = () => {
    const left = held[0].due - performance.now();
    if (left > 0) Atomics.wait(neverNotified, 0, 0, Math.min(left, LONGEST_SLEEP_MS));
    while (held[0]?.due <= performance.now()) held.shift().send();
    if (held.length > 0) setImmediate(passOn);
  };
  const hold = (send) => held.push({ due: performance.now() + pauseMs, send }) === 1 && setImmediate(passOn);

  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ host: '127.0.0.1', port, noDelay: true });
    near.on('data', (chunk) => hold(() => far.write(chunk)));
    near.on('error', () => {}).on('close', () => hold(() => far.end()));
    far.on('error', () => near.destroy()).pipe(near);
  });
  server.listen(0, '127.0.0.1', () => process.send({ port: server.address().port }));
  process.on('disconnect', () => process.exit());
  process.on('message', (milliseconds) => {
    pauseMs = milliseconds;
    process.send('set');
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) relay(JSON.parse(process.argv[2]));
