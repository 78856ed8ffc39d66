import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { createTemplateSandbox } from './index.js';

const sandbox = createTemplateSandbox({ concurrency: 1 });
afterAll(() => sandbox.close());

const data = {
  risky: `<b a='1'>&"\n`,
  items: [
    { name: 'Pen', price: '10', quantity: '2' },
    { name: 'Ink', price: '9.50', quantity: 2 },
  ],
  none: [],
  rates: { 19: 'full', 'Unit price': 3 },
  nothing: null,
};
const escaped = '&lt;b a=&#039;1&#039;&gt;&amp;&quot;\n';
const fill = async (html, more = {}, strict = true) =>
  (await sandbox.fill({ html }, JSON.stringify({ ...data, ...more }), { timeoutMs: 60_000 }, strict)).html;
const refusal = (html, more = {}) =>
  fill(html, more).then(
    (text) => `printed ${text}`,
    (error) => `${error.code}: ${error.message}`,
  );

describe('escaping', () => {
  test.each([
    '{{ risky }}',
    '{{ risky|e }}',
    '{{ risky|e|e }}',
    '{{ nothing ?? risky }}',
    '{{ nothing ? "a" : risky }}',
    '{{ missing|default(risky) }}',
    '{{ "#{risky}" }}',
    '{{ [risky]|join }}',
    '{{ "%s"|format(risky) }}',
    '{% block a %}{{ risky }}{% endblock %}',
    '{% macro m(v) %}{{ v }}{% endmacro %}{{ _self.m(risky) }}',
    '{% macro m(v) %}{{ v }}{% endmacro %}{% from _self import m %}{{ m(risky) }}',
    '{% set kept %}{{ risky }}{% endset %}{{ kept }}',
    '{% apply lower %}{{ risky }}{% endapply %}',
    '{% apply replace({x: risky}) %}x{% endapply %}',
  ])('%s escapes data exactly once', async (html) => {
    expect(await fill(html)).toBe(escaped);
  });

  test.each([
    ['{{ risky|raw }}', data.risky],
    ['{% autoescape false %}{{ risky }}{% endautoescape %}', data.risky],
    ['{{ risky|nl2br }}', escaped.replace('\n', '<br />\n')],
    ['{{ risky|spaceless }}', escaped.trim()],
    ['{% set kept %}<hr>{% endset %}{{ kept }}', '<hr>'],
    ['{% set text = "<hr>" %}{{ text }}', '&lt;hr&gt;'],
    ['{% apply spaceless %}<p> <i>{{ "&" ~ 1 }}</i> </p>{% endapply %}', '<p><i>&amp;1</i></p>'],
    ['{{ {a: ["</script>"]}|json_encode|raw }}', '{"a":["\\u003c/script>"]}'],
  ])('%s', async (html, expected) => {
    expect(await fill(html)).toBe(expected);
  });

  test('data is never read as a template', async () => {
    expect(await fill('{{ text }}', { text: '{{ 1 + 1 }}' })).toBe('{{ 1 + 1 }}');
  });
});

