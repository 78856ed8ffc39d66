import { readFileSync } from 'node:fs';
import { unzipSync } from 'fflate';
import office from 'officecrypto-tool';
import sharp from 'sharp';
import { describe, expect, onTestFinished, test } from 'vitest';
import { newCustomer, signIn } from '../../test/support/customers.js';
import { formWith, startWebhookSite, storedFilesIn } from '../../test/support/gotenberg.js';
import { eventsOf, pdfOf, shareApp, startHeldSite } from '../../test/support/jobs.js';
import { wordDocument } from '../../test/support/office-files.js';
import { featuresOf } from '../../test/support/pdf-features.js';
import { pagePixels, pdfInfo, pdfText, qpdfJson } from '../../test/support/pdf-judges.js';
import { startSite } from '../../test/support/site.js';
import { claimsOf, xmpOf } from '../../test/support/standard-pdf.js';
import { databases } from '../../test/support/test-app.js';
import { findOffice } from '../pdf/index.js';
import { unsupported } from './form.js';

const pdf = (name, ...pages) => ['files', pdfOf(...pages), name];
const page = (html) => ['files', html, 'index.html'];
const wordsOf = (bytes, access = {}) => pdfText(bytes, access).trim().split(/\s+/).join(' ');
const nameOf = ({ headers }) => /filename="(.*?)"/.exec(headers.get('content-disposition'))[1];

function share(database, env = {}) {
  const newAccount = shareApp(database, env);
  return async () => {
    const { t, api } = await newAccount();
    const send = (route, parts, headers = {}, caller = api) =>
      caller.call('POST', `/forms/${route}`, formWith(...parts), headers);
    const made = async (...call) => {
      const answer = await send(...call);
      if (answer.status !== 200) throw new Error(`${answer.status}: ${answer.text}`);
      return answer;
    };
    const jobOf = ({ headers }) => api.get(`/v1/jobs/${headers.get('paperhook-job-id')}?wait=60`);
    return { t, api, send, made, jobOf };
  };
}

async function siteWith(routes) {
  const site = await startSite(routes);
  onTestFinished(site.close);
  return site;
}

