import { once } from 'node:events';
import { createServer } from 'node:http';
import { Webhook } from 'standardwebhooks';
import { expect, it, onTestFinished } from 'vitest';
import { codeBlocks } from '../support/guides.js';
import { startReceiver } from '../support/receiver.js';
import { startTestApp } from '../support/test-app.js';
import { atRest, fill, inspectAtBothWidths, press, see, seeStatus, withBrowser } from './browser.js';

const { newPage, signedIn } = withBrowser();
const LOGO = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><path d="M16 3 30 28H2z" fill="#123"/></svg>';

/** The account's own product, on another site than the server's: a page with the guide's frame. */
async function startProduct(link: () => string) {
  const [frame] = codeBlocks('customer-webhooks', 'html');
  const server = createServer((_request, response) =>
    response
      .writeHead(200, { 'content-type': 'text/html' })
      .end(`<!doctype html>${frame.replace('PORTAL_URL', link())}`),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://localhost:${server.address().port}`;
}

it('is set up in the dashboard and framed by another origin, where a tenant adds an endpoint, reads a failure and recovers it', {
  tags: 'slow',
  timeout: 300_000,
}, async () => {
  const t = await startTestApp('sqlite');
  const notAllowed = await startReceiver(undefined, { host: '127.0.0.2' });
  const receiver = await startReceiver(({ response }) => void response.writeHead(503).end('no database'));
  let link = '';
  const [product, stranger] = [await startProduct(() => link), await startProduct(() => link)];
  await t.put('/v1/event_types/order.paid', { description: 'An order was paid.', sample: { order: 4711 } });
  await t.post('/v1/webhooks', {
    url: `${receiver.url}/other`,
    name: 'Of another tenant',
    tenant: 'cus_2',
    events: ['none'],
  });

  const dashboard = await signedIn(t);
  await dashboard.goto('/start');
  await dashboard.getByRole('link', { name: 'Settings' }).click();
  await fill(dashboard, 'Name', 'Acme Shop');
  await fill(dashboard, 'Colour', '#ffd400');
  await dashboard
    .getByLabel('Logo')
    .setInputFiles({ name: 'logo.svg', mimeType: 'image/svg+xml', buffer: Buffer.from(LOGO) });
  await see(dashboard, 'Remove logo');
  await fill(dashboard, 'Origins that may frame it', `${product}/webhooks`);
  await press(dashboard, 'Save');
  await see(dashboard, 'Entry 1: This must be an origin with no path');
  await fill(dashboard, 'Origins that may frame it', `${product}/`);
  await t.patch('/v1/account', { email: 'changed.meanwhile@example.com' });
  await press(dashboard, 'Save');
  await see(dashboard, 'Settings saved.');
  expect(await t.get('/v1/account')).toMatchObject({
    email: 'changed.meanwhile@example.com',
    portal_origins: [product],
  });
  await dashboard.getByRole('link', { name: 'Tenants' }).click();
  await press(dashboard, 'Make a portal link');
  await fill(dashboard, 'Tenant', 'cus_1');
  await press(dashboard, 'Make link');
  link = await dashboard.getByRole('link', { name: 'Open the portal' }).getAttribute('href');
  await dashboard.close();

  const page = await newPage(
    t.app.url,
    { permissions: [] },
    { origins: [product, stranger], expected: /frame-ancestors/ },
  );
  const blocked = page.waitForEvent('console', (message) => message.text().includes('frame-ancestors'));
  await page.goto(stranger);
  await blocked;
  expect(await page.frames()[1].getByText('Acme Shop').count()).toBe(0);

  await page.goto(product);
  const portal = page.frames()[1];
  const checkWording = async () => {
    await atRest(portal);
    expect(await portal.evaluate(() => document.title + document.body.innerHTML)).not.toMatch(
      /paperhook|pdf|template|profile|job\./i,
    );
  };
  await see(portal, 'No endpoints yet');
  expect(await portal.title()).toBe('Endpoints · Acme Shop');
  expect(
    await portal.locator('header img').evaluate((image) => image.decode().then(() => image.width)),
  ).toBeGreaterThan(0);
  expect(await portal.locator('.primary').evaluate((button) => getComputedStyle(button).backgroundColor)).toBe(
    'rgb(255, 212, 0)',
  );

  await press(portal, 'Add endpoint');
  await fill(portal, 'Address', notAllowed.url);
  await portal.getByLabel('All events').uncheck();
  await portal.getByLabel('order.paid').check();
  await press(portal, 'Create endpoint');
  await see(portal, 'Use a public https address.');
  await checkWording();
  await fill(portal, 'Address', receiver.url);
  await press(portal, 'Create endpoint');
  const secret = await portal.locator('.secret code').textContent();
  await press(portal, 'Copy secret');
  await portal.getByText('Copied').waitFor({ state: 'attached' });
  await press(portal, 'Done');

  await t.post('/v1/events', { type: 'order.paid', tenant: 'cus_1', data: { order: 4711 } });
  await t.settle();
  await see(portal, '1 event is undelivered');
  await checkWording();
  const endpointPage = portal.url();
  await portal.getByRole('link', { name: 'order.paid' }).click();
  await Promise.all([page.waitForEvent('framenavigated'), portal.evaluate(() => location.reload())]);
  await seeStatus(portal, 'Retrying');
  await see(portal, 'no database');
  await checkWording();
  const deliveryPage = portal.url();

  receiver.answer = () => 200;
  await portal.locator('.back').click();
  await press(portal, 'Recover');
  await press(portal, 'Recover');
  await see(portal, 'Sending 1 delivery again.');
  const [, { text, headers }] = await receiver.received(2);
  expect(new Webhook(secret).verify(text, headers)).toMatchObject({ tenant: 'cus_1', data: { order: 4711 } });
  await portal.getByText('is undelivered').waitFor({ state: 'detached' });
  await portal.getByRole('link', { name: 'Event types' }).click();
  await see(portal, 'An order was paid.');
  await checkWording();
  expect(await page.context().cookies()).toEqual([]);

  const tab = await newPage(t.app.url);
  const at = (path: string) => link.replace('#', `${path}#`);
  const faults = [];
  const views = {
    endpoints: link,
    endpoint: endpointPage,
    delivery: deliveryPage,
    events: at('/events'),
    types: at('/event-types'),
  };
  for (const [name, url] of Object.entries(views)) {
    await tab.goto(url);
    await tab.locator('.content h1').waitFor();
    faults.push(...(await inspectAtBothWidths(tab, `portal-${name}`)));
  }
  await tab.goto(link.replace(/acct_\w+/, 'acct_other'));
  await see(tab, 'This link is not valid');
  await tab.goto(link.split('#')[0]);
  await see(tab, 'This link has expired');
  expect([...faults, ...(await inspectAtBothWidths(tab, 'portal-expired'))]).toEqual([]);

  await page.evaluate(() => addEventListener('message', ({ data }) => Object.assign(window, { heard: data })));
  await t.advance(3_600_000);
  await portal.getByRole('link', { name: 'Events', exact: true }).click();
  await see(portal, 'This link has expired');
  await page.waitForFunction(() => window.heard?.type === 'portal_link_expired');
  const fresh = await t.post('/v1/tenants/cus_1/portal_links');
  await page.locator('iframe').evaluate((frame, url) => frame.setAttribute('src', url), fresh.url);
  await see(portal, receiver.url);
});
