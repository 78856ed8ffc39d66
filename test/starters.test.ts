import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sharedServer } from './support/cli.js';
import { judge, pageCount, pagePixels, pdfText } from './support/pdf-judges.js';
import { readInvoiceXml, scanCodes } from './support/read-invoice.js';

const shared = sharedServer();
const { ok, run } = shared;
const at = (path) => join(shared.folder, path);
const init = (name) => existsSync(at(name)) || ok(`templates init ${name} --starter ${name}`);
const fontsOf = (pdf) =>
  judge('pdffonts', pdf, (path) => [path])
    .stdout.toString()
    .match(/(?<=^[A-Z]{6}\+)\S+/gm);

test.each([
  ['invoice', 'lines.csv --group-by number', 3, 'Inter', /Total\s+€7,950.91/],
  ['certificate', 'people.csv', 2, 'Cormorant', /Alex Sample/],
  ['report', 'months.csv --group-by title', 2, 'Inter', /€689,150/],
])(
  'the %s prints on one page in its own font, from its sample and from its CSV',
  async (name, rows, count, font, text) => {
    await init(name);
    expect(await run(`render ${name} --data @${name}/sample.json -o ${name}.pdf`)).toMatchObject({
      code: 0,
      stderr: expect.not.stringContaining('warning'),
    });
    const pdf = at(`${name}.pdf`);
    expect(pageCount(pdf)).toBe(1);
    expect(pdfText(pdf, { layout: true })).toMatch(text);
    expect(fontsOf(pdf).filter((used) => !used.startsWith(font))).toEqual([]);
    await ok(`batch ${name} ${name}/${rows} -o ${name}-batch`);
    expect(readdirSync(at(`${name}-batch`))).toHaveLength(count);
  },
);

test('init replaces no file', async () => {
  await init('invoice');
  expect(await run('templates init invoice')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('already has files'),
  });
});

test("the certificate's code leads to its number, and the report's bars are as tall as their values", () => {
  expect(scanCodes(at('certificate.pdf'))).toBe('https://example.com/certificates/C-2030-001');
  const { width, height, data } = pagePixels(at('report.pdf'));
  const isBar = (x, y) => data.subarray((y * width + x) * 3, (y * width + x) * 3 + 3).join() === '15,92,99';
  const rowsWithBar = (x) =>
    Array.from({ length: height }, (_, y) => y).filter((y) => y > 250 && y < 450 && isBar(x, y));
  const [january, december] = [114, 520].map(rowsWithBar).map((rows) => rows.at(-1) - rows[0]);
  expect(december / january).toBeCloseTo(82_900 / 41_200, 0);
  expect(december).toBeGreaterThan(100);
});

const HEADER =
  'Number;Date;Customer name;Customer street;Customer postcode;Customer city;Customer country;Description;Quantity;Price;VAT rate;Unit';
async function makeInvoices(rows, output) {
  await init('invoice');
  writeFileSync(at('rows.csv'), [HEADER, ...rows].join('\n'));
  return run(`batch invoice rows.csv --group-by number --name number --then @invoice/factur-x.json -o ${output}`);
}

