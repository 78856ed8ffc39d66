import { afterAll, expect, test } from 'vitest';
import { createTemplateSandbox } from './index.js';

const sandbox = createTemplateSandbox({ concurrency: 1 });
afterAll(() => sandbox.close());

const data = JSON.stringify({
  name: 'Ann',
  nothing: null,
  customer: { city: 'Oslo', phone: null },
  lines: [{ net: 5 }, { Net: 7 }],
  none: [],
});
const fill = (parts, strict?) =>
  sandbox.fill(typeof parts === 'string' ? { html: parts } : parts, data, { timeoutMs: 60_000 }, strict);

test.each([
  ['{{ gone }}', 'gone', ''],
  ['{{ gone|raw }}', 'gone', ''],
  ['{% autoescape false %}{{ gone }}{% endautoescape %}', 'gone', ''],
  ['{{ customer.zip }}', 'customer.zip', ''],
  ['{{ gone.address.zip }}', 'gone.address.zip', ''],
  ['{{ nothing.zip }}', 'nothing.zip', ''],
  ['{{ name.first }}', 'name.first', ''],
  ['{{ lines[2].net }}', 'lines.2.net', ''],
  ['{{ customer[gone] }}', 'gone', ''],
  ['{{ attribute(customer, "zip") }}', 'customer.zip', ''],
  ['{{ _context["Unit price"] }}', 'Unit price', ''],
  ['{{ gone|upper|trim|nl2br }}', 'gone', ''],
  ['{{ gone|length + 1 }}', 'gone', '1'],
  ['{{ "Dear " ~ gone }}', 'gone', 'Dear '],
  ['{{ "Dear #{gone}"|default("x") }}', 'gone', 'Dear '],
  ['{{ "%s!"|format(gone) }}', 'gone', '!'],
  ['{{ "a"|replace({a: gone}) }}', 'gone', ''],
  ['{% apply replace({a: gone}) %}ab{% endapply %}', 'gone', 'b'],
  ['{{ [name, gone]|join("/") }}', 'gone', 'Ann/'],
  ['{{ [gone]|first }}', 'gone', ''],
  ['{{ {a: [gone]}|json_encode|raw }}', 'gone', '{"a":[null]}'],
  ['{{ {(gone): 1}|length }}', 'gone', '1'],
  ['{{ max(1, gone) }}', 'gone', '1'],
  ['{{ 1.5|format_number(locale=gone) }}', 'gone', '1.5'],
  ['{{ nothing|default(gone) }}', 'gone', ''],
  ['{{ nothing ?? gone }}', 'gone', ''],
  ['{{ name ? gone : "x" }}', 'gone', ''],
  ['{% set a = gone %}\n{% set b = a ~ "!" %}{{ b }}', 'gone', '!'],
  ['{% set a %}{{ gone }}{% endset %}{{ a }}', 'gone', ''],
  ['{% with {a: gone} %}{{ a }}{% endwith %}', 'gone', ''],
  ['{% macro m(v) %}{{ v.zip }}{% endmacro %}{{ _self.m(gone) }}', 'gone.zip', ''],
  ['{% macro m() %}{{ name }}{% endmacro %}{{ _self.m() }}', 'name" inside this macro', ''],
  ['{% for l in lines %}{{ l.net }}{% endfor %}', 'l.net", but it has "Net', '5'],
  ['{% set kept = lines|filter(l => l.net) %}{{ kept|length }}', 'l.net", but it has "Net', '1'],
  ['{% for l in gone %}x{% else %}y{% endfor %}', 'gone', 'y'],
  ['{% for l in gone|filter(l => l)|sort|batch(2) %}x{% endfor %}', 'gone', ''],
  ['{% for l in none|merge(customer.orders) %}x{% endfor %}', 'customer.orders', ''],
  ['{% for l in name %}x{% endfor %}', 'Ann" is not a list', ''],
])('%j fails, or without strict warns', async (html, named, printed) => {
  const error = await fill(`\n${html}`).catch((error) => error);
  expect(error).toMatchObject({ code: 'template_error', place: { part: 'template', line: 2 } });
  expect(error.message).toContain(`"${named}`);
  expect(await fill(`\n${html}`, false)).toEqual({ html: `\n${printed}`, warnings: [error.message] });
});

