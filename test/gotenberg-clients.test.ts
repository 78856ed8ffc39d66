// Programs that were written for Gotenberg, against the built server.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  Chromiumly,
  HtmlConverter,
  HtmlScreenshot,
  LibreOffice,
  MarkdownConverter,
  PDFEngines,
  System,
  UrlConverter,
} from 'chromiumly';
import { unzipSync } from 'fflate';
import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { findOffice } from '../src/pdf/index.js';
import { startAnyServer, startBuiltServer } from './support/built-server.js';
import { formWith, startWebhookSite, storedFilesIn } from './support/gotenberg.js';
import { API_KEY, newInstallation, temporaryFolder } from './support/installation.js';
import { pdfOf, startHeldSite } from './support/jobs.js';
import { wordDocument } from './support/office-files.js';
import { judge, pdfInfo, pdfText } from './support/pdf-judges.js';
import { startSite } from './support/site.js';
import { claimsOf } from './support/standard-pdf.js';

const wordsOf = (bytes, access = {}) => pdfText(bytes, access).trim().split(/\s+/).join(' ');
const imagesIn = (pdf) =>
  judge('pdfimages', pdf, (path) => ['-list', path])
    .stdout.toString()
    .trim()
    .split('\n').length - 2;
const picture = await sharp({ create: { width: 30, height: 30, channels: 3, background: '#c00' } })
  .png()
  .toBuffer();
const letter = await wordDocument('<w:p><w:r><w:t>Dear reader</w:t></w:r></w:p>');

