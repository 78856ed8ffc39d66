import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { expect, test } from 'vitest';
import { codeBlocks, runGuide } from '../support/guides.js';
import { API_KEY } from '../support/installation.js';
import { pdfText } from '../support/pdf-judges.js';
import { readInvoiceXml, scanCodes } from '../support/read-invoice.js';
import { startReceiver } from '../support/receiver.js';
import { startTestApp } from '../support/test-app.js';

test('the guide takes the starter invoice from a folder to two servers, and to its customers', {
  tags: 'slow',
}, async () => {
  const [staging, production] = [await startTestApp('sqlite'), await startTestApp('sqlite')];
  const receiver = await startReceiver();
  const { folder, printed, stderr } = await runGuide('e-invoice', {
    env: {
      STAGING_URL: staging.app.url,
      STAGING_KEY: API_KEY,
      PRODUCTION_URL: production.app.url,
      PRODUCTION_KEY: API_KEY,
      RECEIVER_URL: receiver.url,
    },
  });
  expect(stderr).not.toContain('warning');
  const at = (path) => join(folder, path);
  expect(JSON.parse(codeBlocks('e-invoice', 'json')[0])).toEqual(JSON.parse(readFileSync(at('run/factur-x.json'))));
  expect((await production.get('/v1/templates/invoice')).files).toEqual(
    (await staging.get('/v1/templates/invoice')).files,
  );
  expect(pdfText(at('proof.pdf'))).toContain('Imaginary Bicycles GmbH');

  // 5,962.50 at 19% and 467.25 at 7%; 152.50 at 19%; 298.80 under reverse charge.
  const totals = { 'INV-1001': '7595.34', 'INV-1002': '181.48', 'INV-1003': '298.80' };
  expect(readdirSync(at('run/invoices'))).toEqual(Object.keys(totals).map((number) => `${number}.pdf`));
  for (const [number, total] of Object.entries(totals)) {
    const pdf = at(`run/invoices/${number}.pdf`);
    expect(pdfText(pdf).replaceAll(',', '')).toContain(`€${total}`);
    expect(readInvoiceXml(pdf)('DuePayableAmount')).toEqual([total]);
    expect(scanCodes(pdf).split('\n')).toEqual(
      expect.arrayContaining(['BCD', 'Imaginary Bicycles GmbH', 'DE50000000000123456789', `EUR${total}`, number]),
    );
  }
  expect(readFileSync(at('run/received/factur-x.xml'), 'utf8')).toContain('Sample &amp; Sons Trading GmbH');

  const webhook = new Webhook(/whsec_\S+/.exec(printed.join())[0]);
  const mails = {};
  for (const { text, headers } of await receiver.received(3)) {
    const { data } = webhook.verify(text, headers);
    const { outputs } = await production.get(`/v1/jobs/${data.id}`);
    expect(outputs[0].name).toBe(`${data.metadata.Number}.pdf`);
    mails[data.metadata['Customer email']] = outputs[0].name;
  }
  expect(mails).toEqual({
    'accounts@example.org': 'INV-1001.pdf',
    'bakery@example.net': 'INV-1002.pdf',
    'compta@example.org': 'INV-1003.pdf',
  });
});