test.each([
  ['{{ nothing }}{{ customer.phone|upper }}{% for a in nothing %}x{% endfor %}{{ nothing|sum }}', '0'],
  ['{{ gone|default("a") }}{{ gone.deep.er|default("b") }}{{ gone|upper|trim|default("c") }}{{ gone|default }}', 'abc'],
  ['{{ name|default(gone) }}{{ name ?? gone }}{{ gone ?? "a" }}{{ gone.deep ?? "b" }}{{ gone ?: "c" }}', 'AnnAnnabc'],
  ['{% if gone %}{{ gone }}{% elseif gone.deep|length > 0 or gone == "a" %}x{% else %}a{% endif %}', 'a'],
  [
    '{{ gone is defined ? "x" : "a" }}{{ gone is null }}{{ gone is empty }}{{ gone is iterable }}{{ 1 in gone }}',
    'a11',
  ],
  ['{% set a = gone %}{% if a %}{{ a }}{% endif %}{{ a|default("a") }}{{ a ?? "b" }}{{ a is defined }}', 'ab1'],
  ['{% macro m(v, w) %}{% if v %}{{ v }}{% endif %}{{ w }}{% endmacro %}{{ _self.m(gone) }}', ''],
  ['{% macro m(o) %}{{ o.a }}{{ o.b|default("b") }}{% endmacro %}{{ _self.m({a: name, b: gone}) }}', 'Annb'],
  ['{{ [name, gone]|filter(v => v)|join("/") }}{% for v in [gone] %}{{ v ?: "-" }}{% endfor %}', 'Ann-'],
  ['{{ lines|map(l => l.net|default(0))|sum }} {{ lines|filter(l => l.net is defined)|column("net")|sum }}', '5 5'],
  ['{{ lines|map(l => l.net ?? l.Net)|sum }} {{ lines|filter(l => not l.void)|map(l => l.free ? 0 : 1)|sum }}', '12 2'],
  ['{{ gone|default([])|sum }}{{ none|column("net")|sum }}{% for l in gone ?? [] %}x{% endfor %}', '00'],
])('%j needs none of what it lacks', async (html, printed) => {
  expect(await fill(html)).toEqual({ html: printed, warnings: [] });
});

test.each([
  ['gone|sum', '"gone"'],
  ['gone|map(l => l.net)|sum', '"gone"'],
  ['gone|column("net")|join', '"gone"'],
  ['gone|reduce((total, l) => total + l.net)', '"gone"'],
  ['customer.orders|filter(l => l.net)|slice(0, 2)|sum', '"customer.orders"'],
  ['lines|column("net")|sum', '"net", but it has "Net". Spell it the same in the template and the data. Item 2'],
  ['lines|map(l => l.net)|sum', '"l.net", but it has "Net". Spell it'],
  ['lines|map(l => l.tax)|sum', '"l.tax". Send it, or add |default. Item 1'],
  ['lines|filter(l => l.net > 0)|column("net")|sum', '"l.net", but it has "Net"'],
  ['lines|map(l => l.net ?: 0)|sum', '"l.net", but it has "Net"'],
  ['lines|reduce((total, l) => l.net > 0 ? total + l.net : total)', '"l.net", but it has "Net"'],
  ['lines|map(l => l.net|upper)|join', '"l.net"'],
  ['lines|map(l => {n: l.net})|column("n")|join', '"l.net"'],
  ['lines|reduce((total, l) => total + l.net)', '"l.net"'],
  ['lines|reduce((most, l) => max(most, l.net))', '"l.net"'],
  ['[1, gone]|sum', '"gone"'],
  ['[1, ...gone]|sum', '"gone"'],
  ['gone * 2', '"gone"'],
  ['-gone|format_currency("EUR")', '"gone"'],
  ['gone|date', '"gone"'],
])('%s fails whatever strict says', async (expression, named) => {
  for (const strict of [true, false]) {
    await expect(fill(`\n{{ ${expression} }}`, strict)).rejects.toMatchObject({
      code: 'template_error',
      message: expect.stringContaining(`Line 2 of the template: The data has no ${named}`),
    });
  }
});

test('each missing name is one warning with its part, up to a limit', async () => {
  const parts = { html: '{% for n in 1..9 %}{{ a ~ b }}{% endfor %}', header: '{{ c }}', footer: '\n{{ a }}' };
  expect((await fill(parts, false)).warnings.map((warning) => warning.split('.')[0])).toEqual([
    'Line 1 of the template: The data has no "a"',
    'Line 1 of the template: The data has no "b"',
    'Line 1 of the header: The data has no "c"',
    'Line 2 of the footer: The data has no "a"',
  ]);
  await expect(fill({ ...parts, html: 'a' })).rejects.toMatchObject({ place: { part: 'header', line: 1 } });
  expect((await fill('{% for n in 1..999 %}{{ customer[n] }}{% endfor %}', false)).warnings).toHaveLength(100);
});