describe("Twig's meaning", () => {
  test.each([
    ['[{{ null|upper }}{{ missing|lower|title|capitalize|trim|striptags|nl2br|raw }}{{ missing.deep.er }}]', '[]'],
    ['{{ missing|length }} {{ missing|join }}{{ missing|keys|length }} {{ missing.a is null }}', '0 0 1'],
    ['{{ nothing is defined }}/{{ missing is defined }}/{{ items[0].name is defined }}', '1//1'],
    ['{{ none ? "y" : "n" }}{{ "0" ? "y" : "n" }}{{ not none }}{{ (none or "0") ? "y" : "n" }}', 'nn1n'],
    ['{{ rates[19] }} {{ rates["19"] }} {{ rates["Unit price"] }} {{ items["1"].name }}', 'full full 3 Ink'],
    ['{{ _context["risky"]|length }}', '12'],
    ['{% for i in items %}{{ loop.index }}{{ i.name }}{{ loop.last ? "." : "," }}{% endfor %}', '1Pen,2Ink.'],
    ['{% set t = 0 %}{% for i in items %}{% set t = t + i.price * i.quantity %}{% endfor %}{{ t }}', '39'],
    ['{{ items|map(i => i.price * i.quantity)|sum }} {{ items|reduce((t, i) => t + i.price) }}', '39 19.5'],
    ['{% set i = "kept" %}{{ items|filter(i => i.price > 9.5)|column("name")|join }} {{ i }}', 'Pen kept'],
    [
      '{{ [10, 9, 9, "100"]|sort|join(",") }} {{ max("9", "10") }} {{ min(items|column("price")) }}',
      '9,9,10,100 10 9.50',
    ],
    ['{{ items|sort((a, b) => a.price <=> b.price)|column("name")|join(", ", " and ") }}', 'Ink and Pen'],
    [
      '{{ "10" > "9" }}/{{ "abc" == 0 }}/{{ "1.50" == 1.5 }}/{{ missing > 0 }}/{{ "" > 0 }}/{{ 2 in ["2"] }}',
      '1//1///1',
    ],
    ['{{ "élan VITAL"|title }} {{ "éLAN vital"|capitalize }}', 'Élan Vital Élan vital'],
    ['{{ "😀ab"|length }}{{ "😀ab"|first }}{{ "😀ab"|slice(1, -1) }}{{ [1, 2, 3][1:]|join }}', '3😀a23'],
    ['{{ "a\\nb"|split("\\n")|join(\'\\\'\') }}', 'a&#039;b'],
    ['{{ (3..1)|join }} {{ ("a".."c")|join }} {{ range(0, 0.3, 0.1)|join(" ") }}', '321 abc 0 0.1 0.2 0.3'],
    ['{{ "INV-7" matches "/^inv-\\\\d$/i" }}/{{ missing matches "/null/" }}/{{ [1, 0] has every v => v }}', '1//'],
    ['{% for row in [1, 2, 3]|batch(2, "-") %}{{ row|join }};{% endfor %}', '12;3-;'],
  ])('%s', async (html, expected) => {
    expect(await fill(html, {}, false)).toBe(expected);
  });
});

test.each([
  ...['false', 'FALSE', '0', '0.00', '0,0', '-0.00', '$0.00', '0,00\u00a0€', '0%'].map((value) => [value, 'nnn']),
  ...['true', '0.01', '10', '000', 'NO', 'falsely'].map((value) => [value, 'yyy']),
])('the text %j is tested as %s', async (value, expected) => {
  const html = '{% if value %}y{% else %}n{% endif %}{{ value ? "y" : "n" }}{{ not value ? "n" : "y" }}';
  expect(await fill(html, { value })).toBe(expected);
});

test.each([
  ['{% if "0.00" %}y{% else %}n{% endif %}', 'n', 'y', '"0.00" counts as true'],
  ['{{ "0.00" ?: "free" }}/{{ "0.00" == null }}/{{ "0.00"|default("none") }}', 'free//0.00', '0.00//0.00', '"0.00"'],
  ['{{ "false" == false }}/{{ "false" == true }}/{{ not "0" }}', '1//1', '/1/1', '"false" counts as true'],
  [
    '{{ ["02.01.2025", "31.12.2024", "2024-06-01"]|sort|join(" ") }}',
    '2024-06-01 31.12.2024 02.01.2025',
    '02.01.2025 2024-06-01 31.12.2024',
    'as text',
  ],
  ['{{ 1.08345|format_number }} {{ 1.5|format_number }}', '1.08345 1.5', '1.083 1.5', 'three decimals'],
])('without strict, %s prints what Twig prints, and warns', async (html, meant, twig, warning) => {
  expect(await sandbox.fill({ html: `\n${html}` }, '{}', { timeoutMs: 60_000 }, false)).toEqual({
    html: `\n${twig}`,
    warnings: [expect.stringMatching(`^Line 2 of the template: .*${warning}`)],
  });
  expect(await fill(html)).toBe(meant);
});

test('dates that do not show their order are compared only without strict', async () => {
  const html = '{{ "02/05/2024" < "03/04/2024" }}';
  expect(await refusal(html)).toMatch(/ambiguous/);
  expect(await fill(html, {}, false)).toBe('1');
});

