import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { buildForm, inBothViewers, inkIn } from '../support/forms.js';
import { buildLease, LINES } from '../support/lease-form.js';
import { linkIn, startMailServer } from '../support/mail-server.js';
import { pdfText, qpdf, qpdfJson } from '../support/pdf-judges.js';
import { landlord, pathOf, pdfsig, SEALED, send, tenant, typed, upload } from '../support/signing.js';
import { startSite } from '../support/site.js';
import { startTestApp } from '../support/test-app.js';
import { atRest, copied, fill, press, see, seeStatus, violations, withBrowser } from './browser.js';

const { newPage, signedIn } = withBrowser();
const DESKTOP = { viewport: { width: 1280, height: 860 } };
const PHONE = { viewport: { width: 375, height: 760 }, hasTouch: true, isMobile: true };
const A_DAY = 86_400_000;

/** Set SCREENSHOTS to a folder to get a picture of it in both colour schemes. */
async function expectSound(page, name: string) {
  await atRest(page);
  expect(await violations(page)).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(page.viewportSize().width);
  for (const colorScheme of process.env.SCREENSHOTS ? ['dark', 'light'] : []) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}.png`, fullPage: true });
  }
}

/** The place on the screen of a point of a page, which is `width` points wide as displayed. */
async function onScreen(page, number: number, [x, y]: number[], width = 400) {
  const box = await page.locator(`[data-page="${number}"]`).boundingBox();
  return { x: box.x + (x * box.width) / width, y: box.y + (y * box.width) / width };
}

async function middleOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

async function dragByMouse({ mouse }, from, to) {
  await mouse.move(from.x, from.y);
  await mouse.down();
  await mouse.move(to.x, to.y, { steps: 3 });
  await mouse.up();
}

async function dragByFinger(page, from, to) {
  const session = await page.context().newCDPSession(page);
  await session.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [from] });
  for (const share of [0.5, 1]) {
    const point = { x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) };
    await session.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: [point] });
  }
  await session.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
}

const button = (page, name: string | RegExp) => page.getByRole('button', { name });
const tool = (page, type: string) => middleOf(button(page, `Add ${type} field`));

async function keys(page, ...names: string[]) {
  for (const name of names) await page.keyboard.press(name);
}

/** The text that a screen reader gives with the focused control. */
const description = (page) =>
  page.evaluate(() => document.getElementById(document.activeElement.getAttribute('aria-describedby'))?.textContent);

async function downloaded(page, name: string) {
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('link', { name }).click()]);
  return readFileSync(await download.path());
}

it('takes a lease with a form from its upload to a sealed file, past a mistyped address', {
  tags: 'slow',
  timeout: 600_000,
}, async () => {
  const mailbox = await startMailServer();
  const t = await startTestApp('sqlite', { env: mailbox.env });
  const page = await signedIn(t, DESKTOP);
  await page.goto('/start');
  await page.getByRole('link', { name: 'Signature requests' }).click();
  await page.getByRole('link', { name: 'New request' }).click();
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'lease.pdf', mimeType: 'application/pdf', buffer: buildLease() });
  await see(page, '2 pages');
  await press(page, 'Add signer');
  await page.getByLabel('Ask them one after another').check();
  await page.getByLabel('Ask for a mailed code').last().check();
  await page.getByLabel('Remind those').check();
  const entries = {
    'Name 1': tenant.name,
    'Email 1': 'tennant@example.com',
    'Name 2': landlord.name,
    'Email 2': landlord.email,
    Title: 'Lease of Flat 4',
    Message: 'Please sign by Friday.',
  };
  for (const [label, value] of Object.entries(entries)) await fill(page, label, value);

  // An invitation must name its sender.
  await press(page, 'Next: place fields');
  await expect.poll(() => description(page)).toBe('Enter a name.');
  await page.keyboard.type('Example Lettings');
  await fill(page, 'Your email', 'office@example.com');
  await expectSound(page, 'desktop-details');
  await press(page, 'Next: place fields');
  await see(page, 'Tenant and Landlord have no signature field');

  await button(page, `Give the form's field "Full name" on page 1 to Tenant`).click();
  await button(page, /field "Pet"/).click();
  await page.locator('.papers').evaluate((papers) => papers.scrollTo(0, 400));
  await dragByMouse(page, await tool(page, 'signature'), await onScreen(page, 1, [200, 350]));
  await dragByMouse(page, await tool(page, 'date'), await onScreen(page, 1, [188, 402]));
  await page.getByLabel('Fields for').selectOption('Landlord');
  await dragByMouse(page, await tool(page, 'signature'), await onScreen(page, 1, [232, 400]));
  await see(page, 'Signature (Landlord) overlaps Date (Tenant) on page 1');
  expect(await page.locator('.papers').evaluate(({ scrollTop }) => scrollTop)).toBe(400);
  await expectSound(page, 'desktop-fields');
  await press(page, 'Show it');
  await dragByMouse(page, await onScreen(page, 1, [280, 400]), await onScreen(page, 1, [280, 480]));
  // Held at the lower edge, a field scrolls the pages and can be dropped on the next.
  const [start, view] = [await tool(page, 'initials'), await page.locator('.papers').boundingBox()];
  await page.mouse.move(start.x, start.y);
  await page.mouse.down();
  await page.mouse.move(start.x, view.y + view.height - 8, { steps: 3 });
  await page.waitForFunction(() => {
    const { scrollTop, clientHeight, scrollHeight } = document.querySelector('.papers');
    return scrollTop + clientHeight > scrollHeight - 1;
  });
  const corner = await onScreen(page, 2, [524, 112], 600);
  await page.mouse.move(corner.x, corner.y);
  await page.mouse.up();

  await page.reload();
  await press(page, 'Next: preview');
  await see(page, 'Example Lettings asks you to sign');
  expect(await page.locator('.field-notes').innerText()).toBe(
    `Nobody was given the form's field "Telephone". Once the request is sent, it can no longer be filled in.`,
  );
  expect(await page.locator('.paper .own').allTextContents()).toEqual([
    'Full name',
    '',
    'Sign here',
    expect.any(String),
  ]);
  await page.getByLabel('Preview as').selectOption('Landlord');
  expect(await page.locator('.paper .own').allTextContents()).toEqual(['Sign here', 'Initials']);
  expect(await page.locator('.paper .filled').count()).toBe(4);
  await expectSound(page, 'desktop-preview');
  await button(page, 'Send request').dblclick();
  await see(page, 'Invitation to tennant@example.com: sent');
  await see(page, 'Every 3 days, up to 3 times');
  expect((await t.get('/v1/signature_requests')).data).toHaveLength(1);

  await press(page, 'Correct Tenant');
  await fill(page, 'Email', 'tenant@example,com');
  await press(page, 'Save correction');
  await see(page, 'Enter one mail address');
  await fill(page, 'Email', tenant.email);
  await press(page, 'Save correction');
  await see(page, 'Corrected Tenant (tennant@example.com) to Tenant (tenant@example.com)');
  const [stray, invitation] = await mailbox.received(2);
  expect(invitation.text).toContain('Example Lettings asks you to sign “Lease of Flat 4”');
  expect((await fetch(t.app.url + pathOf(linkIn(stray)))).status).toBe(404);
  await t.advance(3 * A_DAY);
  await see(page, 'Reminder to tenant@example.com: sent');

  const phone = await newPage(t.app.url, PHONE);
  await phone.goto(linkIn(invitation));
  await phone.getByLabel(/^Full name/).fill('Alexandra Tenant');
  await phone.getByLabel(/^Pet/).check();
  await phone.getByLabel('Draw', { exact: true }).check();
  await phone.locator('#pad').scrollIntoViewIfNeeded();
  const pad = await middleOf(phone.locator('#pad'));
  await dragByFinger(phone, { x: pad.x - 100, y: pad.y + 30 }, { x: pad.x + 100, y: pad.y - 30 });
  await phone.getByLabel('I agree').check();
  await press(phone, 'Sign the document');
  await see(phone, 'You have signed');

  await mailbox.received(4);
  await press(page, 'Mail link again to Tenant');
  await press(page, 'Send mail');
  expect(linkIn((await mailbox.received(5))[4])).toBe(linkIn(invitation));

  const desktop = await newPage(t.app.url, DESKTOP);
  await desktop.goto(linkIn(mailbox.mails[3]));
  await press(desktop, 'Mail me a code');
  await fill(desktop, 'The code from the mail', /^\d{6}$/m.exec((await mailbox.received(6))[5].text)[0]);
  await press(desktop, 'Open the document');
  await fill(desktop, 'Type your full name', 'B. Landlord');
  await desktop.getByLabel('I agree').check();
  await press(desktop, 'Sign the document');
  await seeStatus(page, 'Completed');
  await see(page, 'Signed copy to landlord@example.com: sent');
  await expectSound(page, 'desktop-request');

  const sealed = await downloaded(page, 'Signed PDF');
  expect(pdfsig(sealed)).toMatch(SEALED);
  for (const pixels of await inBothViewers(sealed)) {
    const { phone: unused, ...marked } = LINES;
    for (const [name, [left, top, right, bottom]] of Object.entries(marked)) {
      const ink = inkIn(pixels, [left, top, right, bottom]);
      expect(ink, name).toBeDefined();
      expect(ink[0] - left, name).toBeLessThan(8);
      expect(bottom - ink[3], name).toBeLessThan(12);
    }
    expect(inkIn(pixels, unused)).toBeUndefined();
    // The landlord's signature was first dropped here.
    expect(inkIn(pixels, [150, 413, 400, 460])).toBeUndefined();
  }
  for (const turned of await inBothViewers(qpdf(sealed, ['--empty', '--pages'], ['2', '--', '-']))) {
    expect(inkIn(turned, [498, 100, 548, 124])).toBeDefined();
    expect(inkIn(turned, [200, 0, 600, 400])).toEqual(inkIn(turned, [498, 100, 548, 124]));
  }
  expect(pdfText(sealed)).toMatch(/100\.00.*Alexandra Tenant.*B\. Landlord/s);
  // The seal is the only field left, and it allows no change.
  const { acroform, qpdf: objects } = qpdfJson(sealed);
  expect(acroform.fields.map(({ fieldtype }) => fieldtype)).toEqual(['/Sig']);
  expect(JSON.stringify(objects)).toMatch(/"\/TransformMethod":"\/DocMDP","\/TransformParams":\{"\/P":1\b/);
  expect(pdfText(await downloaded(page, 'Certificate'))).toContain('tennant@example.com');

  await t.settle();
  const recipients = mailbox.mails.flatMap((mail) => mail.recipients);
  expect(recipients.lastIndexOf('tennant@example.com')).toBe(0);
  expect(recipients.slice(6).sort()).toEqual([landlord.email, 'office@example.com', tenant.email]);
});