test('a long invoice repeats its head and footer, and its page and XML agree to the cent', {
  tags: 'slow',
}, async () => {
  const lines = Array.from({ length: 80 }, (_, n) => ({
    quantity: (n % 7) + 1,
    mils: n === 5 ? -20_005 : 1005 + n * 3335,
    permille: [190, 70, 55, 0][n % 4],
  }));
  const first = '7;15.03.2030;Łódź <&> "Sample" sp. z o.o.;Street 1;01234;Town;pl';
  const comma = (number) => String(number).replace('.', ',');
  const rows = lines.map(
    ({ quantity, mils, permille }, n) =>
      `${n ? ';;;;;;' : first};Item ${n};${quantity};${comma(mils / 1000)};${comma(permille / 10)} %;`,
  );
  expect(await makeInvoices(rows, 'long')).toMatchObject({ code: 0 });

  // In whole cents, with halves rounded away from zero.
  const rounded = (value, unit) => Math.sign(value) * Math.floor((Math.abs(value) + unit / 2) / unit);
  const sum = (values) => values.reduce((a, b) => a + b);
  const nets = lines.map(({ quantity, mils }) => rounded(quantity * mils, 10));
  const bases = [0, 1, 2, 3].map((rate) => sum(nets.filter((_, n) => n % 4 === rate)));
  const taxes = bases.map((basis, rate) => rounded(basis * lines[rate].permille, 1000));
  const total = sum([...nets, ...taxes]);
  const amounts = (cents) => cents.map((value) => (value / 100).toFixed(2));

  const pdf = at('long/7.pdf');
  const xml = readInvoiceXml(pdf);
  expect(xml('LineTotalAmount')).toEqual(amounts([...nets, sum(nets)]));
  expect(xml('BasisAmount')).toEqual(amounts(bases));
  expect(xml('CalculatedAmount')).toEqual(amounts(taxes));
  expect(xml('GrandTotalAmount')).toEqual(amounts([total]));
  expect(xml('CategoryCode', 'ApplicableHeaderTradeSettlement')).toEqual(['S', 'S', 'S', 'Z']);
  expect([xml('ChargeAmount')[5], xml('BilledQuantity')[5]]).toEqual(['20.005', '-6']);
  expect(xml('Name', 'BuyerTradeParty')).toEqual(['Łódź <&> "Sample" sp. z o.o.']);

  const printed = pdfText(pdf, { layout: true }).replace(/[€,]/g, '');
  expect(printed.match(/-?\d+\.\d\d$/gm)).toEqual(amounts([...nets, sum(nets), ...taxes, total]));
  const pages = pageCount(pdf);
  expect(pages).toBeGreaterThan(2);
  for (const [index, page] of printed.split('\f').slice(0, -1).entries()) {
    expect(/Description +Quantity/.test(page)).toBe(/Item \d/.test(page));
    expect(page).toMatch(new RegExp(`Example Studio GmbH · Musterstraße 1.*Page ${index + 1} of ${pages}`, 's'));
  }
  expect(scanCodes(pdf, pages)).toContain(`EUR${amounts([total])}`);
});

test('data that would make an invalid e-invoice fails its own invoice, with the cause', async () => {
  const rows = [
    '1;2030-03-15;Sample;Street;1;Town;Germany;Pen;1;1;19%;',
    '2;2030-03-15;;Street;1;Town;DE;Pen;1;1;19%;',
    '3;2030-03-15;Sample;Street;1;Town;DE;Pen;1;1;19%;crates',
    '4;;Sample;Street;1;Town;DE;Pen;1;1;19%;',
    '5;2030-03-15;Sample;Street;1;Town;DE;Pen;;1;19%;',
    '6;2030-03-15;Sample;Street;1;Town;DE;Pen;1;;19%;',
    '7;2030-03-15;Sample;Street;1;Town;DE;Gift;1;0;0%;',
    ';;;;;;;Pen;1;1;;',
  ];
  const { code, stderr } = await makeInvoices(rows, 'invalid');
  expect(code).toBe(1);
  expect(stderr).toMatch(
    /line 2: .*"Germany" is no ISO 3166 code.*line 3: .*no customer name.*line 4: .*"crates" has no code/s,
  );
  expect(stderr).toMatch(
    /line 5: .*has no date.*line 6: .*1 has no quantity.*line 7: .*1 has no price.*line 8: .*2 has no VAT rate/s,
  );
});

test("batch sends a step's local file with each item, and saves every output of the last step", {
  tags: 'slow',
}, async () => {
  await Promise.all(['certificate', 'report'].map(init));
  await ok('render report --data @report/sample.json -o appendix.pdf');
  const steps = [
    { tool: 'merge', inputs: [{ upload: 'appendix.pdf' }] },
    { tool: 'split', options: { ranges: ['1', '2'] } },
  ];
  writeFileSync(at('steps.json'), JSON.stringify(steps));
  await ok('batch certificate certificate/people.csv --name number --then @steps.json -o parts');
  const texts = readdirSync(at('parts')).map((name) => `${name} ${pdfText(readFileSync(at(`parts/${name}`)))}`);
  expect(texts).toEqual(
    [/001.*Alex Sample/s, /001.*sales report/s, /002.*Zoë Placeholder/s, /002.*sales report/s].map((text) =>
      expect.stringMatching(text),
    ),
  );
});