describe('one server', () => {
  const cleanUps = [];
  const cleanUp = (step) => cleanUps.unshift(step);
  let server: Awaited<ReturnType<typeof startAnyServer>>;
  let folder: string;
  beforeAll(async () => {
    server = await startAnyServer(await newInstallation('sqlite', cleanUp), { cleanUp });
    folder = temporaryFolder(cleanUp);
    Chromiumly.configure({ endpoint: server.url, username: 'app', password: API_KEY });
  });
  afterAll(async () => {
    for (const step of cleanUps) await step();
  });
  const saved = (name, bytes) => {
    writeFileSync(join(folder, name), bytes);
    return join(folder, name);
  };

  describe('with chromiumly', () => {
    test('prints HTML, Markdown and a url, and takes a screenshot', async () => {
      const html = Buffer.from('<img src="logo.png"><p>Invoice');
      const assets = [{ file: picture, name: 'logo.png' }];
      const footer = Buffer.from(
        '<html><body style="font-size: 10px">Page <span class="pageNumber"></span></body></html>',
      );
      const properties = {
        size: { width: '148mm', height: '210mm' },
        margins: { top: 1, right: 1, bottom: 1, left: 1 },
      };
      const pdf = await new HtmlConverter().convert({
        html,
        assets,
        footer,
        properties,
        metadata: { Author: 'Accounts' },
      });
      expect([wordsOf(pdf), imagesIn(pdf), pdfInfo(pdf)]).toMatchObject([
        'Invoice Page 1',
        1,
        { Author: 'Accounts', 'Page size': expect.stringMatching(/^4(19|20)\S* x 59[45]/) },
      ]);

      const markdown = { html: Buffer.from('{{ toHTML "file.md" }}'), markdown: Buffer.from('# Notes\n\n*Café*') };
      expect(wordsOf(await new MarkdownConverter().convert(markdown))).toBe('Notes Café');

      const site = await startSite({ '/': 'A site' });
      onTestFinished(site.close);
      expect(wordsOf(await new UrlConverter().convert({ url: site.url, userPassword: 'pw' }), { password: 'pw' })).toBe(
        'A site',
      );

      const shot = await new HtmlScreenshot().capture({
        html,
        assets,
        properties: { format: 'webp', width: 300, height: 200 },
      });
      expect(await sharp(shot).metadata()).toMatchObject({ format: 'webp', width: 300, height: 200 });
      expect(JSON.parse(await System.getHealth()).status).toBe('up');
    });

    test('merges, splits, and writes and reads metadata and bookmarks', async () => {
      const merged = await PDFEngines.merge({ files: [saved('a.pdf', pdfOf('one')), saved('b.pdf', pdfOf('two'))] });
      const files = [saved('both.pdf', merged)];
      const parts = unzipSync(await PDFEngines.split({ files, options: { mode: 'intervals', span: '1' } }));
      expect(Object.values(parts).map((part) => wordsOf(part))).toEqual(['one', 'two']);

      const metadata = {
        Title: 'Both',
        Keywords: ['a', 'b'],
        CreationDate: '2030-01-02T03:04:05+01:00',
        Order: 'A-17',
      };
      saved('both.pdf', await PDFEngines.writeMetadata({ files, metadata }));
      const bookmarks = [{ title: 'One', page: 1, children: [{ title: 'Two', page: 2 }] }];
      saved('both.pdf', await PDFEngines.writeBookmarks({ files, bookmarks }));
      expect(Object.values(JSON.parse(await PDFEngines.readMetadata({ files })))).toMatchObject([
        { ...metadata, CreationDate: '2030:01:02 03:04:05+01:00', PageCount: 2 },
      ]);
      expect(Object.values(JSON.parse(await PDFEngines.readBookmarks(files)))).toEqual([bookmarks]);
      await expect(PDFEngines.flatten([saved('bad.pdf', 'No PDF')])).rejects.toThrow('Status: 400');
    });

    test.skipIf(!findOffice())('converts an Office file to a webhook', async () => {
      const hooks = await startWebhookSite();
      const [webhookUrl, webhookErrorUrl] = Object.values(hooks.headers);
      await LibreOffice.convert({ files: [saved('letter.docx', letter)], webhook: { webhookUrl, webhookErrorUrl } });
      const { headers, body } = await hooks.at('/file');
      expect([headers['content-disposition'], wordsOf(body)]).toEqual([
        expect.stringMatching(/\.docx\.pdf"$/),
        'Dear reader',
      ]);
    });
  });

  // Its client names each file's field after the file, and it asks for PDF/A-2b by default.
  describe('with the requests of Paperless-ngx', () => {
    async function post(route, fields, files) {
      const form = formWith(
        ['pdfa', 'PDF/A-2b'],
        ...Object.entries(fields),
        ...Object.entries(files).map(([name, bytes]) => [name, bytes, name]),
      );
      const answer = await server.call('POST', `/forms/${route}`, form, {
        authorization: `Basic ${btoa(`paperless:${API_KEY}`)}`,
      });
      expect([answer.status, answer.status === 200 || answer.text]).toEqual([200, true]);
      expect(claimsOf(answer.bytes)).toEqual(['PDF/A-2b']);
      return answer.bytes;
    }

    test.skipIf(!findOffice())('converts an Office file', async () => {
      expect(wordsOf(await post('libreoffice/convert', { updateIndexes: 'false' }, { 'Письмо 7.docx': letter }))).toBe(
        'Dear reader',
      );
    });

    test("prints a mail's text and its HTML, and merges them", async () => {
      const margins = Object.fromEntries(['Top', 'Bottom', 'Left', 'Right'].map((side) => [`margin${side}`, '0.1in']));
      const paper = { ...margins, paperWidth: '8.27', paperHeight: '11.7', scale: '1.0' };
      const text = await post('chromium/convert/html', paper, {
        'index.html': '<link href="output.css" rel="stylesheet"><p>Subject: Grüße</p><p class="unused">Hidden</p>',
        'output.css': '.unused { display: none }',
      });
      // Its attachments come without an extension, and a mail often names a picture that it lacks.
      const html = await post('chromium/convert/html', paper, {
        cidlogoexample: picture,
        cid: '',
        'index.html': '<p>See you</p><img src="cidlogoexample"><img src="cid:lost" width="0">',
      });
      const mail = await post('pdfengines/merge', {}, { '00001_email_as_pdf.pdf': text, '00002_html.pdf': html });
      expect([wordsOf(mail), pdfInfo(mail).Pages, pdfInfo(mail)['Page size']]).toEqual([
        'Subject: Grüße See you',
        '2',
        expect.stringContaining('(A4)'),
      ]);
      expect(judge('pdfimages', mail, (path) => ['-list', path]).stdout.toString()).toMatch(/image +30 +30/);
    });
  });
});

test('after a SIGKILL, the PDF of a call that got its 204 arrives, and that of a call that waited is not kept', {
  tags: 'chaos',
}, async () => {
  const env = { ...(await newInstallation('sqlite')), PAPERHOOK_CONCURRENCY: '2' };
  const [hooks, held] = [await startWebhookSite(), await startHeldSite('body::after { content: "styled" }')];
  const form = () => formWith(['files', `<link rel="stylesheet" href="${held.url}"><p>Durable`, 'index.html']);
  const first = await startBuiltServer(env);
  const waiting = first.call('POST', '/forms/chromium/convert/html', form()).catch(() => 'cut off');
  await held.until('asked');
  const { status } = await first.call('POST', '/forms/chromium/convert/html', form(), hooks.headers);
  await first.kill('SIGKILL');
  expect([status, await waiting, hooks.requests]).toEqual([204, 'cut off', []]);

  held.release();
  const second = await startBuiltServer(env);
  expect(wordsOf((await hooks.at('/file')).body)).toContain('Durable');
  expect(JSON.parse((await hooks.at('/events')).body).event).toBe('webhook.success');
  const waited = (await second.get('/v1/jobs')).data.find(({ transient }) => transient);
  expect(waited).toMatchObject({ status: 'cancelled', outputs: [] });
  await second.kill('SIGTERM');
  expect(storedFilesIn(env.PAPERHOOK_DATA_DIR)).toHaveLength(1);
});
