import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toJson } from '../../client/raw-json.js';
import { prepareRows } from './prepare-rows.js';

const TEMPLATE = '{{ customer_name }} {{ zip }} {{ price|format_currency("EUR") }} {{ due|date }}';
const data = (csv, options = {}, template = TEMPLATE) =>
  JSON.parse(toJson(prepareRows('rows.csv', csv, template, options).map((row) => row.data)));
const column = (filter, cells, options = {}) =>
  data(['x;y', ...cells.map((cell) => `${cell};-`)].join('\n'), options, `{{ x${filter} }}`).map(({ x }) => x);

test.each([
  ['commas', 'customer_name,zip,price,due\nZoë,01234,1234.50,2024-03-15\nBo,9,5,2024-04-02'],
  ['semicolons', 'Customer Name;ZIP;Price;Due\r\nZoë;01234;1.234,50 €;15.03.2024\r\nBo;9;5;02.04.24\r\n'],
  ['tabs', 'customerName\tzip\tprice\tdue\nZoë\t01234\t$1,234.50\t3/15/2024\nBo\t9\t5\t4/2/2024'],
  ['a sep line', 'sep=:\ncustomer-name:zip:price:due\nZoë:="01234":1 234,50:March 15, 2024\nBo:9:5:2-Apr-24'],
  [
    'a title, units, gaps and a total',
    'Prices, by customer;;;;;\n\n; customer_name ;zip;;price;due\n;;-;;€;(day)\n;Zoë;01234;;1234,50;15/03/2024\n;;;;;\n;Bo;9;;5;02/04/2024 00:00\n;Total;;;1239,50;',
  ],
])('a file with %s gives the same rows as a clean one', (_name, csv) => {
  expect(data(csv)).toEqual([
    { customer_name: 'Zoë', zip: '01234', price: '1234.50', due: '2024-03-15' },
    { customer_name: 'Bo', zip: '9', price: '5', due: '2024-04-02' },
  ]);
});

test('what a template only prints, or parses itself, stays as it was typed', () => {
  const cells = ['1.234,50 €', '03/04/2024', '1,234', '007'];
  expect(column('', cells)).toEqual(cells);
  expect(column('|parse_number(",") * 2', cells)).toEqual(cells);
  expect(column('|parse_date("dmy")|date', cells)).toEqual(cells);
});

test('an ambiguous value is read as the rest of its column, or stops with its line and the option', () => {
  expect(column(' * 2', ['1,234', '2,5'])).toEqual([1.234, '2.5']);
  expect(column(' * 2', ['1,234', '2.5'])).toEqual(['1234', '2.5']);
  expect(() => column(' * 2', ['7', '1,234'])).toThrow(/line 3: "1,234" in x could mean 1234 or 1.234.*--decimal/);
  expect(() => column(' * 2', ['1,5', '2.5', '1,234'])).toThrow(/line 4/);
  expect(column(' * 2', ['1,234'], { decimal: '.' })).toEqual(['1234']);
  expect(() => column(' * 2', ['1.5'], { decimal: ',' })).toThrow(/line 2: "1.5"/);
  expect(() => column('|date', ['03/04/2024'])).toThrow(/line 2: "03\/04\/2024".*--date-order/);
  expect(column('|date', ['03/04/2024 9:30 pm', '2024-01-02T00:00:00+02:00'], { dateOrder: 'mdy' })).toEqual([
    '2024-03-04T21:30:00',
    '2024-01-02T00:00:00+02:00',
  ]);
});

test('a file that does not fit is refused with the cause', () => {
  expect(() => data('customer_name,price,due\na,1,2024-01-01')).toThrow(/no column for zip.*--set zip=/);
  expect(() => data('a,b\n1,2\n3,4,5', {}, '{{ a }}')).toThrow(/line 3: "5" has no column/);
  expect(() => data('a,b\n1,2\n"3,4\n5,6', {}, '{{ a }}')).toThrow(/line 3: a quotation mark/);
  expect(() => data('Name,NAME\n1,2', {}, '{{ name }}')).toThrow(/columns 1 and 2/);
  expect(() => data('a\n1', { name: 'x-{b}' }, '{{ a }}')).toThrow(/no column "b"/);
});

test('a template needs no column for what it sets, loops over, tests or gives a default', () => {
  const template = `{# {{ gone }} #}{% set tax = 2 %}{% for i, row in 1..3 %}{{ row.x }}{{ loop.index }}{% endfor %}
    {{ tax }} {{ note|default('a b') }} {% if ref %}{{ ref }}{% endif %} {{ 'now'|date }} {{ client.name|upper }} {{ shop }}
    {{ [1]|map(v => v * 2)|join }} {{ 1|format_number({fraction_digit: 2}, locale='de') }} {{ vip ? 'y' : 'n' }}`;
  expect(data('Client Name,Other Thing\nAnn,1', { set: { shop: 'S' } }, template)).toEqual([
    { shop: 'S', client: { name: 'Ann' }, other_thing: '1' },
  ]);
});

test('file names are single, distinct and portable', () => {
  const csv = `a,b\n../../x,1\nCON,1\nÅ/b.pdf,1\nå/B,1\n,1\n${'語'.repeat(200)},1`;
  const names = (name) => prepareRows('f', csv, '{{ a }}', { name }).map(({ filename }) => filename);
  expect(names('A')).toEqual(['x.pdf', 'CON_.pdf', 'Å-b.pdf', 'å-B-2.pdf', 'line-6.pdf', `${'語'.repeat(60)}.pdf`]);
  expect(names('n{#}-{b}')[1]).toBe('n2-1.pdf');
});

test('any text survives any delimiter, and each row knows its line', () => {
  const cell = fc.string({ unit: fc.constantFrom(...'ab0 ,;\t|"\né') }).map((text) => `<${text}>`);
  const rows = fc.array(fc.record({ a: cell, b: cell }), { minLength: 1 });
  fc.assert(
    fc.property(rows, fc.constantFrom(',', ';', '\t', '|'), (records, delimiter) => {
      const csv = stringify(records, { header: true, delimiter });
      const prepared = prepareRows('f', csv.replaceAll('\n', '\r\n'), '{{ a }}{{ b }}', {});
      expect(prepared.map((row) => ({ ...row.data }))).toEqual(records);
      expect(prepared.at(-1).line).toBe(stringify(records.slice(0, -1)).split('\n').length + 1);
    }),
    { seed: 7, numRuns: 200 },
  );
});
