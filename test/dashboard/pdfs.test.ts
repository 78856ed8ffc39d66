import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { API_KEY } from '../support/installation.js';
import { freePort } from '../support/postgres-server.mjs';
import { startTestApp } from '../support/test-app.js';
import { atRest, copied, fill, press, see, seeStatus, violations, withBrowser } from './browser.js';

const { signedIn } = withBrowser();

async function downloadedText(page, name: string) {
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name, exact: true }).click(),
  ]);
  return execFileSync('pdftotext', ['-', '-'], { input: readFileSync(await download.path()) }).toString();
}

it('starts an empty account with a real invoice, a request that the verifier accepts, and a curl line that works', async () => {
  const t = await startTestApp('sqlite');
  const page = await signedIn(t);
  await page.goto('/');
  await page.waitForURL(/\/(start|webhooks|jobs)$/);
  expect(page.url()).toMatch(/\/start$/);
  await press(page, 'Render the invoice');
  expect(await downloadedText(page, 'Download PDF')).toContain('€652.00');
  await atRest(page);

  const body = await copied(page, 'Copy request body');
  const stored = await t.call('GET', `/v1/events/${JSON.parse(body).id}`, undefined, { 'paperhook-mode': 'test' });
  expect(body).toBe(stored.text);

  const port = await freePort();
  const env = { WEBHOOK_SECRET: await copied(page, 'Copy demo secret'), PORT: String(port) };
  const verifier = spawn(process.execPath, ['--input-type=module', '-e', await copied(page, 'Copy verifier')], { env });
  const exited = once(verifier, 'exit');
  onTestFinished(() => verifier.kill() && exited);
  const headers = (await copied(page, 'Copy request headers')).split('\n').map((line) => line.split(': '));
  const send = async (text: string) =>
    (await fetch(`http://127.0.0.1:${port}`, { method: 'POST', headers, body: text })).status;
  await expect.poll(() => send(`${body} `), { timeout: 60_000 }).toBe(401);
  expect(await send(body)).toBe(204);

  const shell = { env: { PATH: process.env.PATH, PAPERHOOK_API_KEY: API_KEY } };
  const { stdout } = await promisify(execFile)('sh', ['-c', await copied(page, 'Copy shell command')], shell);
  expect(JSON.parse(stdout)).toMatchObject({ status: 'succeeded' });
});

it('edits a template to a preview, with errors on their line, and stores it only on saving', {
  tags: 'slow',
}, async () => {
  const t = await startTestApp('sqlite');
  const page = await signedIn(t);
  const type = async (part: string, text: string) => {
    await press(page, part);
    await page.getByRole('textbox', { name: part }).press('ControlOrMeta+a');
    await page.keyboard.insertText(text);
  };
  await page.goto('/templates');
  await press(page, 'New template');
  await fill(page, 'Name', 'Receipt');
  await press(page, 'Create template');
  await page.getByAltText('Page 1').waitFor();

  await type('Template', '<h1>Receipt</h1>\n{{ company|shout }}\n<p>End</p>');
  await type('Sample data', '{\n"company": Acme}');
  await press(page, 'Preview');
  await see(page, 'Sample data is not valid JSON on line 2');
  await type('Sample data', '{"company": "Acme Ltd", "id": 9007199254740993}');
  await press(page, 'Preview');
  await see(page, /shout.*line 2|line 2.*shout/i);
  expect((await page.locator('.cm-lintRange-error:visible').allTextContents()).join('')).toBe('{{ company|shout }}');
  expect(await violations(page)).toEqual([]);

  const html = '<h1>For {{ company|upper }}</h1><script>window.ran = true</script>';
  await type('Template', html);
  await type('Footer', 'Thanks, {{ company }}');
  await page.keyboard.press('Control+Enter');
  expect(await downloadedText(page, 'PDF')).toMatch(/For ACME LTD\s+Thanks, Acme Ltd/);
  await atRest(page);
  expect(await page.evaluate(() => 'ran' in window)).toBe(false);

  const [{ id }] = (await t.get('/v1/templates')).data;
  expect((await t.get(`/v1/templates/${id}`)).html).toContain('Invoice');
  await page.getByRole('link', { name: 'Templates' }).last().click();
  await page.getByRole('link', { name: 'Receipt' }).click();
  await seeStatus(page, 'Unsaved');
  await press(page, 'Save');
  await see(page, 'Template saved.');
  const saved = await t.call('GET', `/v1/templates/${id}`);
  expect(saved.body.html).toBe(html);
  expect(saved.text).toContain('9007199254740993');
  expect((await t.get('/v1/jobs', undefined, { 'paperhook-mode': 'test' })).data).toEqual([]);
});

