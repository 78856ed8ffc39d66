import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { pdfOf, shareApp } from '../support/jobs.js';
import { startReceiver } from '../support/receiver.js';
import { choose, fill, press, problemOf, see, withBrowser } from './browser.js';

const { newPage, signedIn } = withBrowser();
const newAccount = shareApp('sqlite');

/** Opens `path` in a session of the caller's, where a broken connection is no fault. */
async function open(caller, path: string) {
  const page = await signedIn(caller, {}, { expected: /ERR_CONNECTION_RESET/ });
  await page.goto(path);
  return page;
}

/** Presses the button. The server does the write, and its answer never arrives. */
async function pressAndLoseAnswer(page: Page, button: string) {
  await page.route('**/v1/**', async (route) => {
    if (route.request().method() === 'GET') return route.continue();
    await route.fetch();
    await route.abort('connectionreset');
  });
  await press(page, button);
  await see(page, 'The server did not answer. Try again: nothing will be done twice.');
  await page.unrouteAll({ behavior: 'wait' });
}

/** The second click of a double click, at the place of a button, after a quick server has answered the first. */
async function secondClick(page: Page, name: string) {
  await page.getByRole('button', { name, exact: true }).last().hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

const shownSecret = (page: Page) => page.locator('.secret code').textContent();

it('makes one endpoint, rotation and key when an answer is lost, and still shows the secret', {
  tags: 'slow',
}, async () => {
  const { api } = await newAccount();
  const receiver = await startReceiver();
  const page = await open(api, '/webhooks');
  await press(page, 'Add endpoint');
  await fill(page, 'Address', receiver.url);
  await page.getByLabel('All events').waitFor();
  await pressAndLoseAnswer(page, 'Create endpoint');
  await press(page, 'Create endpoint');
  const secret = await shownSecret(page);
  const [endpoint, ...others] = (await api.get('/v1/webhooks')).data;
  const storedSecret = async () => (await api.get(`/v1/webhooks/${endpoint.id}/secret`)).secret;
  expect([await storedSecret(), others]).toEqual([secret, []]);

  await secondClick(page, 'Done');
  expect(await shownSecret(page)).toBe(secret);
  await press(page, 'Done');
  await page.waitForURL(/we_/);
  await choose(page, 'Regenerate secret');
  await pressAndLoseAnswer(page, 'Regenerate');
  const rotated = await storedSecret();
  await press(page, 'Regenerate');
  expect([await shownSecret(page), await storedSecret()]).toEqual([rotated, rotated]);
  await press(page, 'Done');

  await choose(page, 'Delete');
  await pressAndLoseAnswer(page, 'Delete');
  await press(page, 'Delete');
  await see(page, 'Endpoint deleted.');

  await page.getByRole('link', { name: 'API keys' }).click();
  await press(page, 'Create key');
  await fill(page, 'Name', 'First');
  await pressAndLoseAnswer(page, 'Create');
  await fill(page, 'Name', 'Changed');
  await pressAndLoseAnswer(page, 'Create');
  await press(page, 'Create');
  expect(await shownSecret(page)).toMatch(/^phk_live_/);
  expect((await api.get('/v1/keys')).data.map(({ name }) => name).sort()).toEqual(['Changed', 'First', null]);
});

it('redelivers once for a double click or a retry, and again for a later click', async () => {
  const { t, api } = await newAccount();
  const receiver = await startReceiver();
  const endpoint = await api.post('/v1/webhooks', { url: receiver.url });
  await api.post('/v1/events', { type: 'order.paid', data: {} });
  await t.settle();
  const [delivery] = (await api.get(`/v1/webhooks/${endpoint.id}/deliveries`)).data;
  const page = await open(api, `/deliveries/${delivery.id}`);
  const attemptsOnceAnswered = async () => {
    await page.getByRole('alert').waitFor({ state: 'detached' });
    await page.locator('button[aria-disabled=false]', { hasText: 'Redeliver' }).waitFor();
    await t.settle();
    return (await api.get(`/v1/deliveries/${delivery.id}`)).attempts.length;
  };
  const methods: string[] = [];
  page.on('request', (request) => methods.push(request.method()));

  await press(page, 'Redeliver');
  await see(page, 'Sending it again.');
  expect(await attemptsOnceAnswered()).toBe(2);
  await secondClick(page, 'Redeliver');
  await pressAndLoseAnswer(page, 'Redeliver');
  await t.settle();
  await press(page, 'Redeliver');
  expect(await attemptsOnceAnswered()).toBe(3);
  expect(methods.filter((method) => method === 'POST')).toHaveLength(3);
});

it('restores a version of a template once when the answer is lost', async () => {
  const { api } = await newAccount();
  const { id } = await api.post('/v1/templates', { name: 'Note', html: 'One' });
  await api.patch(`/v1/templates/${id}`, { html: 'Two' });
  const restore = () =>
    api.post(`/v1/templates/${id}/versions/1/restore`, { base_version: 2 }, { 'idempotency-key': 'once' });
  expect([await restore(), await restore()]).toMatchObject([{ version: 3 }, { version: 3, html: 'One' }]);
});

it('shows each problem in plain words beside its field, and unfolds the field', { tags: 'slow' }, async () => {
  const { api } = await newAccount();
  const receiver = await startReceiver();
  const page = await open(api, '/webhooks');
  await press(page, 'Add endpoint');
  await page.getByLabel('All events').waitFor();
  await press(page, 'Create endpoint');
  expect(await problemOf(page, 'Address')).toMatch(/fill/i);

  await fill(page, 'Address', receiver.url);
  await page.getByText('Advanced').click();
  await fill(page, 'Requests at once', '0');
  await fill(page, 'Timeout in seconds', '9999');
  await page.getByText('Advanced').click();
  await press(page, 'Create endpoint');
  expect(await problemOf(page, 'Requests at once')).toBe('This must be at least 1.');
  expect(await problemOf(page, 'Timeout in seconds')).toMatch(/^This must be at most \d+\.$/);
  await page.locator('[name=timeout_seconds]:focus').waitFor();

  await fill(page, 'Requests at once', '');
  await fill(page, 'Timeout in seconds', '');
  expect(await page.getByRole('alert').count()).toBe(0);
  await fill(page, 'Headers', 'Webhook-Id: 1');
  await press(page, 'Create endpoint');
  expect(await problemOf(page, 'Headers')).toBe('Webhook-Id: Paperhook sets this header itself. Use another name.');

  await page.goto('/settings');
  await fill(page, 'Mail address', 'a@b');
  await press(page, 'Save');
  expect(await problemOf(page, 'Mail address')).toBe('This must be a mail address, such as name@example.com.');

  await page.goto('/sign-in#spent');
  await see(page, 'This link has been used or has expired. Ask for a new one, or paste an API key.');
  await fill(page, 'API key', 'phk_live_wrong');
  await press(page, 'Sign in');
  expect(await problemOf(page, 'API key')).toBe('That API key is unknown or revoked.');
});

it('stops a tab once another has signed in to another account, and writes nothing there', {
  tags: 'slow',
}, async () => {
  const [{ api: first }, { api: second }] = [await newAccount(), await newAccount()];
  await second.patch('/v1/account', { name: 'Quay Stores' });
  const page = await open(first, '/keys');
  await see(page, 'All scopes');
  await press(page, 'Create key');

  // The cookie changes with no word to this tab, so only the server can refuse.
  await page.request.post('/v1/sessions', { data: { api_key: second.key } });
  await press(page, 'Create');
  await see(page, 'Another tab has signed in to Quay Stores.');
  expect([(await first.get('/v1/keys')).data.length, (await second.get('/v1/keys')).data.length]).toEqual([1, 1]);

  const otherTab = await page.context().newPage();
  await otherTab.goto((await first.post('/v1/sign_in_links')).url);
  await see(page, 'All scopes');
});

it("shows an upload's progress, and its refusal after the page was left", { tags: 'slow' }, async () => {
  const { api } = await newAccount();
  const page = await open(api, '/documents');
  const held = [];
  await page.route('**/v1/documents', (route) => void held.push(route));
  await page.locator('input[type=file]').setInputFiles([
    { name: 'notes.pdf', mimeType: 'application/pdf', buffer: Buffer.from('Only text') },
    { name: 'lease.pdf', mimeType: 'application/pdf', buffer: pdfOf('Lease') },
  ]);
  await page.getByRole('progressbar', { name: 'Upload of notes.pdf' }).waitFor();
  await page.getByRole('link', { name: 'API keys' }).click();
  await expect.poll(() => held.length, { timeout: 60_000 }).toBe(2);
  for (const route of held) await route.continue();
  await see(page, 'Uploaded 1 document.');
  expect(await page.getByRole('alert').textContent()).toMatch(/^notes\.pdf was not uploaded\. .*PDF/);
  await press(page, 'Dismiss notes.pdf');
  expect(await page.getByRole('list', { name: 'Uploads' }).count()).toBe(0);
});

it("shows the account's id in the settings, and makes a link that signs in another browser", {
  tags: 'slow',
}, async () => {
  const { api } = await newAccount();
  const page = await open(api, '/settings');
  await see(page, api.accountId);
  await press(page, 'Make a sign-in link');
  await press(page, 'Make link');
  const link = await shownSecret(page);
  const other = await newPage(new URL(link).origin);
  await other.goto(link);
  await other.waitForURL('/start');
  expect((await (await other.request.get('/v1/account')).json()).id).toBe(api.accountId);
});
