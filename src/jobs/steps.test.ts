import fc from 'fast-check';
import { unzipSync } from 'fflate';
import office from 'officecrypto-tool';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { newCustomer } from '../../test/support/customers.js';
import {
  download,
  eventsOf,
  expectNothingLeftOver,
  formOf,
  pdfOf,
  render,
  shareApp,
  startHeldSite,
} from '../../test/support/jobs.js';
import { wordDocument } from '../../test/support/office-files.js';
import { pageCount, pdfInfo, pdfText, qpdf, qpdfJson } from '../../test/support/pdf-judges.js';
import { claimsOf } from '../../test/support/standard-pdf.js';
import { findOffice } from '../pdf/index.js';

const inline = (name: string, bytes: Uint8Array) => ({ name, base64: Buffer.from(bytes).toString('base64') });
const words = (pdf, options = {}) => pdfText(pdf, options).split(/\s+/).filter(Boolean);
const asFile = { accept: 'application/pdf' };
const newAccount = shareApp('sqlite');

describe('steps', () => {
  test('each gets the outputs before it and then its own inputs, and the job has one event and one credit', async () => {
    const { t } = await newAccount();
    const customer = await newCustomer(t, { monthly_limit: 10 });
    const job = await customer.post('/v1/jobs?wait=60', {
      ...render('<p>Letter</p>', { filename: 'offer' }),
      then: [
        { tool: 'merge', inputs: [inline('annex.pdf', pdfOf('Annex'))] },
        { tool: 'convert', options: { to: 'pdf' }, inputs: [{ name: 'terms.html', text: '<p>Größe</p>' }] },
        { tool: 'rotate', options: { pages: 'last' } },
      ],
    });
    expect(job).toMatchObject({
      tool: 'render',
      steps: ['render', 'merge', 'convert', 'rotate'],
      outputs: [{ name: 'offer.pdf', pages: 3 }],
    });
    expect(words(await download(job.outputs[0]))).toEqual(['Letter', 'Annex', 'Größe']);
    const events = await eventsOf(customer);
    expect(events.filter(({ type }) => type.startsWith('job.'))).toMatchObject([{ data: { steps: job.steps } }]);
    expect((await customer.get('/v1/usage/ledger')).data.filter(({ job_id }) => job_id)).toHaveLength(1);
    await expectNothingLeftOver(t);
  });

  test('a tool for one PDF runs on each, under distinct names', async () => {
    const { run } = await newAccount();
    const { outputs } = await run({
      tool: 'split',
      inputs: [inline('pay.pdf', pdfOf('One', 'Two'))],
      then: [{ tool: 'protect', options: { password: 'p', filename: 'slip' } }],
    });
    expect(outputs.map(({ name }) => name)).toEqual(['slip.pdf', 'slip-2.pdf']);
    expect(words(await download(outputs[1]), { password: 'p' })).toEqual(['Two']);
  });

  test('passwords and restrictions last through later steps', async () => {
    const { run } = await newAccount();
    const job = await run({
      tool: 'protect',
      options: { password: 'user', owner_password: 'owner', permissions: ['print'] },
      inputs: [inline('a.pdf', pdfOf('One', 'Two'))],
      then: [{ tool: 'split' }, { tool: 'rotate' }, { tool: 'merge' }],
    });
    const pdf = await download(job.outputs[0]);
    expect(() => pdfText(pdf)).toThrow(/password/i);
    expect(pdfInfo(pdf, { password: 'user' })).toMatchObject({
      Pages: '2',
      Encrypted: expect.stringMatching(/copy:no/),
    });
    expect(qpdfJson(pdf, { password: 'owner' }).encrypt.ownerpasswordmatched).toBe(true);
    expect(job.warnings).toEqual([]);
  });

  test.each([
    ['unlock', {}, undefined],
    ['protect', { password: 'new' }, 'new'],
  ])('no warning speaks of a password that %s then removes', async (tool, options, password) => {
    const { run } = await newAccount();
    const locked = qpdf(pdfOf('Secret'), ['--encrypt', 'old', 'old', '256', '--'], ['-']);
    const inputs = [{ ...inline('a.pdf', locked), password: 'old' }];
    const job = await run({ tool: 'rotate', inputs, then: [{ tool, options }] });
    expect(job.warnings).toEqual([]);
    expect(words(await download(job.outputs[0]), { password })).toEqual(['Secret']);
  });

  test.skipIf(!findOffice()).each([
    ['rotate', {}, /^yes .*AES-256/, /needs a password/],
    ['archive', { standard: 'pdfa-2b' }, /^no/, /were removed: the password/],
  ])(
    '%s treats an encrypted Word file as it does an encrypted PDF',
    { tags: 'slow' },
    async (tool, options, encrypted, warning) => {
      const { run } = await newAccount();
      const password = 'old';
      const word = await wordDocument('<w:p><w:r><w:t>Secret</w:t></w:r></w:p>');
      for (const input of [
        inline('a.docx', office.encrypt(word, { password, type: 'standard' })),
        inline('a.pdf', qpdf(pdfOf('Secret'), ['--encrypt', password, password, '256', '--'], ['-'])),
      ]) {
        const job = await run({
          tool: 'convert',
          options: { to: 'pdf' },
          inputs: [{ ...input, password }],
          then: [{ tool, options }],
        });
        const pdf = await download(job.outputs[0]);
        expect([words(pdf, { password }), pdfInfo(pdf, { password }).Encrypted]).toEqual([
          ['Secret'],
          expect.stringMatching(encrypted),
        ]);
        expect(job.warnings.filter((text) => text.includes('password'))).toEqual([expect.stringMatching(warning)]);
      }
    },
  );

  test('the text that OCR makes does not go out beside the protected PDF', async () => {
    const { run } = await newAccount();
    const { outputs } = await run({
      tool: 'extract',
      options: { kind: 'ocr', languages: ['eng'] },
      inputs: [inline('pay.pdf', pdfOf('Salary'))],
      then: [{ tool: 'protect', options: { password: 'p' } }],
    });
    expect(outputs.map(({ name }) => name)).toEqual(['pay.pdf']);
  });

  test('a warning names only the claims that the result lacks', async () => {
    const { run } = await newAccount();
    const archive = (options) => ({ tool: 'archive', options });
    const first = await run({ ...render('<p>A</p>'), then: [archive({ standard: 'pdfa-2b', accessible: true })] });
    const inputs = [{ job_id: first.id }, inline('annex.pdf', pdfOf('B'))];
    const job = await run({ tool: 'merge', inputs, then: [archive({ standard: 'pdfa-3b' })] });
    expect(claimsOf(await download(job.outputs[0]))).toEqual(['PDF/A-3b']);
    expect(job.warnings).toEqual([expect.stringMatching(/^The claim to PDF\/UA-1 was removed, because "annex.pdf"/)]);
  });

  test('a step after archive fails only if it ends the conformance', async () => {
    const { run } = await newAccount();
    const start = { tool: 'archive', options: { standard: 'pdfa-2b' }, inputs: [inline('a.pdf', pdfOf('A', 'B'))] };
    const parts = await Promise.all((await run({ ...start, then: [{ tool: 'split' }] })).outputs.map(download));
    expect(parts.map((part) => claimsOf(part))).toEqual([['PDF/A-2b'], ['PDF/A-2b']]);
    const merged = await run({ ...start, then: [{ tool: 'merge', inputs: start.inputs }] });
    expect(merged.error).toMatchObject({ code: 'not_conforming', step: 1 });
  });

  test('PDF/UA may be protected, and PDF/A may not', async () => {
    const { api, run } = await newAccount();
    const protect = { tool: 'protect', options: { owner_password: 'o', permissions: ['print'] } };
    const chain = (options) => ({ ...render('<p>A</p>'), then: [{ tool: 'archive', options }, protect] });
    const pdf = await download((await run(chain({ accessible: true }))).outputs[0]);
    expect([claimsOf(pdf), pdfInfo(pdf).Encrypted]).toEqual([['PDF/UA-1'], expect.stringMatching(/copy:no/)]);
    const refusal = await api.call('POST', '/v1/jobs', chain({ accessible: true, standard: 'pdfa-2b' }));
    expect(refusal.body.detail).toContain('then[1].tool: PDF/A forbids encryption');
  });

  test('a failure names its step and its input, and leaves no file', async () => {
    const { t, run } = await newAccount();
    const start = { tool: 'rotate', inputs: [inline('a.pdf', pdfOf('A'))] };
    const broken = await run({ ...start, then: [{ tool: 'compress' }, { tool: 'split', options: { ranges: ['4'] } }] });
    expect(broken.error).toMatchObject({ code: 'invalid_options', step: 2 });
    const twig = await run({ tool: 'render', options: { twig: '{{ a }}' }, then: [{ tool: 'compress' }] });
    expect(twig.error).toMatchObject({ code: 'template_error', step: 0, line: 1 });
    const missing = await run({ ...start, then: [{ tool: 'merge', inputs: [{ url: `${t.app.url}/none.pdf` }] }] });
    expect(missing.error).toMatchObject({ step: 1, message: expect.stringContaining('then[0].inputs[0]: "none.pdf"') });
    await expectNothingLeftOver(t);
  });

  test('what cannot work is refused on arrival, by its field', async () => {
    const { api } = await newAccount();
    const text = { tool: 'extract', options: { kind: 'text' } };
    const image = { name: 'a.png', text: '' };
    const refusals = [
      [[text, { tool: 'compress' }], 'then[1].tool: compress works on PDFs'],
      [[render('b')], 'then[0].tool: render can only be the first'],
      [[{ tool: 'seal' }], 'then[0].tool: must be one of'],
      [[{ tool: 'extract' }], 'then[0].options.kind'],
      [[{ tool: 'watermark' }], 'then[0].options.text'],
      [[{ tool: 'watermark', inputs: [image, image] }], 'then[0].inputs: watermark takes at most 1'],
      [[{ tool: 'merge', inputs: [{ text: 'a' }] }], 'then[0].inputs[0].name: is required'],
      [[{ tool: 'merge', inputs: [{ name: 'a', base64: 'data:a;base64,AA==' }] }], 'then[0].inputs[0].base64'],
      [[{ tool: 'merge', inputs: [{ document_id: 'doc_x' }] }], 'then[0].inputs[0].document_id'],
      [[{ tool: 'merge', inputs: Array(1001).fill(image) }], 'inputs: a job takes at most 1000'],
      [[{ tool: 'compress', then: [] }], 'then[0].then: unknown'],
      [Array(21).fill({ tool: 'compress' }), 'then: give at most 20'],
    ];
    for (const [then, detail] of refusals) {
      expect((await api.call('POST', '/v1/jobs', { ...render('a'), then })).body.detail).toContain(detail);
    }
    expect((await api.call('POST', '/v1/jobs', { ...render('a'), then: [text], save: true })).status).toBe(422);
    const batch = await api.call('POST', '/v1/batches', {
      items: [render('a'), { ...render('a'), then: [render('b')] }],
    });
    expect(batch.body.detail).toContain('items[1].then[0].tool');
    expect((await api.get('/v1/jobs')).data).toEqual([]);
  });

  test("a later step's uploads come from the form or by PUT, and its template gets the data as it was sent", async () => {
    const { api, run } = await newAccount();
    const then = [{ tool: 'merge', inputs: [{ upload: 'b.pdf' }] }];
    const formed = await run(formOf({ tool: 'rotate', then }, { 'a.pdf': pdfOf('A'), 'b.pdf': pdfOf('B') }));
    expect(words(await download(formed.outputs[0]))).toEqual(['A', 'B']);

    const template = await api.post('/v1/templates', { name: 'Number', html: '{{ n }}' });
    const body = `{"items": [{"tool": "rotate", "inputs": [{"upload": "a.pdf"}], "then": [{"tool": "merge",
      "inputs": [{"template_id": ${template.id}, "data": {"n": 12345678901234567890}}, {"upload": "b.pdf"}]}]}]}`;
    const batch = await api.post('/v1/batches', body);
    const [{ id }] = (await api.get(`/v1/batches/${batch.id}/items`)).data;
    await api.put(`/v1/jobs/${id}/inputs/2`, pdfOf('B'));
    await api.put(`/v1/jobs/${id}/inputs/0`, pdfOf('A'));
    const { outputs } = await api.get(`/v1/jobs/${id}?wait=60`);
    expect(words(await download(outputs[0]))).toEqual(['A', '12345678901234567890', 'B']);
  });

  test('any chain gives the pages that a model of its steps gives', async () => {
    const { t, run } = await newAccount();
    const effects = {
      split: (files) => files.flatMap((pages) => pages.map((page) => [page])),
      merge: (files, annex) => [[...files.flat(), annex]],
      rotate: (files, annex) => [...files, [annex]],
      compress: (files) => files,
    };
    const chains = fc.array(fc.constantFrom(...Object.keys(effects)), { minLength: 1, maxLength: 5 });
    for (const tools of fc.sample(chains, { seed: 14, numRuns: 8 })) {
      const then = tools.map((tool, at) => ({
        tool,
        inputs: effects[tool].length > 1 ? [inline('annex.pdf', pdfOf(`X${at}`))] : [],
      }));
      const { outputs } = await run({ tool: 'compress', inputs: [inline('a.pdf', pdfOf('A', 'B'))], then });
      const files = await Promise.all(outputs.map(async (output) => words(await download(output))));
      expect(files).toEqual(tools.reduce((model, tool, at) => effects[tool](model, `X${at}`), [['A', 'B']]));
      expect(new Set(outputs.map(({ name }) => name)).size).toBe(outputs.length);
    }
    await expectNothingLeftOver(t);
  });

  test('a metered test key gets its mark on every page, however the chain ends', async () => {
    const { t } = await newAccount();
    const customer = await newCustomer(t, { monthly_limit: 10 });
    const tester = t.withKey((await customer.post('/v1/keys', { name: 'Test', mode: 'test' })).key);
    const blank = inline('blank.pdf', pdfOf(' '));
    const run = async (...then) => {
      const job = await tester.post('/v1/jobs?wait=60', { tool: 'rotate', inputs: [blank], then });
      expect(job.error).toBeNull();
      return Promise.all(job.outputs.map(download));
    };
    const [merged] = await run(
      { tool: 'split' },
      { tool: 'merge', inputs: [blank] },
      { tool: 'protect', options: { password: 'p' } },
    );
    expect(words(merged, { password: 'p' }).join('').split('').sort().join('')).toBe('EESSTTTT');
    const images = await run({ tool: 'convert', options: { to: 'png', dpi: 20 }, inputs: [blank] });
    expect(images).toHaveLength(2);
    for (const image of images) expect((await sharp(image).stats()).channels[0].min).toBeLessThan(230);
    const [archived] = await run({ tool: 'archive', options: { standard: 'pdfa-1b' } }, { tool: 'compress' });
    expect([claimsOf(archived), words(archived).join('').length]).toEqual([['PDF/A-1b'], 4]);
    expect(await run({ tool: 'extract', options: { kind: 'ocr', languages: ['eng'] } })).toHaveLength(2);
  });
});

