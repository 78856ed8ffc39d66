import { chromium } from 'playwright-core';
import { findBrowser } from '../../dist/pdf/index.js';
import { invoice, renderJob } from '../support/invoice.mjs';
import { inParallel } from '../support/load.mjs';
import { startPaperhook } from '../support/paperhook.mjs';
import { scoped } from '../support/processes.mjs';
import { startReceiver } from '../support/receiver.mjs';
import { judge, medians } from '../support/report.mjs';

const newTabRate = (tabs) => () =>
  scoped(async (defer) => {
    const browser = await chromium.launch({
      executablePath: findBrowser(),
      args: ['--host-resolver-rules=MAP * ~NOTFOUND'],
    });
    defer(() => browser.close());
    const context = await browser.newContext({ javaScriptEnabled: false });
    const print = async (number) => {
      const page = await context.newPage();
      await page.setContent(invoice(number));
      await page.pdf({ format: 'A4', printBackground: true });
      await page.close();
    };
    await inParallel(tabs, 20, print);
    const start = performance.now();
    await inParallel(tabs, 120, print);
    return 120 / ((performance.now() - start) / 1000);
  });

/** From the first POST to the arrival of the last `job.completed`. */
const jobRate = () =>
  scoped(async (defer) => {
    const receiver = await startReceiver(defer);
    const { call, addEndpoint } = await startPaperhook(defer);
    await addEndpoint(receiver.url, { events: ['job.completed'] });
    const run = (count) =>
      receiver.measure(count, () => inParallel(8, count, (number) => call('/v1/jobs?wait=60', renderJob(number))));
    await run(200);
    return (await run(1000)).perSecond;
  });

export async function renders() {
  const [two, four, ours] = await medians('PDFs/s', {
    '(d) a new tab for each, two at a time': newTabRate(2),
    '(d) a new tab for each, four at a time': newTabRate(4),
    'Paperhook, whole jobs': jobRate,
  });
  judge('Whole jobs / the better (d)', ours / Math.max(two, four), { atLeast: 4 });
}