it('previews a template whose sample data lacks names, and keeps strict off through an edit', {
  tags: 'slow',
}, async () => {
  const t = await startTestApp('sqlite');
  const html = '<h1>Receipt</h1>\n{{ company }}\n{{ city }}';
  const strict = await t.post('/v1/templates', { name: 'New', html });
  const lenient = await t.post('/v1/templates', { name: 'Old', html, options: { strict: false } });
  const page = await signedIn(t);
  await page.goto(`/templates/${strict.id}`);
  await see(page, 'A job with this data would fail');
  expect(await page.getByRole('alert').textContent()).toMatch(/^Line 2 .*"company"/);
  expect((await page.locator('.cm-lintRange-error:visible').allTextContents()).join('')).toBe('{{ company }}');
  await see(page, /Line 3 .*"city"/);
  expect(await downloadedText(page, 'PDF')).toContain('Receipt');
  expect(await violations(page)).toEqual([]);

  await page.goto(`/templates/${lenient.id}`);
  await see(page, /Line 2 .*"company"/);
  expect(await page.getByRole('alert').count()).toBe(0);
  await page.getByRole('textbox', { name: 'Template' }).press('ControlOrMeta+a');
  await page.keyboard.insertText('{{ other }}');
  await press(page, 'Save');
  await see(page, 'Template saved.');
  expect(await t.get(`/v1/templates/${lenient.id}`)).toMatchObject({ html: '{{ other }}', options: { strict: false } });
});

it('uploads a document, sends it for signing, and voids the request', { tags: 'slow' }, async () => {
  const t = await startTestApp('sqlite');
  const { outputs } = await t.post('/v1/jobs?wait=60', { tool: 'render', options: { html: '<h1>Lease</h1>' } });
  const buffer = Buffer.from(await (await fetch(outputs[0].url)).arrayBuffer());
  const page = await signedIn(t);
  await page.goto('/documents');
  await page.locator('input[type=file]').setInputFiles([
    { name: 'lease <b>.pdf', mimeType: 'application/pdf', buffer },
    { name: 'notes.pdf', mimeType: 'application/pdf', buffer: Buffer.from('not a PDF') },
  ]);
  expect(await page.getByRole('alert').textContent()).toMatch(/^notes\.pdf was not uploaded\. /);

  await page.getByRole('link', { name: /^lease/ }).click();
  await page.getByRole('link', { name: 'Request signatures' }).click();
  await fill(page, 'Your name', 'Lettings');
  await fill(page, 'Your email', 'lettings@example.com');
  await press(page, 'Add signer');
  for (const [n, name] of ['Acme <i>Ltd</i>', 'Birch GmbH'].entries()) {
    await fill(page, `Name ${n + 1}`, name);
    await fill(page, `Email ${n + 1}`, `legal${n}@example.com`);
  }
  await page.getByLabel('Ask them one after another').check();
  await press(page, '3. Preview');
  await press(page, 'Send request');
  await see(page, 'Link issued for Acme <i>Ltd</i>');
  expect(await downloadedText(page, 'Original')).toContain('Lease');
  const [request] = (await t.get('/v1/signature_requests')).data;
  expect(request.signers.map(({ status }) => status)).toEqual(['pending', 'waiting']);
  expect(await copied(page, 'Copy link')).toBe(request.signers[0].sign_url);

  await press(page, 'Void');
  await fill(page, 'Reason', 'Wrong rent');
  await press(page, 'Void request');
  await see(page, 'Voided: Wrong rent');
  expect(await t.get(`/v1/signature_requests/${request.id}`)).toMatchObject({ status: 'voided' });
});

it('cancels a job and a batch that have not ended, after asking', async () => {
  const t = await startTestApp('sqlite');
  const waiting = { tool: 'compress', inputs: [{ upload: 'scan.pdf' }] };
  const job = await t.post('/v1/jobs', waiting);
  const batch = await t.post('/v1/batches', { items: [waiting] });
  const page = await signedIn(t);
  for (const [noun, path, ended] of [
    ['job', `/jobs/${job.id}`, 'cancelled'],
    ['batch', `/batches/${batch.id}`, 'failed'],
  ]) {
    await page.goto(path);
    await press(page, `Cancel ${noun}`);
    await press(page, `Cancel the ${noun}`);
    await seeStatus(page, 'Cancelled');
    expect((await t.get(`/v1${path}`)).status).toBe(ended);
  }
});
