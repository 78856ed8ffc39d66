import { publishInBatches } from '../support/load.mjs';
import { peakMegabytes, startPaperhook } from '../support/paperhook.mjs';
import { scoped } from '../support/processes.mjs';
import { startReceiver } from '../support/receiver.mjs';
import { judge, medians } from '../support/report.mjs';

/** A server with so many endpoints, each with a type of its own, that has delivered `stored` events. Gives a measurer. */
async function filledServer(defer, endpoints, stored) {
  const receiver = await startReceiver(defer);
  const { call, addEndpoint } = await startPaperhook(defer);
  for (let n = 0; n < endpoints; n += 1) await addEndpoint(`${receiver.url}/${n}`, { events: [`order.${n}`] });
  const deliver = (count) =>
    receiver.measure(count, () => publishInBatches(call, count, (n) => `order.${n % endpoints}`));
  await deliver(stored);
  return async () => (await deliver(30_000)).perSecond;
}

export const growth = () =>
  scoped(async (defer) => {
    const [small, large, spread] = await medians('events/s', {
      '100,000 stored, one endpoint': await filledServer(defer, 1, 100_000),
      '1,000,000 stored, one endpoint': await filledServer(defer, 1, 1_000_000),
      '100,000 stored, 1,000 endpoints': await filledServer(defer, 1000, 100_000),
    });
    judge('1,000,000 stored / 100,000', large / small, { atLeast: 0.8 });
    judge('1,000 endpoints / one', spread / small, { atLeast: 0.6 });
  });

export async function footprint() {
  const [start] = await medians('ms', {
    'Start to ready': () => scoped(async (defer) => (await startPaperhook(defer)).startMs),
  });
  const [idle, pending] = await medians('MB at its peak', {
    Idle: () => scoped(async (defer) => peakMegabytes((await startPaperhook(defer)).pid)),
    '1,000,000 pending for 10 hanging endpoints': () =>
      scoped(async (defer) => {
        const { hangingUrl } = await startReceiver(defer);
        const { call, addEndpoint, pid } = await startPaperhook(defer);
        for (let n = 0; n < 10; n += 1) await addEndpoint(`${hangingUrl}/${n}`, { events: [`order.${n}`] });
        await publishInBatches(call, 1_000_000, (n) => `order.${n % 10}`);
        return peakMegabytes(pid);
      }),
  });
  judge('Start to ready, ms', start, { under: 1500 });
  judge('Idle, MB', idle, { under: 150 });
  judge('1,000,000 pending, MB', pending, { under: 300 });
}
