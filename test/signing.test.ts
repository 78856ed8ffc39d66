import { watch } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { loadAxe, sharedBrowser } from './dashboard/browser.js';
import { startBuiltServer } from './support/built-server.js';
import { newInstallation } from './support/installation.js';
import { linkIn, startMailServer } from './support/mail-server.js';
import { pdfText } from './support/pdf-judges.js';
import { startReceiver } from './support/receiver.js';
import {
  download,
  eventNames,
  landlord,
  pathOf,
  pdfsig,
  read,
  SEALED,
  send,
  tenant,
  typed,
} from './support/signing.js';
import { startSite } from './support/site.js';
import { databases, startTestApp } from './support/test-app.js';

const DESKTOP = { width: 1280, height: 900 };
const PHONE = { width: 360, height: 740 };

/** `faults` collects script errors, breaches of the security policy, and requests that leave or carry a Referer. */
async function open(url, viewport, options = {}) {
  const page = await (await sharedBrowser()).newPage({ viewport, ...options });
  onTestFinished(() => page.close());
  page.setDefaultTimeout(120_000);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()));
  page.on('request', (request) => {
    if (request.headers().referer || new URL(request.url()).origin !== new URL(url).origin) faults.push(request.url());
  });
  await page.goto(url);
  const heading = (name) => page.getByRole('heading', { name, exact: true }).waitFor();
  const expectSound = async () => {
    await loadAxe(page);
    const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'] }));
    expect([...faults, ...violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)]).toEqual([]);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(viewport.width);
  };
  return { page, heading, expectSound };
}

describe.each(databases)('on %s', (database) => {
  test('two signers go from their mail to a sealed document, by keyboard and on a phone', {
    tags: 'slow',
  }, async () => {
    const [mailbox, receiver] = [await startMailServer(), await startReceiver()];
    const app = await startTestApp(database, { env: mailbox.env });
    await app.post('/v1/webhooks', { url: receiver.url, events: ['signature.*'], ordered: true });
    const box = { page: 1, x: 40, width: 200, height: 30 };
    const fields = [
      { ...box, type: 'signature', y: 400 },
      { ...box, type: 'text', y: 300, name: 'Town' },
    ];
    const signers = [
      { ...tenant, name: '山田 <b>太郎</b>', fields },
      { ...landlord, order: 2 },
    ];
    const request = await send(app, { title: '<i>Lease</i>', message: '<img src=x> Please', signers });

    const first = await open(linkIn((await mailbox.received(1))[0]), DESKTOP);
    await first.heading('<i>Lease</i>');
    expect(await first.page.locator('main').innerText()).toMatch(/<img src=x> Please.*山田 <b>太郎<\/b>/s);
    await first.page.locator('#pages img').last().scrollIntoViewIfNeeded();
    await first.page.locator('#pages img').evaluateAll((images) => Promise.all(images.map((image) => image.decode())));
    await first.expectSound();
    const { keyboard } = first.page;
    const press = async (...keys) => {
      for (const key of keys) await keyboard.press(key);
    };
    await press('Tab', 'Tab', 'Tab', 'Tab', 'Tab');
    await keyboard.type('Köln');
    await press('Tab', 'Tab');
    await keyboard.type('Taro Yamada');
    await press('Enter');
    expect(await first.page.locator('#sign-error').innerText()).toMatch(/^Tick the box/);
    await press('Space', 'Tab', 'Enter');
    await first.heading('You have signed');

    const { page, heading, expectSound } = await open(linkIn((await mailbox.received(2))[1]), PHONE);
    await page.locator('#pages').getByText('Köln').waitFor();
    await page.getByRole('button', { name: 'Zoom' }).click();
    expect((await page.locator('#pages img').first().boundingBox()).width).toBeGreaterThan(2 * PHONE.width);
    await expectSound();
    await page.getByRole('button', { name: 'Text only' }).click();
    await page.getByText('Lease of the flat').waitFor();
    await page.getByLabel('Draw', { exact: true }).check();
    await page.locator('#pad').hover({ position: { x: 30, y: 80 } });
    await page.mouse.down();
    for (const [x, y] of [
      [80, 20],
      [120, 90],
      [220, 40],
    ])
      await page.locator('#pad').hover({ position: { x, y } });
    await page.mouse.up();
    await page.getByLabel('I agree').check();
    await expectSound();
    await page.getByRole('button', { name: 'Sign the document' }).click();
    await heading('Everyone has signed');
    await expectSound();

    const signed = await download({
      url: await page.getByRole('link', { name: 'the signed document' }).evaluate((a) => a.href),
    });
    expect(pdfsig(signed)).toMatch(SEALED);
    expect(pdfText(signed, { page: 1 })).toMatch(/Köln.*Taro Yamada/s);
    const changed = Buffer.from(signed);
    changed[changed.indexOf('stream') + 12] ^= 1;
    expect(pdfsig(changed)).toContain('Digest Mismatch');

    const copies = (await mailbox.received(4)).slice(2);
    expect(copies.flatMap(({ recipients }) => recipients).sort()).toEqual([landlord.email, tenant.email]);
    const [document, certificate] = copies[0].attachments;
    expect([document.filename, document.content.equals(signed)]).toEqual(['lease-signed.pdf', true]);
    expect(pdfText(certificate.content).match(/Mailed to that address|Typed signature|Drawn signature/g)).toHaveLength(
      4,
    );
    await app.settle();
    const types = receiver.requests.map(({ json }) => json.type.replace('signature.', ''));
    expect(types).toEqual(['request_sent', 'viewed', 'signed', 'viewed', 'signed', 'completed']);
    expect((await read(app, request)).signers[0]).toMatchObject({
      values: { Town: 'Köln' },
      mail: { kind: 'copy', status: 'sent' },
    });
  });

  test('a server that is killed while it seals completes the request after its restart', {
    tags: 'chaos',
  }, async () => {
    const env = await newInstallation(database);
    const receiver = await startReceiver();
    const server = await startBuiltServer(env);
    await server.post('/v1/webhooks', { url: receiver.url, events: ['signature.completed'] });
    const request = await send(server);
    const watcher = watch(env.PAPERHOOK_DATA_DIR, { recursive: true });
    // Each step of the sealing works in a folder of its own.
    const sealing = new Promise((resolve) =>
      watcher.on('change', (_, path) => /run-/.test(path) && resolve()).on('error', () => {}),
    );
    await server.post(`${pathOf(request.signers[0])}/sign`, typed);
    await sealing;
    await server.kill();
    watcher.close();
    expect(receiver.requests).toEqual([]);

    const restarted = await startBuiltServer(env);
    await receiver.received(1);
    expect(pdfsig(await download((await read(restarted, request)).signed_document))).toMatch(SEALED);
    expect(await eventNames(restarted, request)).toEqual(['request_sent', 'signed', 'completed']);
  });
});