describe('a call', () => {
  const setUp = share('sqlite', { PAPERHOOK_MAX_FILE_BYTES: '200000' });
  const flatten = ['pdfengines/flatten', [pdf('a.pdf', 'A')]];

  test('needs a key, as a password or a bearer token, and only these routes take a password', async () => {
    const { t, api, send } = await setUp();
    const nobody = t.withKey(null);
    const basic = (password) => ({ authorization: `Basic ${btoa(`anyone:${password}`)}`, 'gotenberg-trace': 'mine' });
    expect((await send(...flatten, basic(api.key), nobody)).status).toBe(200);
    const { status, headers } = await send(...flatten, basic('wrong'), nobody);
    expect([status, headers.get('www-authenticate'), headers.get('gotenberg-trace')]).toEqual([
      401,
      'Basic realm="Paperhook"',
      'mine',
    ]);
    expect((await send(...flatten, {}, nobody)).status).toBe(401);
    expect((await send(...flatten, {}, await signIn(t, { api_key: api.key }))).status).toBe(401);
    expect((await nobody.call('GET', '/v1/jobs', undefined, basic(api.key))).status).toBe(401);
    expect(await nobody.get('/health')).toMatchObject({ status: 'up', details: { chromium: { status: 'up' } } });
  });

  test('is held to the quota and the limits', async () => {
    const { t, send } = await setUp();
    const customer = await newCustomer(t, { monthly_limit: 1 });
    expect((await send(...flatten, {}, customer)).status).toBe(200);
    expect((await send(...flatten, {}, customer)).status).toBe(402);
    const large = await send('pdfengines/flatten', [['files', Buffer.alloc(200_001), 'large.pdf']]);
    expect([large.status, large.text]).toEqual([413, expect.stringContaining('"large.pdf": over the limit')]);
  });

  test('reaches no address that the guard refuses', async () => {
    const { send } = await setUp();
    const closed = await startSite({ '/': 'Private' }, '127.0.0.2');
    onTestFinished(closed.close);
    const answers = [
      await send('chromium/convert/url', [['url', closed.url]]),
      await send('pdfengines/flatten', [['downloadFrom', JSON.stringify([{ url: closed.url }])]]),
      await send(...flatten, { 'gotenberg-webhook-url': closed.url, 'gotenberg-webhook-error-url': closed.url }),
    ];
    expect([answers.map(({ status }) => status), closed.connections]).toEqual([[403, 403, 403], 0]);
  });

  test('with wrong fields gets a line of text for each, and makes no job', async () => {
    const { api, send } = await setUp();
    const fields = {
      scale: '9',
      landscape: 'maybe',
      paperWidth: 'wide',
      metadata: '{',
      splitMode: 'pages',
      splitSpan: 'x',
    };
    const { status, headers, text } = await send('chromium/convert/html', Object.entries(fields));
    expect([status, headers.get('content-type')]).toEqual([400, 'text/plain; charset=UTF-8']);
    const named = text.split('\n').map((line) => line.split(':', 1)[0]);
    expect(named.sort()).toEqual(['files', 'landscape', 'metadata', 'paperWidth', 'scale', 'splitSpan']);
    expect((await api.get('/v1/jobs')).data).toEqual([]);
  });

  test('is refused by name for each field in the table of the docs', async () => {
    const { send } = await setUp();
    const html = (fields) => ['chromium/convert/html', [page('A'), ...Object.entries(fields)]];
    const office = (field) => ['libreoffice/convert', [pdf('a.pdf', 'A'), [field, 'true']]];
    const stamped = (kind) =>
      html({ [`${kind}Source`]: 'text', [`${kind}Expression`]: 'A', [`${kind}Options`]: '{"border": "1"}' });
    const calls = {
      extraHttpHeaders: html({ extraHttpHeaders: '{"X-A": "b"}' }),
      cookies: html({ cookies: '[{"name": "a", "value": "b", "domain": "127.0.0.1"}]' }),
      updateIndexes: office('updateIndexes'),
      addOriginalDocumentAsStream: office('addOriginalDocumentAsStream'),
      exportLinksRelativeFsys: office('exportLinksRelativeFsys'),
      pdfa: html({ pdfa: 'PDF/A-1a' }),
      userPassword: html({ pdfua: 'true', userPassword: 'a' }),
      ownerPassword: html({ pdfa: 'PDF/A-2b', ownerPassword: 'a' }),
      facturxDocumentType: html({ facturxDocumentType: 'ORDER' }),
      facturxVersion: html({ facturxVersion: '2.0' }),
      stampOptions: stamped('stamp'),
      watermarkOptions: stamped('watermark'),
    };
    const docs = readFileSync(new URL('../../docs/gotenberg.md', import.meta.url), 'utf8');
    const table = docs.split('## Fields that are refused')[1].split('##')[0];
    const rows = Object.fromEntries([...table.matchAll(/^\| `(\w+)` \| (.*) \|$/gm)].map((row) => row.slice(1)));
    expect(rows).toEqual(unsupported);
    expect(Object.keys(calls)).toEqual(Object.keys(rows));
    for (const [field, call] of Object.entries(calls)) {
      const { status, text } = await send(...call);
      expect([status, text.split(':', 1)[0], text]).toEqual([400, field, expect.stringContaining(rows[field])]);
    }
  });

  test('prints on Letter without backgrounds, and goes on without a missing picture', async () => {
    const { made, jobOf } = await setUp();
    const html = page('<body style="background: #00f"><img src="gone.png">Hello');
    const plain = await made('chromium/convert/html', [html, ['colour', 'red']], { 'gotenberg-trace': 'first' });
    const middle = ({ bytes }) => {
      const { width, height, data } = pagePixels(bytes, { dpi: 10 });
      return [...data.subarray((Math.floor(height / 2) * width + 20) * 3).subarray(0, 3)];
    };
    expect([pdfInfo(plain.bytes)['Page size'], middle(plain)]).toEqual(['612 x 792 pts (letter)', [255, 255, 255]]);
    expect(await jobOf(plain)).toMatchObject({
      warnings: [expect.stringContaining('gone.png')],
      metadata: { gotenberg: { route: '/forms/chromium/convert/html', trace: 'first', unused_fields: ['colour'] } },
    });
    const fields = {
      printBackground: 'true',
      paperWidth: '4',
      paperHeight: '432pt',
      landscape: 'true',
      nativePageRanges: '1-5',
    };
    const coloured = await made('chromium/convert/html', [html, ...Object.entries(fields)]);
    expect([pdfInfo(coloured.bytes)['Page size'], middle(coloured)]).toEqual(['432 x 288 pts', [0, 0, 255]]);
  });

  test('waits as it is asked to, and sends its headers and cookies to the url', async () => {
    const { made } = await setUp();
    const later = `setTimeout(() => { window.status = 'done'; ready = true; document.body.append('late') }, 300)`;
    const site = await siteWith({
      '/': ({ headers }, response) =>
        response
          .setHeader('content-type', 'text/html')
          .end(
            `<body>${headers['x-team']} ${headers.cookie} ${headers['user-agent']} <script>var ready = false; ${later}</script>`,
          ),
    });
    const fields = {
      url: site.url,
      extraHttpHeaders: '{"X-Team": "blue"}',
      cookies: JSON.stringify([{ name: 'id', value: '7', domain: new URL(site.url).host, sameSite: 'lax' }]),
      userAgent: 'Probe',
      waitWindowStatus: 'done',
      waitForExpression: 'window.ready;',
    };
    expect(wordsOf((await made('chromium/convert/url', Object.entries(fields))).bytes)).toBe('blue id=7 Probe late');
  });

  test('answers 409 for a failing page or what it was told to fail on, and 400 for a mistake', async () => {
    const { send } = await setUp();
    const { url } = await siteWith({ '/broken': '<img src="/gone.png"><script>throw new Error("Oops")</script>' });
    const statusOf = async (path, fields = {}) =>
      (await send('chromium/convert/url', Object.entries({ url: url + path, ...fields }))).status;
    expect(await statusOf('/missing')).toBe(409);
    expect(await statusOf('/missing', { failOnHttpStatusCodes: '[599]' })).toBe(200);
    expect(await statusOf('/broken', { failOnResourceHttpStatusCodes: '[499]' })).toBe(409);
    expect(await statusOf('/broken', { failOnConsoleExceptions: 'true' })).toBe(409);
    expect(await statusOf('/broken', { waitForExpression: 'window.nothing' })).toBe(400);
  });

  test('takes a screenshot of Markdown under the name and in the format that it asks for', async () => {
    const { made } = await setUp();
    const parts = [page('{{ toHTML "my notes #1.md" }}'), ['files', '# Notes', 'my notes #1.md'], ['format', 'jpeg']];
    const shot = await made('chromium/screenshot/markdown', parts, { 'gotenberg-output-filename': 'C:\\shots\\notes' });
    expect([nameOf(shot), await sharp(shot.bytes).metadata()]).toMatchObject([
      'notes.jpeg',
      { format: 'jpeg', width: 800, height: 600 },
    ]);
    expect((await sharp(shot.bytes).stats()).channels[0].min).toBeLessThan(50);
  });

  test('merges by name, with bookmarks that count the pages of their own file', async () => {
    const { made } = await setUp();
    const bookmarks = JSON.stringify({ 'part10.pdf': [{ title: 'Last', page: 2, children: null }] });
    const { bytes } = await made('pdfengines/merge', [
      pdf('part10.pdf', 'b', 'c'),
      pdf('part9.pdf', 'a'),
      ['bookmarks', bookmarks],
    ]);
    expect([wordsOf(bytes), featuresOf(bytes).bookmarks]).toEqual(['a b c', ['Last: 3']]);
  });

  test.skipIf(!findOffice())(
    'opens an Office file with password, and encrypts only with userPassword',
    { tags: 'slow' },
    async () => {
      const { made } = await setUp();
      const word = await wordDocument('<w:p><w:r><w:t>Secret</w:t></w:r></w:p>');
      const parts = [
        ['files', office.encrypt(word, { password: 'old', type: 'standard' }), 'a.docx'],
        ['password', 'old'],
      ];
      const open = await made('libreoffice/convert', parts);
      expect([wordsOf(open.bytes), pdfInfo(open.bytes).Encrypted]).toEqual(['Secret', 'no']);
      const { bytes } = await made('libreoffice/convert', [...parts, ['userPassword', 'new']]);
      expect(wordsOf(bytes, { password: 'new' })).toBe('Secret');
      expect(() => pdfText(bytes, { password: 'old' })).toThrow(/password/i);
    },
  );

  test('splits into a ZIP, and finishes each part', async () => {
    const { made } = await setUp();
    const fields = {
      splitMode: 'intervals',
      splitSpan: '2',
      rotateAngle: '90',
      rotatePages: '1',
      userPassword: 'pw',
      allowCopying: 'false',
    };
    const parts = [pdf('book.pdf', 'a', 'b', 'c'), ['embeds', '<a/>', 'data.xml'], ...Object.entries(fields)];
    const answer = await made('pdfengines/split', parts, { 'gotenberg-output-filename': 'parts' });
    const zip = unzipSync(answer.bytes);
    const access = { password: 'pw' };
    expect([
      nameOf(answer),
      ...Object.entries(zip).map(([name, bytes]) => `${name}: ${wordsOf(bytes, access)}`),
    ]).toEqual(['parts.zip', 'book_0.pdf: a b', 'book_1.pdf: c']);
    expect(pdfInfo(zip['book_1.pdf'], access)).toMatchObject({
      'Page rot': '90',
      Encrypted: expect.stringMatching(/print:yes copy:no/),
    });
    expect(Object.keys(qpdfJson(zip['book_1.pdf'], access).attachments)).toEqual(['data.xml']);
  });

  test('puts each of several stamps where its options say', async () => {
    const { made } = await setUp();
    const red = await sharp({ create: { width: 40, height: 40, channels: 3, background: '#f00' } })
      .png()
      .toBuffer();
    const stamp = (source, expression, options) => [
      ['stampSource', source],
      ['stampExpression', expression],
      ['stampOptions', JSON.stringify(options)],
    ];
    const { bytes } = await made('pdfengines/stamp', [
      pdf('a.pdf', 'one', 'two'),
      ...stamp('text', '%p/%P {page}', { rot: '0', scale: '1 abs', fillcolor: '0 0 1' }),
      ...stamp('image', 'red.png', { pos: 'bl', off: '100 50', rot: 0, scale: '1 abs' }),
      ['stamp', red, 'red.png'],
    ]);
    expect(pdfText(bytes, { page: 2 })).toContain('2/2 {page}');
    const { width, height, data } = pagePixels(bytes);
    const at = (x, up) => [...data.subarray(((height - up) * width + x) * 3).subarray(0, 3)];
    expect([at(110, 60), at(90, 60), at(110, 40)]).toEqual([
      [255, 0, 0],
      [255, 255, 255],
      [255, 255, 255],
    ]);
  });

  test('makes PDF/A of a page with a character that no font has, and warns of it', async () => {
    const { made, jobOf } = await setUp();
    const answer = await made('chromium/convert/html', [page('Regards &#x10fff0;'), ['pdfa', 'PDF/A-2b']]);
    expect([claimsOf(answer.bytes), wordsOf(answer.bytes)]).toEqual([['PDF/A-2b'], expect.stringContaining('Regards')]);
    expect((await jobOf(answer)).warnings).toContainEqual(expect.stringContaining('lacks a character'));
  });

  test('makes a Factur-X invoice, and claims no level or standard that is not met', async () => {
    const { made, send } = await setUp();
    const xml = `<CrossIndustryInvoice xmlns="urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100"><ExchangedDocumentContext><GuidelineSpecifiedDocumentContextParameter><ID>urn:cen.eu:en16931:2017</ID></GuidelineSpecifiedDocumentContextParameter></ExchangedDocumentContext><ExchangedDocument/><SupplyChainTradeTransaction/></CrossIndustryInvoice>`;
    const invoice = (level) => [
      'chromium/convert/html',
      [page('Invoice'), ['facturxXml', xml, 'a.xml'], ['facturxConformanceLevel', level]],
    ];
    const { bytes } = await made(...invoice('EN 16931'));
    expect([claimsOf(bytes), xmpOf(bytes)]).toEqual([
      expect.arrayContaining(['PDF/A-3b']),
      expect.stringContaining('>EN 16931<'),
    ]);
    expect((await send(...invoice('BASIC'))).status).toBe(400);
    const untagged = await send('pdfengines/convert', [pdf('a.pdf', 'A'), ['pdfua', 'true']]);
    expect([untagged.status, untagged.text]).toEqual([400, expect.stringContaining('no tags')]);
  });

  test('downloads files under the names that their answers give, with headers for their own origin alone', async () => {
    const { made, send } = await setUp();
    const seen = [];
    const serve = (text, name) => (request, response) => {
      seen.push(request.headers['x-token']);
      response.writeHead(200, name && { 'content-disposition': `attachment; filename="${name}"` }).end(pdfOf(text));
    };
    const other = await siteWith({ '/1.pdf': serve('first') });
    const { url } = await siteWith({
      '/a': serve('second', '2.pdf'),
      '/b': (_, response) => response.writeHead(302, { location: `${other.url}/1.pdf` }).end(),
    });
    const from = (...paths) => [
      [
        'downloadFrom',
        JSON.stringify(paths.map((path) => ({ url: url + path, extraHttpHeaders: { 'X-Token': 's3' } }))),
      ],
    ];
    expect([wordsOf((await made('pdfengines/merge', from('/a', '/b'))).bytes), seen]).toEqual([
      'first second',
      ['s3', undefined],
    ]);
    const failed = await send('pdfengines/merge', from('/a', '/gone'));
    expect([failed.status, failed.text]).toEqual([400, expect.stringMatching(/^downloadFrom\[1\].*404/)]);
  });
});

