import {
  createAutoEscapeNode,
  createParsingError,
  createSynchronousArrayLoader,
  createSynchronousEnvironment,
  createSynchronousFilter,
  createSynchronousFunction,
  createSynchronousTest,
} from 'twing';
import { type Callable, required } from './callable.js';
import { dateFilters } from './date-filters.js';
import { numberFilters } from './number-filters.js';
import { divisor, order, range } from './operators.js';
import { readDate, readZone } from './read-date.js';
import { readNumber } from './read-number.js';
import { formatValues, textFilters } from './text-filters.js';
import { escapeHtml, isList, plain, toMap, toText } from './values.js';

/** Twig with our filters, escaping by default, and no way to load another template or a file. */
export const environment = createSynchronousEnvironment(createSynchronousArrayLoader(Object.create(null)));

// twing's own leaves the apostrophe, which ends an attribute in single quotes.
environment.registerEscapingStrategy((text) => escapeHtml(String(text)), 'html');

for (const name of ['constant', 'dump', 'include', 'source', 'template_from_string'])
  environment.functions.delete(name);
environment.tests.delete('constant');
environment.filters.delete('convert_encoding');

environment.addNodeVisitor({
  enterNode(node, source) {
    const loader = node.type === 'template' ? (node.children.parent ?? node.children.traits?.children[0]) : undefined;
    const imports =
      node.type === 'import' && Reflect.get(node.children.templateName?.attributes ?? {}, 'name') !== '_self';
    if (!loader && !imports && node.type !== 'include' && node.type !== 'embed') return node;
    const sentence = 'A template cannot load another template or a file. Use a macro in this one.';
    throw createParsingError(sentence, loader ?? node, source);
  },
  // twing's `autoEscapingStrategy` would cover the body alone, and leave what macros print unescaped.
  leaveNode(node) {
    if (node.type !== 'template') return node;
    for (const part of ['body', 'blocks', 'macros'] as const) {
      Object.assign(node.children, {
        [part]: createAutoEscapeNode('html', node.children[part] as typeof node, node.line, node.column),
      });
    }
    return node;
  },
});

function register<Wrapper>(
  callables: Record<string, Callable>,
  create: (...parts: Parameters<typeof createSynchronousFilter>) => Wrapper,
  add: (wrapper: Wrapper) => void,
): void {
  for (const [name, [parameters, run]] of Object.entries(callables)) {
    const variadic = parameters === 'variadic';
    const accepted = Object.entries(variadic ? {} : parameters).map(([name, defaultValue]) => ({ name, defaultValue }));
    add(create(name, (_scope, ...values) => run(...values), accepted, { is_variadic: variadic }));
  }
}

/** Keeps one of twing's filters, and puts its values in the form that it can handle. */
function prepare(name: string, adapt: (...values: unknown[]) => unknown[]): void {
  const { callable, acceptedArguments, isVariadic } = environment.filters.get(name) as ReturnType<
    typeof createSynchronousFilter
  >;
  const run: typeof callable = (scope, ...values) => callable(scope, ...adapt(...values)) ?? null;
  environment.addFilter(createSynchronousFilter(name, run, acceptedArguments, { is_variadic: isVariadic }));
}

const textOrList = (value: unknown): unknown => (isList(value) ? value : toText(value));
for (const name of ['trim', 'striptags', 'split']) prepare(name, (text, ...rest) => [toText(text), ...rest]);
for (const name of ['reverse', 'url_encode']) {
  prepare(name, (value, ...rest) => [textOrList(value), ...rest]);
}
for (const name of ['column', 'keys']) prepare(name, (list, ...rest) => [toMap(list), ...rest]);
for (const name of ['escape', 'e']) {
  prepare(name, (value, strategy) => {
    if (strategy !== null && !Object.hasOwn(environment.escapingStrategyHandlers, toText(strategy))) {
      throw new Error(`There is no escaping strategy "${strategy}". Use html, html_attr, js, css or url.`);
    }
    return [(strategy ?? 'html') === 'html' && plain(value) !== value ? value : toText(value), strategy];
  });
}
prepare('batch', (list, size, ...rest) => [toMap(list), divisor(readNumber(size)), ...rest]);
prepare('merge', (list, other) => [toMap(list), toMap(other)]);
prepare('replace', (text, pairs) => [toText(text), new Map([...toMap(pairs)].map(([from, to]) => [from, toText(to)]))]);
prepare('format', (pattern, ...values) => [toText(pattern), ...formatValues(toText(pattern), values)]);

function extreme(sign: number, values: unknown[]): unknown {
  const candidates = values.length === 1 ? [...toMap(values[0]).values()] : values;
  if (candidates.length === 0) throw new Error('An empty list has no largest or smallest value.');
  return candidates.reduce((best, candidate) => (sign * order(candidate, best) > 0 ? candidate : best));
}

register({ ...textFilters, ...numberFilters, ...dateFilters }, createSynchronousFilter, environment.addFilter);
register(
  {
    date: [{ date: 'now', timezone: null }, (value, zone) => readDate(value, readZone(zone))],
    range: [{ low: required, high: required, step: 1 }, range],
    max: ['variadic', (...values) => extreme(1, values)],
    min: ['variadic', (...values) => extreme(-1, values)],
  },
  createSynchronousFunction,
  environment.addFunction,
);
register(
  {
    even: [{}, (value) => readNumber(value) % 2 === 0],
    odd: [{}, (value) => Math.abs(readNumber(value) % 2) === 1],
    'divisible by': [{ divisor: required }, (value, by) => readNumber(value) % divisor(readNumber(by)) === 0],
  },
  createSynchronousTest as never,
  environment.addTest,
);
