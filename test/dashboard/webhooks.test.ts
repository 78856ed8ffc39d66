import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Webhook } from 'standardwebhooks';
import { expect, it } from 'vitest';
import { startReceiver } from '../support/receiver.js';
import { startTestApp } from '../support/test-app.js';
import { choose, copied, fill, press, problemOf, see, seeStatus, withBrowser } from './browser.js';

const { signedIn } = withBrowser();

it('creates an endpoint, explains a failed test, and redelivers it once the receiver is mended', async () => {
  const t = await startTestApp('sqlite');
  const receiver = await startReceiver(({ response }) => void response.writeHead(500).end('no database'));
  const page = await signedIn(t);
  await page.goto('/start');
  await page.getByRole('link', { name: 'Webhooks' }).click();
  await see(page, 'No endpoints yet');

  await press(page, 'Add endpoint');
  await fill(page, 'Name', 'Billing');
  await fill(page, 'Address', 'ftp://127.0.0.1/hooks');
  await page.getByLabel('All events').uncheck();
  await page.getByLabel('job.completed').check();
  await fill(page, 'Other names or patterns', 'invoice.*; order.paid');
  await press(page, 'Create endpoint');
  expect(await problemOf(page, 'Address')).toContain('Use https.');
  await fill(page, 'Address', receiver.url);
  await press(page, 'Create endpoint');
  const secret = await copied(page, 'Copy secret');
  await press(page, 'Done');
  expect((await t.get('/v1/webhooks')).data).toMatchObject([
    { name: 'Billing', events: ['job.completed', 'invoice.*', 'order.paid'] },
  ]);

  await press(page, 'Send test event');
  await press(page, 'Send test');
  await seeStatus(page, 'Failed');
  await see(page, 'no database');
  expect(await page.locator('.notice').textContent()).toContain('500');

  receiver.answer = () => 200;
  await press(page, 'Redeliver');
  await seeStatus(page, 'Success');
  const { text, headers } = receiver.requests[1];
  expect(new Webhook(secret).verify(text, headers)).toMatchObject({ type: 'ping' });
});

it('regenerates a secret, edits, disables and deletes by keyboard, asking first and handing the focus back', {
  tags: 'slow',
}, async () => {
  const t = await startTestApp('sqlite');
  const receiver = await startReceiver();
  const { id, secret: old } = await t.post('/v1/webhooks', { url: receiver.url, headers: { 'X-Key': 'kept' } });
  const page = await signedIn(t);
  await page.goto('/');
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);

  await page.getByRole('button', { name: /Actions/ }).press('Enter');
  await page.locator('[role=menuitem]:focus').waitFor();
  for (const key of ['ArrowUp', 'Enter']) await page.keyboard.press(key);
  await see(page, 'Delete this endpoint?');
  expect(await focused()).toBe('Cancel');
  await page.keyboard.press('Escape');
  expect(await focused()).toMatch(/^Actions for/);

  await choose(page, 'Show secret');
  expect(await copied(page, 'Copy secret')).toBe(old);
  await press(page, 'Close');
  await choose(page, 'Regenerate secret');
  await page.getByLabel('The old secret stops signing').selectOption('Now');
  await press(page, 'Regenerate');
  const secret = await copied(page, 'Copy secret');
  await press(page, 'Done');
  await choose(page, 'Edit');
  await fill(page, 'Name', 'Renamed');
  await press(page, 'Save');
  await see(page, 'Renamed');

  await choose(page, 'Disable');
  await press(page, 'Disable');
  await see(page, 'Disabled on request');
  await t.post('/v1/events', { type: 'invoice.paid', data: {} });
  await choose(page, 'Enable');
  const [{ text, headers }] = await receiver.received(1);
  expect(headers['x-key']).toBe('kept');
  expect(new Webhook(secret).verify(text, headers)).toMatchObject({ type: 'invoice.paid' });
  expect(() => new Webhook(old).verify(text, headers)).toThrow();

  await choose(page, 'Delete');
  await press(page, 'Delete');
  await see(page, 'No endpoints yet');
  expect((await t.call('GET', `/v1/webhooks/${id}`)).status).toBe(404);
});

it('filters, pages and recovers the history, and shows new deliveries by itself', { tags: 'slow' }, async () => {
  const t = await startTestApp('sqlite');
  const receiver = await startReceiver(({ json }) => (json.type === 'order.lost' ? 500 : 200));
  const { id } = await t.post('/v1/webhooks', { url: receiver.url, retry_schedule: [] });
  const page = await signedIn(t);
  const rows = (length: number) =>
    expect.poll(() => page.locator('tbody tr').count(), { timeout: 60_000 }).toBe(length);
  await page.goto(`/webhooks/${id}`);
  await see(page, 'Nothing has been sent yet');
  await t.post('/v1/events/batch', {
    events: Array.from({ length: 30 }, (_, n) => ({ type: n < 2 ? 'order.lost' : 'order.paid', data: n })),
  });
  await t.settle();

  await rows(25);
  await expect
    .poll(() => page.locator('.figures dd').allTextContents(), { timeout: 60_000 })
    .toEqual(['28', '2', '0 ms']);
  await press(page, 'Next');
  await rows(5);
  await press(page, 'Previous');
  await rows(25);
  await page.getByLabel('Status').selectOption('failed');
  await page.reload();
  await rows(2);
  await fill(page, 'Event type', 'order.paid');
  await page.keyboard.press('Enter');
  await see(page, 'Nothing matches');

  await choose(page, 'Recover');
  await page.getByRole('dialog').getByRole('button', { name: 'Recover' }).click();
  await see(page, 'Sending 2 deliveries again.');
});

it('keeps what users and receivers wrote as text, on the page and in the curl command', async () => {
  const t = await startTestApp('sqlite');
  const markup = `<img src=x onerror=alert(1)><script>alert(2)</script>`;
  const receiver = await startReceiver(({ response }) => void response.writeHead(400).end(markup));
  await t.post('/v1/webhooks', { name: markup, url: `${receiver.url}/it's/[1-2]?a=$(echo)&b={c,d}` });
  const data = `{"b":9007199254740993,"10":1.10,"text":"${markup} it's $(echo no) \`echo no\` %s \\n 😀","none":[{}]}`;
  const { id } = await t.post('/v1/events', `{"type":"order.paid","data":${data}}`);
  await t.settle();
  const page = await signedIn(t);
  await page.goto('/');

  await page.getByRole('link', { name: markup }).click();
  await page.getByRole('link', { name: 'order.paid' }).click();
  await page.getByRole('link', { name: markup }).waitFor();
  const [, body, answer] = await page.locator('pre').allTextContents();
  expect(body).toContain('"b": 9007199254740993,\n    "10": 1.10,');
  expect(answer).toBe(markup);
  expect(await page.getByText('Sent to').textContent()).toBe(`Sent to ${receiver.url}${receiver.requests[0].path}`);
  expect(await page.locator('main :is(img, script)').count()).toBe(0);

  await promisify(execFile)('sh', ['-c', await copied(page, 'Copy as curl')], { env: { PATH: process.env.PATH } });
  const [sent, repeated] = receiver.requests;
  expect(repeated).toMatchObject({ path: sent.path, text: sent.text });
  expect(repeated.headers['webhook-signature']).toBe(sent.headers['webhook-signature']);

  await page.getByRole('link', { name: id }).click();
  await see(page, 'Where it went');
  expect(await page.locator('pre').textContent()).toContain('9007199254740993');
});
