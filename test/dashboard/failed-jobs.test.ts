import { expect, it } from 'vitest';
import { pdfOf, shareApp } from '../support/jobs.js';
import { qpdf } from '../support/pdf-judges.js';
import { copied, inspectAtBothWidths, see, withBrowser } from './browser.js';

const { signedIn } = withBrowser();
const newAccount = shareApp('sqlite');

it("says in plain words why a job failed, and keeps the API's error one click away", async () => {
  const { t, api } = await newAccount();
  const base64 = qpdf(pdfOf('One'), ['--encrypt', 'open', 'owner', '256', '--'], ['-']).toString('base64');
  const locked = { tool: 'rotate', inputs: [{ name: 'my_lease.pdf', base64 }] };
  const incomplete = { tool: 'render', options: { html: '<img src="logo.png">' } };
  const job = await api.post('/v1/jobs?wait=60', locked);
  const batch = await api.post('/v1/batches', { items: [locked, incomplete] });
  await t.settle();
  const plain = '"my_lease.pdf" needs a password. Run the tool again, and enter it.';

  const page = await signedIn(api);
  await page.goto('/jobs');
  await see(page, plain);

  await page.goto(`/batches/${batch.id}`);
  await see(page, plain);
  await see(page, /logo\.png was not loaded.* Correct or remove what is missing\.$/);
  expect(await inspectAtBothWidths(page, 'failed-items')).toEqual([]);

  await page.goto(`/jobs/${job.id}`);
  expect(await page.locator('.notice').textContent()).toBe(plain);
  await page.getByText('Details for developers').click();
  expect(JSON.parse(await copied(page, 'Copy error'))).toEqual(job.error);
  expect(await inspectAtBothWidths(page, 'failed-job-details')).toEqual([]);
});