describe('numbers', () => {
  test.each([
    ['"1234.50"|format_currency("USD")', '$1,234.50'],
    ['1234.5|format_currency("eur", locale="de_DE")', '1.234,50\u00a0€'],
    ['1234.5|format_currency("JPY")', '¥1,235'],
    ['1234567|format_currency("INR", {fraction_digit: 0}, "en_IN")', '₹12,34,567'],
    ['1.005|format_currency("USD")', '$1.01'],
    ['(-0.001)|format_currency("USD")', '$0.00'],
    ['0.125|format_currency("USD", {rounding_mode: "halfeven"})', '$0.12'],
    ['(1000.005 - 1000)|number_format(2)', '0.01'],
    ['(-1234.565)|number_format(2, ",", " ")', '-1 234,57'],
    ['1234.5|number_format', '1,235'],
    ['0.19|format_percent_number', '19%'],
    ['0.055|format_percent_number', '5.5%'],
    ['0.07|format_percent_number', '7%'],
    ['"0,08875"|format_number(style="percent", locale="de")', '8,875\u00a0%'],
    ['0.055|format_percent_number({fraction_digit: 0})', '6%'],
    ['0.055|format_percent_number({min_fraction_digit: 2})', '5.50%'],
    ['0.05125|format_percent_number({min_fraction_digit: 2})', '5.125%'],
    ['(1 / 3)|format_percent_number ~ " " ~ (1 / 300000)|format_percent_number', '33.33% 0.000333%'],
    ['1.08345|format_number ~ " " ~ (2000 / 3)|format_decimal_number', '1.08345 666.667'],
    ['(1000 / 3 - 333)|format_number ~ " " ~ (10001 / 9999 - 1)|format_percent_number', '0.333 0.02%'],
    ['0.12345678|format_number ~ " " ~ 0.00000000125|format_number', '0.12345678 0.00000000125'],
    ['-1234.5|format_currency("EUR")', '-€1,234.50'],
    ['-items[1].price|default(0)|number_format(2, ",")|trim', '-9,50'],
    ['-(-5)|abs|format_currency("USD") ~ -0|format_currency("USD") ~ +0.5|format_percent_number', '-$5.00$0.0050%'],
    ['1234.5|format_number({fraction_digit: 2}, locale="de")', '1.234,50'],
    ['0.1 + 0.2', '0.3'],
    ['1.15 * 100', '115'],
    ['1.005|round(2) ~ " " ~ (-2.5)|round ~ " " ~ 1.1|round(2, "ceil") ~ " " ~ 1250|round(-2)', '1.01 -3 1.1 1300'],
    ['"%06.2f %03d"|format("1,5", "7")', '001.50 007'],
    ['"1.234"|parse_number(",") + "1,234"|parse_number(",")', '1235.234'],
    ['"EUR"|currency_symbol ~ "de"|country_name("fr")', '€Allemagne'],
  ])('%s is %s', async (expression, expected) => {
    expect(await fill(`{{ ${expression} }}`)).toBe(expected);
  });

  test.each([
    ' 1234.50 ',
    '1,234.50',
    '1.234,50',
    '1234,5',
    '1\u00a0234,50',
    "1'234.50",
    '$1,234.50',
    '1.234,50 €',
    '1.2345E+03',
  ])('%j reads as 1234.5', async (value) => expect(await fill('{{ value * 1 }}', { value })).toBe('1234.5'));

  test.each([
    ['1,234', 'could mean 1234 or 1.234'],
    ['1.234', 'could mean 1.234 or 1234'],
    ...['n/a', '12abc', '1,2,3', '19%', '0x10', 'NaN', 'Infinity', '1$2', true, [1]].map((value) => [
      value,
      'is not a number',
    ]),
    ['', 'missing or empty'],
    [null, 'missing or empty'],
    ['1e999', 'too large'],
    ['9007199254740993', 'too many digits'],
  ])('%j is refused wherever a number is needed', async (value, reason) => {
    for (const use of [
      'value + 1',
      '-value',
      'value|number_format',
      'value|format_currency("EUR")',
      '"%d"|format(value)',
    ]) {
      expect(await refusal(`{{ ${use} }}`, { value })).toMatch(new RegExp(`^template_error: .*${reason}`));
    }
  });

  test.each([
    ['1 / 0', 'Division by zero'],
    ['0 / "0.00"', 'Division by zero'],
    ['1 // 0', 'Division by zero'],
    ['1 % 0', 'Division by zero'],
    ['0 ** -1', 'Division by zero'],
    ['10 ** 400', 'too large'],
    ['(-1) ** 0.5', 'no number'],
    ['1|format_currency("EUO")', 'not a currency'],
    ['1|format_number(locale="xx")', 'not a known locale'],
    ['items', 'cannot be used as text'],
    ['2 * 9.5|format_currency("EUR")', 'brackets, as in \\(a \\* b\\)\\|format_currency'],
    ['10 - 0.5|number_format(2)|trim', 'brackets'],
    ['1|format_number + 1', 'brackets'],
  ])('%s is an error', async (expression, reason) => {
    expect(await refusal(`{{ ${expression} }}`)).toMatch(new RegExp(`^template_error: .*${reason}`));
  });

  test('a rate of up to six decimals is printed with exactly its digits', async () => {
    const millionths = fc.sample(fc.integer({ min: 0, max: 9_999_999 }), { seed: 1, numRuns: 2000 });
    const html = '{{ rates|map(rate => rate|format_percent_number)|join(" ") }}';
    const printed = await fill(html, { rates: millionths.map((count) => count / 1e6) });
    expect(printed.split(' ')).toEqual(millionths.map((count) => `${count / 1e4}%`));
  });

  test('tax on a total agrees with arithmetic in whole cents', async () => {
    const line = fc.record({ cents: fc.integer({ min: 0, max: 99_999_999 }), count: fc.integer({ min: 1, max: 99 }) });
    const html = '{{ (lines|map(l => l.price * l.count)|sum * rate / 100)|number_format(2, "", "") }}';
    await fc.assert(
      fc.asyncProperty(fc.array(line, { maxLength: 20 }), fc.constantFrom(5, 10, 19, 25, 50), async (drawn, rate) => {
        const lines = drawn.map(({ cents, count }) => ({ price: (cents / 100).toFixed(2), count }));
        const total = drawn.reduce((sum, { cents, count }) => sum + BigInt(cents * count), 0n);
        expect(BigInt(await fill(html, { lines, rate }))).toBe((total * BigInt(rate) + 50n) / 100n);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe('dates', () => {
  test.each([
    ...[
      '2024-01-31',
      '2024/1/31',
      '20240131',
      '31/01/2024',
      '1/31/2024',
      '31.01.2024',
      '31-Jan-2024',
      '31 January 2024',
    ],
    ...['Jan 31st, 2024', '1/31/2024 11:30 PM', '2024-01-31T23:30:00-08:00', '2024-01-31 00:30:00.123456+1400'],
    ...['Wed, 31 Jan 2024 10:00:00 GMT', 1706659200, '1706659200000'],
  ])('%j is 31 January 2024', async (value) => {
    expect(await fill('{{ value|date("Y-m-d") }} {{ value|format_date }}', { value })).toBe('2024-01-31 Jan 31, 2024');
  });

  test.each([
    ['"2024-01-31"|date("Y-m-d H:i", "America/Los_Angeles")', '2024-01-31 00:00'],
    ['"2024-01-31"|date_modify("+1 day")|date("Y-m-d", "America/Los_Angeles")', '2024-02-01'],
    ['"2024-01-31T23:30:00Z"|date("c", "Europe/Berlin")', '2024-02-01T00:30:00+01:00'],
    ['"2024-03-03"|date("l jS \\\\o\\\\f F, w")', 'Sunday 3rd of March, 0'],
    ['"2024-01-31"|date_modify("+30 days")|format_date("long", locale="fr")', '1 mars 2024'],
    ['"2024-01-31"|date_modify("last day of next month")|date("d.m.")', '29.02.'],
    ['"2024-01-31"|format_date(pattern="EEEE, d. MMMM yyyy", locale="de")', 'Mittwoch, 31. Januar 2024'],
    ['"2024-01-31T23:30-05:30"|format_datetime("short", "short", locale="de")', '31.01.24, 23:30'],
    ['"01/02/2024"|parse_date("dmy")|date("M j") ~ "1/2/24"|parse_date("mdy")|date(" M j Y")', 'Feb 1 Jan 2 2024'],
    ['date("31.01.2024") < date("2024-02-01") and date() > date("-1 day")', '1'],
  ])('%s is %s', async (expression, expected) => {
    expect(await fill(`{{ ${expression} }}`)).toBe(expected);
  });

  test.each([
    ['01/02/2024', 'is ambiguous.*YYYY-MM-DD'],
    ['01-02-2024 10:00', 'is ambiguous'],
    ['13/02/24', 'is ambiguous'],
    ['2024-02-30', 'is not a date'],
    [45322, "spreadsheet's count of days"],
    ['soon', 'is not a date'],
    [null, 'missing or empty'],
  ])('%j is refused', async (value, reason) => {
    expect(await refusal('{{ value|date }}', { value })).toMatch(new RegExp(`^template_error: .*${reason}`));
  });
});
