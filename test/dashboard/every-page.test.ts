import { expect, it } from 'vitest';
import { atRest, press, violations, withBrowser } from './browser.js';
import { startSampleAccount } from './sample-account.js';

const { signedIn } = withBrowser();
const DESKTOP = { width: 1280, height: 860 };
const PHONE = { width: 375, height: 760 };

/** Set SCREENSHOTS to a folder to get a picture of each view, at both widths and in both colour schemes. */
async function photograph(page, name: string) {
  const folder = process.env.SCREENSHOTS;
  for (const colorScheme of folder ? ['dark', 'light'] : []) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `${folder}/${name}-${colorScheme}.png` });
  }
}

it('shows every page at its own address, with nothing for axe to report and nothing wider than a phone', async () => {
  const { caller, pages, endpoint } = await startSampleAccount();
  const page = await signedIn(caller, { viewport: DESKTOP });
  const spent = (await caller.get('/v1/usage')).used;
  const lastEvent = (await caller.get('/v1/events?order=desc&limit=1')).last_event_id;
  const faults: string[] = [];
  const inspect = async (name: string) => {
    await atRest(page);
    faults.push(...(await violations(page)), ...(await page.getByRole('alert').allTextContents()));
    await photograph(page, `desktop-${name}`);
    await page.setViewportSize(PHONE);
    const overflows = await page.evaluate(() =>
      [document.documentElement, ...document.querySelectorAll('.listing, dialog')].some(
        (box) => box.scrollWidth > box.clientWidth,
      ),
    );
    if (overflows) faults.push(`${name} is wider than a phone`);
    await photograph(page, `phone-${name}`);
    await page.setViewportSize(DESKTOP);
  };
  const dialogs = {
    webhooks: 'Add endpoint',
    requests: 'New request',
    keys: 'Create key',
    endpoint: `Actions for ${endpoint.name}`,
  };

  for (const [name, path] of Object.entries(pages)) {
    await page.goto(path);
    await page.locator('.content h1').waitFor();
    await inspect(name);
    if (!dialogs[name]) continue;
    await press(page, dialogs[name]);
    await inspect(`${name}-dialog`);
  }
  // Looking, with all its previews, is free and unannounced.
  expect((await caller.get('/v1/usage')).used).toBe(spent);
  expect((await caller.get('/v1/events?order=desc&limit=1')).last_event_id).toBe(lastEvent);
  expect((await caller.get('/v1/events', undefined, { 'paperhook-mode': 'test' })).data).toEqual([]);

  await page.goto('/start');
  await press(page, 'Render the invoice');
  await page.getByAltText('Page 1').waitFor();
  await inspect('sample');
  await press(page, 'Sign out');
  await page.getByLabel('API key').waitFor();
  await inspect('sign-in');
  expect(faults).toEqual([]);
}, 600_000);
