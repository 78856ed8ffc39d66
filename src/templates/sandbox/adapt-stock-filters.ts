import { createSynchronousFilter, type TwingSynchronousEnvironment } from 'twing';
import { divisor } from './operators.js';
import { readNumber } from './read-number.js';
import { formatValues } from './text-filters.js';
import { isList, plain, toMap, toText } from './values.js';

const textOrList = (value: unknown): unknown => (isList(value) ? value : toText(value));

/** twing's own filters fail on null, numbers and safe HTML, or print "[object Map]". */
export function adaptStockFilters(environment: TwingSynchronousEnvironment): void {
  /** Keeps one of twing's filters, and puts its values in the form that it can handle. */
  function prepare(name: string, adapt: (...values: unknown[]) => unknown[]): void {
    const { callable, acceptedArguments, isVariadic } = environment.filters.get(name) as ReturnType<
      typeof createSynchronousFilter
    >;
    const run: typeof callable = (scope, ...values) => callable(scope, ...adapt(...values)) ?? null;
    environment.addFilter(createSynchronousFilter(name, run, acceptedArguments, { is_variadic: isVariadic }));
  }

  for (const name of ['trim', 'striptags', 'split']) prepare(name, (text, ...rest) => [toText(text), ...rest]);
  for (const name of ['reverse', 'url_encode']) {
    prepare(name, (value, ...rest) => [textOrList(value), ...rest]);
  }
  prepare('keys', (list) => [toMap(list)]);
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
  prepare('replace', (text, pairs) => [
    toText(text),
    new Map([...toMap(pairs)].map(([from, to]) => [from, toText(to)])),
  ]);
  prepare('format', (pattern, ...values) => [toText(pattern), ...formatValues(toText(pattern), values)]);
}
