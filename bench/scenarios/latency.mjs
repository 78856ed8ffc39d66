import { renderJob } from '../support/invoice.mjs';
import { DATA, publishInBatches, timeSteadily } from '../support/load.mjs';
import { startPaperhook } from '../support/paperhook.mjs';
import { scoped } from '../support/processes.mjs';
import { startReceiver } from '../support/receiver.mjs';
import { judge, medians, percentile } from '../support/report.mjs';
import { slowDiskEnv } from '../support/slow-disk.mjs';

const PER_SECOND = 200;
/** Longer than the 15 s timeout, so that the hanging requests all fail and are replaced while we measure. */
const SECONDS = 25;

/** On a fixed timetable, so that a stall is charged to every event that it delays. */
const publishSteadily = (call, count) =>
  timeSteadily(
    PER_SECOND,
    (n) => n === count,
    () => call('/v1/events', `{"type":"timed","data":{"sent_at":"${process.hrtime.bigint()}","order":${DATA}}}`),
  );

/** `disturb` may return a check that its disturbance lasted to the end. */
const p99Beside = (disturb) => () =>
  scoped(async (defer) => {
    const receiver = await startReceiver(defer);
    const paperhook = await startPaperhook(defer);
    await paperhook.addEndpoint(`${receiver.url}/timed`, { events: ['timed'] });
    const measure = (seconds) =>
      receiver.measure(seconds * PER_SECOND, () => publishSteadily(paperhook.call, seconds * PER_SECOND));
    await measure(2);
    const check = await disturb(paperhook, receiver);
    const { latencies } = await measure(SECONDS);
    await check?.();
    return percentile(latencies, 0.99);
  });

async function hangingEndpoints({ call, addEndpoint }, { hangingUrl }) {
  for (let n = 0; n < 100; n += 1) await addEndpoint(`${hangingUrl}/${n}`, { events: ['stuck'] });
  await publishInBatches(call, 1000, () => 'stuck');
}

async function renderBatch({ call }) {
  const { id } = await call('/v1/batches', { items: Array.from({ length: 5000 }, (_, n) => renderJob(n)) });
  return async () => {
    if ((await call(`/v1/batches/${id}`, undefined, 'GET')).finished_at)
      throw new Error('The batch ended too early: make it larger');
  };
}

export async function latency() {
  const [idle, hanging] = await medians('ms at p99', {
    Idle: p99Beside(async () => {}),
    'Beside 100 hanging endpoints with 100,000 waiting': p99Beside(hangingEndpoints),
    'During a render batch': p99Beside(renderBatch),
  });
  judge('Idle, ms', idle, { under: 25 });
  judge('Beside hanging endpoints, ms', hanging, { under: 2 * idle + 10 });
}

/** The server's thread must stay free while a commit waits for the disk. */
export async function slowDisk() {
  const healthBeside = (syncMs) => () =>
    scoped(async (defer) => {
      const { url } = await startReceiver(defer);
      const { call, addEndpoint } = await startPaperhook(defer, 'sqlite', syncMs ? slowDiskEnv(defer, syncMs) : {});
      await addEndpoint(url);
      const [times] = await Promise.all([
        // A rate that shares no factor with the other, so that the calls meet every moment of a commit.
        timeSteadily(
          97,
          (n) => n === 970,
          () => call('/healthz', undefined, 'GET'),
        ),
        timeSteadily(
          50,
          (n) => n === 500,
          () => call('/v1/events', `{"type":"order.paid","data":${DATA}}`),
        ),
      ]);
      return percentile(times, 0.5);
    });
  const [fast, slow] = await medians('ms for GET /healthz', {
    "This machine's disk": healthBeside(0),
    'Each sync 10 ms longer': healthBeside(10),
  });
  judge('Slow disk / fast', slow / fast, { under: 1.5 });
}
