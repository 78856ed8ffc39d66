import { expect, it } from 'vitest';
import { formOf, pdfOf } from '../support/jobs.js';
import { startTestApp } from '../support/test-app.js';
import { fill, inspectAtBothWidths, press, problemOf, see, withBrowser } from './browser.js';

const { signedIn } = withBrowser();

it('finds a document by its metadata, and changes how long outputs are kept', { tags: 'slow' }, async () => {
  const t = await startTestApp('sqlite');
  for (const order of ['a=1', 'b']) {
    await t.post('/v1/documents', formOf({ metadata: { order } }, { [`${order[0]}.pdf`]: pdfOf('A') }));
  }
  const page = await signedIn(t);
  await page.goto(`${t.app.url}/documents`);
  await see(page, 'b.pdf');
  await page.getByLabel('Metadata').fill('order = a=1');
  await press(page, 'Search');
  await page.getByText('b.pdf').waitFor({ state: 'detached' });
  await see(page, 'a.pdf');
  expect(await inspectAtBothWidths(page, 'find')).toEqual([]);

  await page.goto(`${t.app.url}/settings`);
  const jobs = 'Keep jobs and their outputs for';
  await see(page, 'From 1 hour to 365 days.');
  await fill(page, jobs, '');
  await press(page, 'Change retention');
  expect(await problemOf(page, jobs)).toMatch(/fill/i);
  await fill(page, jobs, '0.01');
  await press(page, 'Change retention');
  expect(await problemOf(page, jobs)).toBe('Choose a time from 1 hour to 365 days.');
  await fill(page, jobs, '60');
  await page.getByLabel('Unit for jobs').selectOption('minutes');
  await press(page, 'Change retention');
  await see(page, 'Retention changed.');
  await expect.poll(() => page.getByLabel(jobs).inputValue()).toBe('1');
  expect(await page.getByLabel('Unit for jobs').inputValue()).toBe('hour');
  expect(await inspectAtBothWidths(page, 'retention')).toEqual([]);
  expect(await t.get('/v1/account/retention')).toMatchObject({
    outputs_seconds: 3600,
    events_seconds: 30 * 86_400,
    signature_requests_seconds: null,
  });
});