it('places fields on a long document by touch and by keyboard, on a phone in test mode', {
  tags: 'slow',
  timeout: 600_000,
}, async () => {
  const t = await startTestApp('sqlite');
  await t.patch('/v1/account', { name: 'Example Lettings', email: 'office@example.com' });
  const tester = await t.newCaller({ livemode: false });
  const id = await upload(tester, buildLease(40));
  const page = await signedIn(t, PHONE);
  const drawn = new Set();
  page.on('request', (request) => drawn.add(/\/pages\/(\d+)$/.exec(request.url())?.[1]));
  await page.goto(`/test/signature-requests/new?document=${id}`);
  await fill(page, 'Name 1', tenant.name);
  await fill(page, 'Email 1', tenant.email);
  await press(page, 'Add signer');
  await page.keyboard.type('Agent');
  expect(await page.getByLabel('Name 2').inputValue()).toBe('Agent');
  await press(page, 'Remove signer 2');
  await press(page, 'Change sender');
  await fill(page, 'Your name', 'Other Lettings');
  await page.getByLabel('Language').selectOption('German');
  await fill(page, 'Last day to sign', '2999-01-31');
  await expectSound(page, 'phone-details');
  await press(page, 'Next: place fields');
  await page.getByRole('img', { name: 'Page 1', exact: true }).waitFor();

  await dragByFinger(page, await tool(page, 'text'), await onScreen(page, 1, [200, 250]));
  await dragByFinger(page, await onScreen(page, 1, [200, 250]), await onScreen(page, 1, [160, 280]));
  await dragByFinger(page, await onScreen(page, 1, [246, 294]), await onScreen(page, 1, [286, 314]));
  await fill(page, 'Name', 'Former address');
  await page.getByLabel('Optional').check();
  await expectSound(page, 'phone-fields');

  await page.getByLabel('Zoom').selectOption('2');
  expect((await page.locator('[data-page="1"]').boundingBox()).width).toBeGreaterThan(1.5 * PHONE.viewport.width);
  await page.getByLabel('Go to page').selectOption('39');
  await button(page, 'Add checkbox field').press('Enter');
  await keys(page, 'Delete');
  await button(page, 'Add text field').press('Enter');
  await keys(page, 'PageDown', 'Enter', 'ControlOrMeta+a');
  await page.keyboard.type('Former address');
  await press(page, 'Next: preview');
  await expect.poll(() => description(page)).toMatch(/^Another field of this signer has this name/);
  await fill(page, 'Name', 'Remarks');
  await page.getByText('Position and size').press('Enter');
  await fill(page, 'From the left', '9000');
  await fill(page, 'From the top', '100');
  await keys(page, 'Escape', 'ArrowRight', 'Shift+ArrowLeft', 'ArrowDown', 'Alt+Shift+ArrowDown', 'Alt+ArrowLeft');
  expect(await page.locator(':focus').getAttribute('aria-label')).toBe('Remarks for Tenant, text field on page 40');
  await see(page, 'Page 40, 230 from the left, 101 from the top, 159 by 26 points.');
  await button(page, 'Add initials field').press('Space');
  await press(page, 'Copy to every page');
  expect(await button(page, /^Initials for Tenant/).count()).toBe(40);
  await press(page, 'Undo');
  await press(page, 'Remove field');
  expect(drawn).toContain('40');
  expect(drawn).not.toContain('20');

  await press(page, 'Next: preview');
  await see(page, 'Sign on a page that is added at the end');
  await expectSound(page, 'phone-preview');
  await press(page, 'Send request');
  await see(page, 'Nobody was mailed: hand over the links below yourself.');
  await expectSound(page, 'phone-request');
  const [request] = (await tester.get('/v1/signature_requests')).data;
  const [signer] = request.signers;
  expect(await copied(page, 'Copy link')).toBe(signer.sign_url);
  expect(request).toMatchObject({ locale: 'de', expires_at: '2999-01-31T23:59:59.000Z' });
  expect((await t.get(pathOf(signer))).sender).toBe('Other Lettings');
  const [x, y, width, height] = [80, 272, 200, 36].map((points) => expect.closeTo(points, -0.5));
  expect(signer.fields).toMatchObject([
    { type: 'text', name: 'Former address', required: false, page: 1, x, y, width, height },
    { type: 'text', name: 'Remarks', required: true, page: 40, x: 230, y: 101, width: 159, height: 26 },
  ]);
});

