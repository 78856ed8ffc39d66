import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sharedServer } from '../../test/support/cli.js';
import { pageCount, pdfInfo, pdfText } from '../../test/support/pdf-judges.js';

const shared = sharedServer();
const { run, ok, json } = shared;
const at = (name) => join(shared.folder, name);
const write = (name, content) => writeFileSync(at(name), content);
const text = (name, options?) => pdfText(at(name), options).trim();

test('render and every tool, each on the output of the one before', { tags: 'slow' }, async () => {
  write('a.html', '<p>Alpha é</p><img src="logo.png">');
  const rendered = await run('render a.html --format Letter --no-strict');
  expect(rendered).toMatchObject({ code: 0, stdout: 'a.pdf\n', stderr: expect.stringMatching(/^warning: .*logo.png/) });
  expect(pdfInfo(at('a.pdf'))['Page size']).toContain('letter');
  write('b.html', '<h1>Beta</h1>');
  await ok('convert b.html -o b.pdf');
  await ok('merge b.pdf a.pdf -o new/both.pdf');
  expect(text('new/both.pdf')).toMatch(/Beta\s+Alpha é/);
  await ok('watermark new/both.pdf --text DRAFT --rotation 0 --pages 2 -o marked.pdf');
  expect([1, 2].map((page) => text('marked.pdf', { page }).includes('DRAFT'))).toEqual([false, true]);
  await ok('rotate marked.pdf --degrees 180 -o turned.pdf');
  expect(pdfInfo(at('turned.pdf'))['Page rot']).toBe('180');
  await ok('protect turned.pdf --password open --owner-password boss --permissions none -o locked.pdf');
  expect(pdfInfo(at('locked.pdf'), { password: 'open' }).Encrypted).toMatch(/^yes \(print:no/);
  expect(await run('compress locked.pdf -o no.pdf')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Give its password with --password. (password_required)'),
  });
  expect(existsSync(at('no.pdf'))).toBe(false);
  expect((await run('protect locked.pdf --password other')).stderr).toContain('with --current-password.');
  await ok('protect locked.pdf --current-password open --password other -o changed.pdf');
  expect(text('changed.pdf', { password: 'other' })).toContain('Beta');
  const mixed = await run('merge locked.pdf changed.pdf --password open');
  expect(mixed.stderr).toMatch(/does not open "changed.pdf".*paperhook unlock/);
  expect((await run('protect b.pdf --permissions print')).stderr).toMatch(
    /^error: --password: [^:]*--owner-password[^:]*$/,
  );
  await ok('unlock locked.pdf -o open.pdf', { env: { PAPERHOOK_PDF_PASSWORD: 'boss' } });
  const job = await json('compress - --level small -o small.pdf', { input: readFileSync(at('open.pdf')) });
  expect(pageCount(at(job.outputs[0].path))).toBe(2);
  expect(await ok(`extract ${job.id} --pages 1 -o -`)).toContain('Beta');
  await ok('convert small.pdf --pages 1 --dpi 20 -o page.png');
  expect(readFileSync(at('page.png')).subarray(1, 4).toString()).toBe('PNG');
  await ok('watermark b.pdf --image page.png -o stamped.pdf');
  expect(execFileSync('pdfimages', ['-list', at('stamped.pdf')]).toString()).toMatch(/^ +1 +0 image/m);

  write('steps.json', '[{"tool": "merge", "inputs": [{"upload": "new/both.pdf"}]}, {"tool": "compress"}]');
  await ok('rotate b.pdf --then @steps.json -o chain.pdf');
  expect(text('chain.pdf')).toMatch(/Beta\s+Beta\s+Alpha é/);
  write('steps.json', '[{"tool": "compress"}, {"tool": "rotate", "options": {"pages": 9}}]');
  expect((await run('rotate b.pdf --then @steps.json')).stderr).toContain('step 2 of --then: options.pages');

  const parts = (await ok('split new/both.pdf -o parts')).trim().split('\n');
  expect(parts.map((path) => text(path))).toEqual(['Beta', 'Alpha é']);
  await ok('split new/both.pdf --ranges 1,2 -o parts');
  expect(readdirSync(at('parts'))).toHaveLength(4);

  expect(await run('merge a.pdf b.pdf -o ./new/../a.pdf')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--force'),
  });
  expect(pageCount(at('a.pdf'))).toBe(1);
  await ok('merge a.pdf b.pdf -o a.pdf --force');
  expect(pageCount(at('a.pdf'))).toBe(2);
});