test('a signer in German enters a mailed code, is told what does not fit, reloads, signs and is sent on', {
  tags: 'slow',
}, async () => {
  const [mailbox, site] = [await startMailServer(), await startSite({ '/thanks': '<h1>Danke</h1>' })];
  onTestFinished(site.close);
  const app = await startTestApp('sqlite', { env: mailbox.env });
  const box = { page: 1, x: 40, height: 14 };
  const fields = [
    { ...box, type: 'text', y: 200, width: 100, name: 'IBAN' },
    { ...box, type: 'checkbox', y: 230, width: 14, name: 'Hausordnung', required: true },
    { ...box, type: 'initials', y: 260, width: 40 },
    { ...box, type: 'date', y: 290, width: 80 },
    { ...box, type: 'signature', y: 320, width: 200, height: 40 },
  ];
  const signers = [
    { ...tenant, verify: 'email_code', fields },
    { ...landlord, order: 2 },
  ];
  const request = await send(app, { locale: 'de', redirect_url: `${site.url}/thanks`, signers });
  const { page, heading, expectSound } = await open(request.signers[0].sign_url, PHONE, {
    timezoneId: 'America/Chicago',
  });
  const shot = (name) =>
    process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/sign-${name}.png`, fullPage: true });
  await page.getByRole('button', { name: 'Code senden' }).click();
  const enter = async (code) => {
    await page.getByLabel('Der Code aus der E-Mail').fill(code);
    await page.keyboard.press('Enter');
  };
  await enter('12');
  await page.getByText('Das ist nicht der Code').waitFor();
  await expectSound();
  await shot('code');
  await enter(/\d{6}/.exec((await mailbox.received(2)).find(({ subject }) => /Code/.test(subject)).text)[0]);

  const iban = page.getByLabel('IBAN');
  await iban.focus();
  await page.keyboard.insertText('MT84 MALT 0110 0001 2345 MTLC AST0 01S');
  await page.getByText('Das passt nicht in das Feld auf Seite 1').waitFor();
  await page.locator('.field.checkbox').click();
  await page.getByLabel('Zeichnen', { exact: true }).check();
  await page
    .locator('#pad')
    .dragTo(page.locator('#pad'), { sourcePosition: { x: 20, y: 80 }, targetPosition: { x: 200, y: 30 } });
  await page.getByLabel('Ich bin damit einverstanden').check();
  await page.reload();
  expect(await iban.inputValue()).toMatch(/AST0 01S$/);
  await expectSound();
  await shot('form');
  await iban.fill('DE89 3704 0044 0532 0130 00');
  await page.getByRole('button', { name: 'Dokument unterschreiben' }).click();
  await heading('Danke');

  const [first, second] = (await read(app, request)).signers;
  expect(first.values).toEqual({ IBAN: 'DE89 3704 0044 0532 0130 00', Hausordnung: true });
  await page.goto(second.sign_url);
  await page.getByRole('img', { name: tenant.name }).evaluate((image) => image.decode());
  const day = new Date(app.clock.now()).toLocaleDateString('sv', { timeZone: 'America/Chicago' });
  expect(await page.locator('.field.date').innerText()).toBe(day);
  await shot('later');
});

test('a signer declines with a reason, and a closed, expired or wrong link says so', async () => {
  const app = await startTestApp('sqlite');
  const tester = await app.newCaller({ livemode: false });
  const [declined, voided, expired] = [await send(tester), await send(app), await send(app)];
  const { page, heading, expectSound } = await open(declined.signers[0].sign_url, PHONE);
  await page.getByText('Test mode').waitFor();
  await page.getByRole('button', { name: 'Decline to sign' }).click();
  await expectSound();
  await page.keyboard.type('Too dear');
  await page.getByRole('button', { name: 'Decline', exact: true }).click();
  await heading('This request was declined');
  expect(await read(tester, declined)).toMatchObject({ status: 'declined', reason: 'Too dear' });

  await page.goto(voided.signers[0].sign_url);
  await page.getByLabel('Type your full name').fill('Tenant');
  await page.getByLabel('I agree').check();
  await app.post(`/v1/signature_requests/${voided.id}/void`, { reason: 'Wrong rent' });
  await page.getByRole('button', { name: 'Sign the document' }).click();
  await heading('This request was withdrawn');
  await page.getByText('Wrong rent').waitFor();

  await app.advance(Date.parse(expired.expires_at) - app.clock.now());
  await page.goto(expired.signers[0].sign_url);
  await heading('This request has expired');
  expect((await page.goto(expired.signers[0].sign_url.slice(0, -1))).status()).toBe(404);
  await heading('This link is not valid');
  await expectSound();
});