describe('Accept: application/pdf', () => {
  test('answers the file, or a ZIP of several, and the job still has its event', async () => {
    const { api } = await newAccount();
    const one = await api.call('POST', '/v1/jobs', render('<p>Hello</p>', { filename: 'hi' }), asFile);
    expect([one.status, one.headers.get('content-type'), words(one.bytes)]).toEqual([
      200,
      'application/pdf',
      ['Hello'],
    ]);
    expect(one.headers.get('content-disposition')).toContain('hi.pdf');
    expect(await eventsOf(api)).toMatchObject([
      { type: 'job.completed', data: { id: one.headers.get('paperhook-job-id') } },
    ]);

    const several = await api.call('POST', '/v1/jobs', formOf({ tool: 'split' }, { 'a.pdf': pdfOf('A', 'B') }), asFile);
    const files = Object.entries(unzipSync(several.bytes)).map(([name, bytes]) => [name, pageCount(bytes)]);
    expect(files).toEqual([
      ['a-1.pdf', 1],
      ['a-2.pdf', 1],
    ]);
  });

  test.each(['*/*', 'application/json, application/pdf', 'application/pdf;q=0.5, application/json', 'text/html'])(
    'but %s gets the job',
    async (accept) => {
      const { api } = await newAccount();
      const job = { tool: 'rotate', inputs: [inline('a.pdf', pdfOf('A'))] };
      expect(await api.post('/v1/jobs', job, { accept })).toMatchObject({ object: 'job' });
    },
  );

  test('a failure is a problem, and so is an upload that could never come', async () => {
    const { api } = await newAccount();
    const job = { ...render('a'), then: [{ tool: 'merge', inputs: [{ name: 'a.pdf', text: 'No PDF' }] }] };
    const { status, headers, body } = await api.call('POST', '/v1/jobs', job, asFile);
    expect([status, body]).toMatchObject([
      422,
      { code: 'unsupported_file', step: 1, job_id: headers.get('paperhook-job-id') },
    ]);
    const later = await api.call('POST', '/v1/jobs', { tool: 'rotate', inputs: [{ upload: 'a.pdf' }] }, asFile);
    expect(later.body.detail).toContain('send each upload in this call');
  });

  test('a wait that runs out is a 504, and the same key then gets the file of the same job', async () => {
    const { t, api } = await newAccount();
    const held = await startHeldSite();
    const headers = { ...asFile, 'idempotency-key': 'once' };
    const waiting = api.call('POST', '/v1/jobs?wait=5', held.job, headers);
    await held.until('asked');
    await t.clock.advance(5000);
    const first = await waiting;
    expect([first.status, first.body.code]).toEqual([504, 'still_running']);
    held.release();
    const second = await api.call('POST', '/v1/jobs?wait=5', held.job, headers);
    expect([second.headers.get('paperhook-job-id'), words(second.bytes)]).toEqual([first.body.job_id, ['Held']]);
  });
});