describe.each(databases)('on %s', (database) => {
  const setUp = share(database);

  test('a call that waits leaves a job with no file, link or event, also when it hangs up', async () => {
    const { t, api, made, jobOf } = await setUp();
    const held = await startHeldSite('<p>Held');
    const hangUp = new AbortController();
    const abandoned = fetch(`${t.app.url}/forms/chromium/convert/html`, {
      method: 'POST',
      headers: { authorization: `Bearer ${api.key}` },
      body: formWith(page(`<img src="${held.url}">`)),
      signal: hangUp.signal,
    }).catch(() => {});
    await held.until('asked');
    hangUp.abort();
    await abandoned;
    const [{ id }] = (await api.get('/v1/jobs')).data;
    expect(await api.get(`/v1/jobs/${id}?wait=60`)).toMatchObject({ status: 'cancelled', transient: true });

    const call = ['pdfengines/rotate', [pdf('a.pdf', 'A'), ['rotateAngle', '90']], { 'idempotency-key': 'same' }];
    await made(...call);
    const job = await jobOf(await made(...call));
    expect(job).toMatchObject({ status: 'succeeded', transient: true, outputs: [] });
    expect((await api.call('POST', '/v1/jobs', { tool: 'rotate', inputs: [{ job_id: job.id }] })).text).toContain(
      'only for the call that made it',
    );
    await expect.poll(() => storedFilesIn(t.env.PAPERHOOK_DATA_DIR), { timeout: 30_000 }).toEqual([]);
    expect(await eventsOf(api)).toEqual([]);
  });

  test('the file and the event of a webhook call are deliveries, and the event waits for the file', async () => {
    const { t, api, send, jobOf } = await setUp();
    const hooks = await startWebhookSite();
    hooks.status = 500;
    const call = [
      'pdfengines/flatten',
      [pdf('a.pdf', 'Sent')],
      {
        ...hooks.headers,
        'gotenberg-webhook-method': 'put',
        'gotenberg-webhook-extra-http-headers': '{"X-Secret": "s3"}',
        'gotenberg-output-filename': 'report',
        'gotenberg-trace': 'order-7',
        'idempotency-key': 'order-7',
      },
    ];
    const [answer, repeat] = [await send(...call), await send(...call)];
    expect([answer.status, repeat.status]).toEqual([204, 204]);
    await t.settle();
    hooks.status = 200;
    await t.advance(60_000);
    const arrivals = () => hooks.requests.map(({ method, path }) => `${method} ${path}`);
    expect(arrivals()).toEqual(['PUT /file', 'PUT /file', 'POST /events']);
    const { headers, body } = await hooks.at('/file');
    expect([wordsOf(body), headers]).toMatchObject([
      'Sent',
      { 'content-disposition': 'attachment; filename="report.pdf"', 'gotenberg-trace': 'order-7', 'x-secret': 's3' },
    ]);
    const job = await jobOf(answer);
    expect(JSON.parse((await hooks.at('/events')).body)).toEqual({
      event: 'webhook.success',
      correlationId: 'order-7',
      timestamp: job.finished_at,
    });
    expect(job.deliveries).toMatchObject([{ status: 'success' }, { status: 'success' }]);

    for (const { id } of job.deliveries) {
      await api.post(`/v1/deliveries/${id}/replay`);
      await t.settle();
    }
    expect(arrivals().slice(3)).toEqual(['PUT /file', 'POST /events']);
  });

  test('a job that fails is reported to the addresses for errors and events', async () => {
    const { t, send } = await setUp();
    const hooks = await startWebhookSite();
    expect((await send('pdfengines/flatten', [['files', 'No PDF', 'a.pdf']], hooks.headers)).status).toBe(204);
    await t.settle();
    const error = { status: 400, message: expect.stringContaining('"a.pdf"') };
    expect(Object.fromEntries(hooks.requests.map(({ path, body }) => [path, JSON.parse(body)]))).toEqual({
      '/error': error,
      '/events': { event: 'webhook.error', correlationId: expect.any(String), timestamp: expect.any(String), error },
    });
  });
});