const INVOICE = '<p>{{ customer }} {{ zip }}: {{ (1000 / shares)|number_format(2) }} by {{ due|date("j M Y") }}</p>';
const ROWS =
  '\ufeffMarch;;;\r\n\r\nCustomer ;ZIP;Shares;Due\r\n../Zoë;01234;2,5;03/04/2024\r\n"Bob\r\nJr";9;0;25/04/2024\r\n;;;\r\n../zoe;7;1.000;01/05/2024\r\n';

test('a template is stored, changed, filled and deleted', { tags: 'slow' }, async () => {
  write('Letter.twig', '<p>Dear {{ name }}</p>');
  const id = (await ok('templates create Letter.twig --format A5')).trim();
  await ok('templates update letter - --landscape', { input: '<p>Hello {{ name }}</p>' });
  expect(await json(`templates show ${id}`)).toMatchObject({
    name: 'Letter',
    options: { format: 'A5', landscape: true },
  });
  expect(await ok('templates list')).toMatch(new RegExp(`${id} +Letter`));
  await ok('render Letter --data {"name":"<Ann>"} -o ann.pdf');
  expect(text('ann.pdf')).toBe('Hello <Ann>');

  await ok(`batch ${id} - -o all.zip`, { input: 'Name\nAnn\nBo\n' });
  execFileSync('python3', ['-m', 'zipfile', '-e', at('all.zip'), at('unzipped')]);
  expect(readdirSync(at('unzipped')).map((name) => [name, text(`unzipped/${name}`)])).toEqual([
    ['1.pdf', 'Hello Ann'],
    ['2.pdf', 'Hello Bo'],
  ]);
  await ok('templates delete Letter');
  expect((await shared.server.get('/v1/templates')).data).toEqual([]);
});

test("batch saves the good rows of a spreadsheet's CSV, and names the line of a bad one", async () => {
  write('invoice.twig', INVOICE);
  write('rows.csv', ROWS);
  const dry = await json('batch invoice.twig rows.csv --dry-run', { env: { PAPERHOOK_API_KEY: undefined } });
  expect(dry[0]).toEqual({
    line: 4,
    filename: '1.pdf',
    data: { customer: '../Zoë', zip: '01234', shares: '2.5', due: '2024-04-03' },
  });

  const { code, stdout, stderr } = await run('batch invoice.twig rows.csv --name customer -o invoices');
  expect([code, stdout]).toEqual([1, '2 PDFs in invoices; 1 row failed\n']);
  expect(stderr).toMatch(/3\/3, 1 failed\nerror: rows.csv, line 5: .*zero/i);
  expect(readdirSync(at('invoices')).map((name) => [name, text(`invoices/${name}`)])).toEqual([
    ['Zoë.pdf', '../Zoë 01234: 400.00 by 3 Apr 2024'],
    ['zoe.pdf', '../zoe 7: 1.00 by 1 May 2024'],
  ]);
  expect((await shared.server.get('/v1/templates')).data).toEqual([]);
});

test('a missing name fails unless strict is off, and a change of the template keeps that', {
  tags: 'slow',
}, async () => {
  write('Note.twig', '<p>Dear {{ name }}!</p>');
  expect(await run('render Note.twig -o note.pdf')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: Line 1 of the template: The data has no "name".*template_error/),
  });
  await ok('templates create Note.twig --no-strict');
  await ok('templates update Note Note.twig --format A5');
  expect((await json('templates show Note')).options).toEqual({ format: 'A5', strict: false });
  expect(await run('render Note -o note.pdf')).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^warning: .*"name"/),
  });
  expect(text('note.pdf')).toBe('Dear !');
  expect((await run('render Note --strict -o note.pdf')).code).toBe(1);
  await ok('templates update Note --strict');
  expect((await run('render Note -o note.pdf')).code).toBe(1);
  await ok('templates delete Note');
});

test('a local file whose image cannot be sent fails, and says what to do', async () => {
  write('logo.html', '<p>Logo</p><img src="images/logo.png">');
  const advice = /images\/logo.png.*add --no-strict.*resource_failed.*sent by paperhook render/s;
  for (const line of ['convert logo.html -o logo.pdf', 'batch logo.html - -o logos']) {
    expect(await run(line, { input: 'a\n1' })).toMatchObject({ code: 1, stderr: expect.stringMatching(advice) });
  }
  expect(existsSync(at('logo.pdf'))).toBe(false);
});