it('finds an old document, and keeps one draft through refusals and a lost answer', {
  tags: 'slow',
  timeout: 600_000,
}, async () => {
  const t = await startTestApp('sqlite');
  await t.patch('/v1/account', { name: 'Example Lettings', email: 'office@example.com' });
  const form = new FormData();
  form.set('file', new Blob([buildLease()]), 'Mietvertrag Köln.pdf');
  await t.post('/v1/documents', form);
  for (let count = 0; count < 4; count++) await upload(t);
  const page = await signedIn(t, DESKTOP);
  // Short pages put the oldest document on the third.
  await page.route(/\/v1\/documents\?/, (route) =>
    route.continue({ url: route.request().url().replace('limit=100', 'limit=2') }),
  );
  await page.goto('/signature-requests/new');
  await press(page, 'Next: place fields');
  await expect.poll(() => description(page)).toBe('Upload a PDF, or choose one from the library.');
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'notes.pdf', mimeType: 'application/pdf', buffer: Buffer.from('Not a PDF') });
  await expect.poll(() => description(page), { timeout: 60_000 }).toMatch(/not a PDF/);
  const signed = buildForm({ seal: '/FT/Sig/T(seal)/Rect[0 0 9 9]/V<</Type/Sig/ByteRange[0 1 2 3]/Contents<00>>>' });
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'old.pdf', mimeType: 'application/pdf', buffer: signed });
  await expect.poll(() => description(page), { timeout: 60_000 }).toMatch(/"old.pdf" has a digital signature/);
  await press(page, 'Choose from the library');
  await fill(page, 'Search by name', 'koln miet');
  await button(page, /^Mietvertrag/).waitFor();
  expect(await page.locator('.library li').count()).toBe(1);
  await expectSound(page, 'desktop-library');
  await button(page, /^Mietvertrag/).click();
  await fill(page, 'Name 1', tenant.name);
  await fill(page, 'Email 1', tenant.email);
  await page.getByLabel('Ask for a mailed code').check();
  await fill(page, 'Last day to sign', '2020-01-31');

  await page.getByRole('link', { name: 'Signature requests' }).first().click();
  await page.getByRole('link', { name: 'New request' }).click();
  await see(page, 'This is the draft that you began earlier');
  const sendIt = async () => {
    await press(page, '3. Preview');
    await press(page, 'Send request');
  };
  await sendIt();
  await expect.poll(() => description(page), { timeout: 60_000 }).toMatch(/^This server cannot send mail/);
  await keys(page, 'Space');
  await sendIt();
  await expect.poll(() => description(page), { timeout: 60_000 }).toBe('Choose a day that has not passed.');
  await fill(page, 'Last day to sign', '');

  await page.evaluate(() => {
    const { fetch } = window;
    window.fetch = async (url, init) => {
      const answer = await fetch(url, init);
      if (init.method === 'POST') throw new TypeError('The answer was lost.');
      return answer;
    };
  });
  await sendIt();
  await see(page, 'The server did not answer');
  await page.reload();
  await press(page, '1. Details');
  await fill(page, 'Title', 'Changed');
  await sendIt();
  await see(page, 'This request went out before your last changes');
  await press(page, '1. Details');
  await fill(page, 'Title', '');
  await sendIt();
  await see(page, 'This server has no mail server');
  expect((await t.get('/v1/signature_requests')).data).toMatchObject([{ title: 'Mietvertrag Köln.pdf' }]);

  await page.getByRole('link', { name: 'Signature requests' }).first().click();
  await see(page, 'Not mailed. Hand the link to Tenant.');
  await page.getByRole('link', { name: 'New request' }).click();
  expect(await page.getByLabel('Name 1').inputValue()).toBe('');
  expect(await page.locator('.chosen-document').count()).toBe(0);
});

