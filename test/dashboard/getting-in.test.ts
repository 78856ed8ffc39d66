import { expect, it } from 'vitest';
import { API_KEY } from '../support/installation.js';
import { startTestApp } from '../support/test-app.js';
import { atRest, copied, fill, inspectAtBothWidths, press, see, withBrowser } from './browser.js';

const { newPage, signedIn } = withBrowser();

it('serves its page under a strict policy, lets hashed files be cached, and leaves other paths to the API', async () => {
  const anyone = (await startTestApp('sqlite')).withKey(null);
  const { headers, text } = await anyone.call('GET', '/webhooks/we_1');
  expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(headers.get('content-security-policy')).not.toContain('unsafe');
  expect(headers.get('cache-control')).toBe('no-store');
  const script = await anyone.call('GET', /src="([^"]+)"/.exec(text)[1]);
  expect(script.headers.get('cache-control')).toContain('immutable');
  for (const path of ['/v1/nothing', '/assets/nothing.js', '/nothing']) {
    expect(await anyone.call('GET', path)).toMatchObject({ status: 404, body: { code: 'not_found' } });
  }
});

it('spends a link by script, once, and takes a pasted key to the address that was asked for', async () => {
  const t = await startTestApp('sqlite');
  const { url } = await t.post('/v1/sign_in_links');
  await fetch(url);
  const page = await newPage(t.app.url);
  await page.goto(url);
  await press(page, 'Sign out');
  await page.getByLabel('API key').waitFor();
  await page.goto(url);
  await see(page, 'has been used or has expired');
  expect(page.url()).not.toContain('#');

  await page.goto('/keys');
  await fill(page, 'API key', `${API_KEY} `);
  await press(page, 'Sign in');
  await page.getByRole('heading', { name: 'API keys' }).waitFor();
  expect(await page.evaluate(() => [document.cookie, localStorage.length, sessionStorage.length])).toEqual(['', 0, 0]);
});

it('makes a test key that shows only test mode, and signs its holder out when it is revoked', {
  tags: 'slow',
}, async () => {
  const t = await startTestApp('sqlite');
  await t.post('/v1/events', { type: 'live.only', data: {} });
  const owner = await signedIn(t);
  await owner.goto('/keys');
  await press(owner, 'Create key');
  await fill(owner, 'Name', 'Staging');
  await owner.getByLabel('Mode', { exact: true }).selectOption('test');
  await press(owner, 'Create');
  const key = await copied(owner, 'Copy key');
  await press(owner, 'Done');
  await t.withKey(key).post('/v1/events', { type: 'test.only', data: {} });

  const guest = await newPage(t.app.url);
  await guest.goto('/events');
  await fill(guest, 'API key', key);
  await press(guest, 'Sign in');
  await see(guest, 'test.only');
  expect(guest.url()).toMatch(/\/test\/events$/);

  await press(owner, 'Revoke Staging');
  await press(owner, 'Revoke');
  await owner.getByText('Staging').waitFor({ state: 'detached' });
  await guest.getByRole('link', { name: 'Webhooks' }).click();
  await see(guest, 'Sign in to Paperhook');

  await owner.getByRole('link', { name: 'Events' }).click();
  await see(owner, 'live.only');
  await owner.getByRole('switch', { name: 'Test mode' }).click();
  await see(owner, 'test.only');
  expect(await owner.getByText('live.only').count()).toBe(0);
});

it('names the cause when a view cannot be read, and reads it again when asked', async () => {
  const t = await startTestApp('sqlite');
  const page = await signedIn(t);
  await page.goto('/start');
  await page.route('**/v1/documents*', (route) => route.fulfill({ body: 'A proxy answered' }), { times: 1 });
  await page.getByRole('link', { name: 'Documents' }).click();
  expect(await page.getByRole('alert').textContent()).toContain('The server could not be reached');
  await press(page, 'Try again');
  await see(page, 'No documents yet');
});

it('signs, previews and copies over plain HTTP, under a name other than the public one', { tags: 'slow' }, async () => {
  const t = await startTestApp('sqlite');
  const page = await newPage(t.app.url.replace('127.0.0.1', 'paperhook.test'));
  await page.goto('/start');
  expect(await page.evaluate(() => isSecureContext)).toBe(false);
  await fill(page, 'API key', API_KEY);
  await press(page, 'Sign in');
  await press(page, 'Render the invoice');
  await press(page, 'Copy demo secret');
  await atRest(page);

  await press(page, 'Add endpoint');
  await page.keyboard.press('ControlOrMeta+v');
  expect(await page.getByLabel('Name', { exact: true }).inputValue()).toBe(
    await page.locator('pre').first().textContent(),
  );
});

it('makes a key with scopes and an expiry, and shows that in the list and the audit log', {
  tags: 'slow',
}, async () => {
  const t = await startTestApp('sqlite');
  const page = await signedIn(t);
  await page.goto('/keys');
  await press(page, 'Create key');
  await page.getByLabel('Expires').selectOption('In 30 days');
  await page.getByLabel('Limit what it may do').check();
  await page.getByLabel('Publish events').check();
  expect(await inspectAtBothWidths(page, 'create-key')).toEqual([]);
  await press(page, 'Create');
  const key = t.withKey(await copied(page, 'Copy key'));
  await press(page, 'Done');
  await see(page, 'events:write');
  await see(page, 'Expires');
  expect(await inspectAtBothWidths(page, 'limited-key')).toEqual([]);
  await key.post('/v1/events', { type: 'order.paid', data: {} });
  expect((await key.call('GET', '/v1/events')).status).toBe(403);
  await page.getByRole('link', { name: 'audit log' }).click();
  await see(page, 'Dashboard from 127.0.0.1');
  await see(page, / · expires [A-Z][a-z]{2} \d/);
  expect(await inspectAtBothWidths(page, 'key-in-audit-log')).toEqual([]);
});