test('--scale and --attachments reach their tools', { tags: 'slow' }, async () => {
  write('tall.html', '<div style="height: 400mm">Top</div>End');
  await ok('render tall.html -o tall.pdf');
  await ok('render tall.html --scale 0.5 -o half.pdf');
  expect([pageCount(at('tall.pdf')), pageCount(at('half.pdf'))]).toEqual([2, 1]);
  execFileSync('qpdf', [at('tall.pdf'), '--add-attachment', at('tall.html'), '--', at('attached.pdf')]);
  const attachedTo = async (line) =>
    execFileSync('pdfdetach', ['-list', at((await ok(line)).split('\n')[0])]).toString();
  expect(await attachedTo('split attached.pdf -o bare')).not.toContain('tall.html');
  expect(await attachedTo('split attached.pdf --attachments -o full')).toContain('tall.html');
});

test('batch makes one PDF of the rows of an order, and none while their list has no column', async () => {
  write(
    'order.twig',
    '{{ order }} {{ paid ? "paid" : "open" }}: {{ items|column("name")|join("+") }} ' +
      '{{ -items|map(item => item.count * item.price)|sum|format_currency("USD") }}',
  );
  write('items.csv', 'Order;Paid;Name;Count;Price\nA;nein;Pen;2;1.000,25\nB;WAHR;Ink;1;3\nA;nein;Pad;1;0,50\n');
  expect(await run('batch order.twig items.csv -o orders')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--into items'),
  });
  expect(existsSync(at('orders'))).toBe(false);
  await ok('batch order.twig items.csv --group-by order --into items --name order -o orders');
  expect(readdirSync(at('orders')).map((name) => [name, text(`orders/${name}`)])).toEqual([
    ['A.pdf', 'A open: Pen+Pad -$2,001.00'],
    ['B.pdf', 'B paid: Ink -$3.00'],
  ]);
});

test('batch reads UTF-16 by its mark, and asks before it guesses another encoding', async () => {
  write('hello.twig', '{{ name }}');
  const dryRun = (input, more = '') => run(`batch hello.twig - --dry-run${more}`, { input });
  expect((await dryRun(Buffer.from('\ufeffname\tx\nZoë\t1', 'utf16le'))).stdout).toContain('Zoë');
  const latin = Buffer.from('name\nZoë', 'latin1');
  expect(await dryRun(latin)).toMatchObject({ code: 2, stderr: expect.stringMatching(/line 2.*--encoding/) });
  expect((await dryRun(latin, ' --encoding windows-1252')).stdout).toContain('Zoë');
});

test('batch and the list of batches count cancelled rows apart from failed ones', async () => {
  write('share.twig', '{{ 1 / shares }}');
  write('shares.csv', 'shares\n0\n2\n4\n');
  const batch = shared.start('batch share.twig shares.csv --wait-for 60000 -o shares'.split(' '));
  await batch.until(({ stderr }) => stderr.includes('1 failed'));
  const [{ id }] = (await shared.server.get('/v1/batches?limit=1')).data;
  await shared.server.delete(`/v1/batches/${id}`);

  const { code, stdout, stderr } = await batch.ended;
  expect([code, stdout]).toEqual([1, '0 PDFs in shares; 1 row failed; 2 rows cancelled\n']);
  expect(stderr).toMatch(/3\/3, 1 failed, 2 cancelled\nerror: shares.csv, line 2: .*\n$/);
  expect(await ok('batches list --limit 1')).toMatch(/items +failed +cancelled\n.* cancelled +3 +1 +2\n/i);
});

test('Ctrl-C cancels the job', async () => {
  const render = shared.start('render - --wait-for 60000 -o slow.pdf'.split(' '), { input: '<p>Slow</p>' });
  const latest = async () => (await shared.server.get('/v1/jobs?limit=1')).data[0]?.status;
  await expect.poll(latest, { timeout: 60_000 }).toMatch(/queued|running/);
  render.child.kill('SIGINT');
  expect((await render.ended).code).toBe(130);
  expect(await latest()).toBe('cancelled');
});
