import { createConstantNode, createFilterNode, createMarkup, executeNodeSynchronously, isAMarkup } from 'twing';
import { timeoutSentence } from './messages.js';
import { operators } from './operators.js';
import { readNumber } from './read-number.js';
import { escapeHtml, isList, isTrue, plain, toText } from './values.js';

type Executor = typeof executeNodeSynchronously;
type Scope = Parameters<Executor>[1];
/** twing's nodes, which are many types with these fields in common. */
type Node = {
  type: string | null;
  line: number;
  column: number;
  attributes: Record<string, unknown>;
  children: Record<string, Node | undefined>;
};
type Evaluate = (node: Node | undefined, scope: Scope) => unknown;
type Handler = (node: Node, scope: Scope, evaluate: Evaluate) => unknown;

/** The line that is being filled, for an error that names none. */
export type Progress = { line: number };

export class LimitError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const maxOutputBytes = 20 * 2 ** 20;
export const outputTooLarge = (): LimitError =>
  new LimitError('output_too_large', 'The filled template is larger than 20 MiB. Split the data over several jobs.');

/** These add no data to the HTML that they are given. */
const keepsHtmlSafe = new Set(['upper', 'lower', 'capitalize', 'title', 'trim', 'striptags']);

const stock = executeNodeSynchronously as unknown as Evaluate;
const childrenOf = (node: Node | undefined): Node[] => Object.values(node?.children ?? {}) as Node[];

/** Our whole policy on data: a template reads the entries of a list or Map, and no property or method of anything. */
function entry(target: unknown, key: unknown): unknown {
  if (!isList(target)) return undefined;
  const name = toText(key);
  const index = /^(0|-?[1-9]\d*)$/.test(name) ? Number(name) : undefined;
  if (target instanceof Map) return target.has(name) ? target.get(name) : target.get(index);
  return index === undefined ? undefined : target[index];
}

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

const choose: Handler = ({ children }, scope, evaluate) =>
  evaluate(isTrue(evaluate(children.expr1, scope)) ? children.expr2 : children.expr3, scope);

/** The nodes that twing executes unsafely, slowly, or otherwise than Twig. */
const handlers: Record<string, Handler> = {
  name(node, scope) {
    const name = node.attributes.name as string;
    if (name === '_context' || name === '_self' || name === '_charset') return stock(node, scope);
    return node.attributes.shouldTestExistence ? scope.context.has(name) : (scope.context.get(name) ?? null);
  },
  attribute_accessor({ attributes, children }, scope, evaluate) {
    const [target, key] = [evaluate(children.target, scope), evaluate(children.attribute, scope)];
    if (attributes.type === 'method') throw new Error(`Data has no methods such as ${toText(key)}(). Use a filter.`);
    const value = entry(target, key);
    return attributes.shouldTestExistence ? value !== undefined : (value ?? null);
  },
  text: ({ attributes }, scope) => write(attributes.data as string, scope),
  print: ({ children }, scope, evaluate) => write(toText(evaluate(children.expression, scope)), scope),
  escape({ attributes, children }, scope, evaluate) {
    const value = evaluate(children.body, scope);
    if (isAMarkup(value)) return value;
    const { escapingStrategyHandlers: strategies, charset } = scope.environment;
    const strategy = attributes.strategy as 'html';
    if (!Object.hasOwn(strategies, strategy)) throw new Error(`There is no escaping strategy "${strategy}".`);
    return strategies[strategy]?.(toText(value), charset, 'template');
  },
  conditional: choose,
  and: ({ children }, scope, evaluate) =>
    isTrue(evaluate(children.left, scope)) && isTrue(evaluate(children.right, scope)),
  or: ({ children }, scope, evaluate) =>
    isTrue(evaluate(children.left, scope)) || isTrue(evaluate(children.right, scope)),
  not: ({ children }, scope, evaluate) => !isTrue(evaluate(children.operand, scope)),
  negative: ({ children }, scope, evaluate) => -readNumber(evaluate(children.operand, scope)),
  positive: ({ children }, scope, evaluate) => readNumber(evaluate(children.operand, scope)),
  // Its parameters must not overwrite variables outside it.
  arrow_function:
    ({ children }, scope, evaluate) =>
    (...values: unknown[]) => {
      const context = new Map(scope.context);
      for (const [at, { attributes }] of childrenOf(children.names).entries()) {
        context.set(attributes.name as string, values[at] ?? null);
      }
      return evaluate(children.body, { ...scope, context });
    },
  // What `set` and `apply` capture is escaped already, and must not be escaped again.
  set(node, scope, evaluate) {
    if (!node.attributes.captures) return stock(node, scope);
    const [name] = evaluate(node.children.names, scope) as [string];
    return scope.context.set(name, capture(node.children.values, scope, evaluate));
  },
  apply({ children, line, column }, scope, evaluate) {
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
      const result = evaluate(
        createFilterNode(operand, filter, parameters as never, line, column) as unknown as Node,
        scope,
      );
      html = isAMarkup(html) && typeof result === 'string' && keepsHtmlSafe.has(filter) ? createMarkup(result) : result;
    }
    write(isAMarkup(html) ? html.toString() : escapeHtml(toText(html)), scope);
  },
};

const parent = process.ppid;

export function createExecutor(progress: Progress, timeoutMs: number, leftMs: number): Executor {
  const deadline = performance.now() + leftMs;
  let steps = 0;
  const evaluate: Evaluate = (given, scope) => {
    const node = given as Node;
    if (++steps % 1024 === 0) {
      if (process.ppid !== parent) process.exit();
      if (performance.now() > deadline) throw new LimitError('timeout', timeoutSentence(timeoutMs));
    }
    if (node.line > 0) progress.line = node.line;
    const operator = operators.get(node.type);
    if (operator) return operator(evaluate(node.children.left, scope), evaluate(node.children.right, scope));
    return (handlers[node.type ?? ''] ?? stock)(node, scope, evaluate);
  };
  return evaluate as unknown as Executor;
}