it('says which mail waits or has failed and why, and that a sealing waits', {
  tags: 'slow',
  timeout: 600_000,
}, async () => {
  const mailbox = await startMailServer();
  const stamps = await startSite({});
  const t = await startTestApp('sqlite', { env: { ...mailbox.env, PAPERHOOK_TSA_URL: stamps.url } });
  mailbox.refusal = () => 'No such mailbox';
  const request = await send(t);
  await t.settle();
  const page = await signedIn(t, PHONE);
  await page.goto('/signature-requests');
  await see(page, /Invitation to tenant@example\.com: waiting\. Next try at .*No such mailbox/);
  for (let tries = 0; tries < 8; tries++) await t.advance(A_DAY);
  await page.goto((await t.post('/v1/sign_in_links')).url);
  await page.waitForURL(/\/start$/);
  await page.goto('/signature-requests');
  await see(page, /Invitation to tenant@example\.com: failed\. Given up after 9 tries: .*No such mailbox/);
  await expectSound(page, 'phone-list');

  mailbox.refusal = null;
  await page.getByRole('link', { name: 'lease.pdf' }).click();
  await press(page, 'Resend to Tenant');
  await press(page, 'Send mail');
  await see(page, 'Invitation to tenant@example.com: sent');
  expect(await page.locator('td .badge').allTextContents()).toEqual(['Failed', 'Sent']);

  await t.post(`${pathOf(request.signers[0])}/sign`, typed);
  await see(page, /sealing has failed 1 time\..*time.stamp/i);
  await expectSound(page, 'phone-troubles');
});
