import { createConstantNode, createFilterNode, createMarkup, isAMarkup } from 'twing';
import { expressions } from './expressions.js';
import {
  type Evaluate,
  type Executor,
  type Handler,
  LimitError,
  type Report,
  type Scope,
  stock,
  stockWith,
  use,
} from './handler.js';
import { timeoutSentence } from './messages.js';
import { complete } from './missing.js';
import { childrenOf, type Node, pairsOf } from './nodes.js';
import { describe, escapeHtml, isEmpty, isList, isTrue, plain, toText } from './values.js';

/** The line that is being filled, for an error that names none. */
export type Progress = { line: number };

export const maxOutputBytes = 20 * 2 ** 20;
export const outputTooLarge = (): LimitError =>
  new LimitError('output_too_large', 'The filled template is larger than 20 MiB. Split the data over several jobs.');

/** These add no data to the HTML that they are given. */
const keepsHtmlSafe = new Set(['upper', 'lower', 'capitalize', 'title', 'trim', 'striptags']);

function capture(body: Node | undefined, scope: Scope, evaluate: Evaluate): unknown {
  scope.outputBuffer.start();
  evaluate(body, scope);
  const html = scope.outputBuffer.getAndClean();
  return html && createMarkup(html);
}

function write(text: string, { outputBuffer }: Scope): void {
  outputBuffer.echo(text);
  if (outputBuffer.getContents().length > maxOutputBytes) throw outputTooLarge();
}

/** The nodes that twing executes unsafely, slowly, or otherwise than Twig. */
const handlers: Record<string, Handler> = {
  ...expressions,
  text: ({ attributes }, scope) => write(attributes.data as string, scope),
  print: ({ children }, scope, evaluate, report) =>
    write(toText(use(evaluate(children.expression, scope), report)), scope),
  if({ children }, scope, evaluate) {
    const branch = pairsOf(children.tests).find(([test]) => isTrue(evaluate(test, scope)))?.[1] ?? children.else;
    return branch && evaluate(branch, scope);
  },
  for(node, scope, evaluate, report) {
    const list = use(evaluate(node.children.sequence, scope), report);
    if (!isList(list) && !isEmpty(list)) {
      report(
        node.line,
        `${describe(plain(list))} is not a list, so the loop prints nothing. Send a list, or add |split.`,
      );
    }
    return stockWith(node, 'sequence', list, scope);
  },
  with(node, scope, evaluate) {
    const { variables } = node.children;
    if (!variables) return stock(node, scope);
    return stockWith(node, 'variables', complete(evaluate(variables, scope), '{% with %} needs it.'), scope);
  },
  escape({ attributes, children }, scope, evaluate, report) {
    const value = use(evaluate(children.body, scope), report);
    if (isAMarkup(value)) return value;
    const { escapingStrategyHandlers: strategies, charset } = scope.environment;
    const strategy = attributes.strategy as 'html';
    if (!Object.hasOwn(strategies, strategy)) throw new Error(`There is no escaping strategy "${strategy}".`);
    return strategies[strategy]?.(toText(value), charset, 'template');
  },
  // What `set` and `apply` capture is escaped already, and must not be escaped again.
  set(node, scope, evaluate) {
    if (!node.attributes.captures) return stock(node, scope);
    const [name] = evaluate(node.children.names, scope) as [string];
    return scope.context.set(name, capture(node.children.values, scope, evaluate));
  },
  apply({ children, line, column }, scope, evaluate, report) {
    let html = capture(children.body, scope, evaluate);
    const namesAndArguments = childrenOf(children.filters);
    while (namesAndArguments.length > 0) {
      const [name, parameters] = namesAndArguments.splice(-2);
      const filter = name?.attributes.value as string;
      const operand = createConstantNode(
        (filter === 'escape' || filter === 'e' ? plain(html) : html) as string,
        line,
        column,
      );
      const filterNode = createFilterNode(operand, filter, parameters as never, line, column) as unknown as Node;
      const result = use(evaluate(filterNode, scope), report);
      html = isAMarkup(html) && typeof result === 'string' && keepsHtmlSafe.has(filter) ? createMarkup(result) : result;
    }
    write(isAMarkup(html) ? html.toString() : escapeHtml(toText(html)), scope);
  },
};

const parent = process.ppid;

export function createExecutor(progress: Progress, report: Report, timeoutMs: number, leftMs: number): Executor {
  const deadline = performance.now() + leftMs;
  let steps = 0;
  const evaluate: Evaluate = (given, scope) => {
    const node = given as Node;
    if (++steps % 1024 === 0) {
      if (process.ppid !== parent) process.exit();
      if (performance.now() > deadline) throw new LimitError('timeout', timeoutSentence(timeoutMs));
    }
    if (node.line > 0) progress.line = node.line;
    const handler: Handler = handlers[node.type ?? ''] ?? stock;
    return handler(node, scope, evaluate, report);
  };
  return evaluate as unknown as Executor;
}
