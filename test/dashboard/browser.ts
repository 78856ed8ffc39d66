import { readFileSync } from 'node:fs';
import { type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { findBrowser } from '../../src/pdf/render/find-browser.js';
import { heldByFile } from '../support/warm-processes.js';

/** A refusal by the API is an answer that pages show, though Chromium logs it. */
const isRefusal = (text: string, url: string) => /status of 4\d\d/.test(text) && url.includes('/v1/');

function launchBrowser() {
  const args = [
    '--host-resolver-rules=MAP paperhook.test 127.0.0.1',
    // A test's page is gone before optimized code has repaid its compiling.
    '--js-flags=--no-maglev --no-turbofan',
  ];
  const launched = chromium.launch({ executablePath: findBrowser() as string, args });
  return { launched, close: async () => (await launched).close() };
}

export const sharedBrowser = () => heldByFile('dashboard', launchBrowser).launched;

/** Each page has a context of its own. Any console error, such as a breach of the content security policy, fails the test. */
export function withBrowser() {
  /** `origins` are further ones that the page may load from, and `expected` matches a console error that is no fault. */
  async function newPage(
    baseURL: string,
    options: BrowserContextOptions = {},
    { origins = [] as string[], expected = /$^/ } = {},
  ) {
    const permissions = ['clipboard-read', 'clipboard-write'];
    const browser = await sharedBrowser();
    const context = await browser.newContext({ baseURL, permissions, locale: 'en-US', timezoneId: 'UTC', ...options });
    context.setDefaultTimeout(Number(process.env.BROWSER_TIMEOUT ?? 120_000));
    const page = await context.newPage();
    const problems: string[] = [];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('dialog', (dialog) => {
      if (dialog.type() !== 'beforeunload') problems.push(`A script opened a dialog: ${dialog.message()}`);
      return dialog.accept();
    });
    page.on('console', (message) => {
      if (
        message.type() === 'error' &&
        !isRefusal(message.text(), message.location().url) &&
        !expected.test(message.text())
      )
        problems.push(message.text());
    });
    page.on(
      'request',
      (request) =>
        [baseURL, ...origins].some((origin) => request.url().startsWith(origin)) ||
        problems.push(`Loaded ${request.url()}`),
    );
    onTestFinished(async () => {
      await context.close();
      expect(problems).toEqual([]);
    });
    return page;
  }

  /** A blank page with a session of the caller's. */
  async function signedIn(caller, options?: BrowserContextOptions, allowed?: Parameters<typeof newPage>[2]) {
    const { origin, hash } = new URL((await caller.post('/v1/sign_in_links')).url);
    const page = await newPage(origin, options, allowed);
    // Opening the link would load the dashboard twice.
    await page.request.post('/v1/sessions', { data: { token: hash.slice(1) }, failOnStatusCode: true });
    return page;
  }
  return { newPage, signedIn };
}

export const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).last().click();
export const see = (page: Page, text: string | RegExp) =>
  page.getByText(text).filter({ visible: true }).first().waitFor();
export const seeStatus = (page: Page, status: string) =>
  page.locator('.page-head .badge', { hasText: status }).waitFor();
export const fill = (page: Page, label: string, value: string) => page.getByLabel(label, { exact: true }).fill(value);

/** The problem that is shown beside a field. */
export const problemOf = (page: Page, label: string) =>
  page.locator(`[data-label="${label}"] > [role=alert]`).filter({ visible: true }).textContent();

export async function choose(page: Page, item: string) {
  await page.getByRole('button', { name: /actions/i }).click();
  await page.getByRole('menuitem', { name: item }).click();
}

export async function copied(page: Page, button: string) {
  await page.evaluate(() => navigator.clipboard.writeText(''));
  await press(page, button);
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText()), { timeout: 60_000 }).not.toBe('');
  return page.evaluate(() => navigator.clipboard.readText());
}

/** Waits until nothing is loading and every image is drawn. */
export async function atRest(page: Page) {
  await page.locator('h1').waitFor();
  await page.locator('[aria-busy=true]').first().waitFor({ state: 'detached' });
  await page.evaluate(() => Promise.all([...document.images].map((image) => image.decode())));
}

const AXE = readFileSync(new URL('../../node_modules/axe-core/axe.min.js', import.meta.url), 'utf8');

export async function loadAxe(page: Page) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(AXE);
}

/** What axe finds, of any weight, in both colour schemes. */
export async function violations(page: Page) {
  await loadAxe(page);
  const found: string[] = [];
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    // Only the colours differ between the two.
    const options = {
      resultTypes: ['violations'],
      ...(colorScheme === 'dark' && { runOnly: ['color-contrast', 'link-in-text-block'] }),
    };
    const results = await page.evaluate((given) => window.axe.run(given), options);
    found.push(...results.violations.map(({ id, nodes }) => `${page.url()} ${colorScheme} ${id}: ${nodes[0].html}`));
  }
  return found;
}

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

/** Gives what axe reports, any alert, and whether the view is wider than a phone. */
export async function inspectAtBothWidths(page: Page, name: string) {
  await page.setViewportSize(DESKTOP);
  await atRest(page);
  const faults = [...(await violations(page)), ...(await page.getByRole('alert').allTextContents())];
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
  return faults;
}
