/** twing's nodes, which are many types with these fields in common. */
export type Node = {
  type: string | null;
  line: number;
  column: number;
  attributes: Record<string, unknown>;
  children: Record<string, Node | undefined>;
};

export const childrenOf = (node: Node | undefined): Node[] => Object.values(node?.children ?? {}) as Node[];

/** The keys and values of an array, a hash or a call's arguments. */
export function pairsOf(node: Node | undefined): [key: Node, value: Node][] {
  const children = childrenOf(node);
  return children.flatMap((key, at): [Node, Node][] => (at % 2 ? [] : [[key, children[at + 1] as Node]]));
}

/** The name of the filter, function or test that a node calls. */
export const calleeOf = (node: Node): string => node.attributes.operatorName as string;

export const formatsNumber = (filter: string): boolean =>
  /^(number_format|format_currency|format_\w*number)$/.test(filter);

/** In a chain of filters, the one that turns a number into formatted text. */
export function findNumberFormat(node: Node | undefined): Node | undefined {
  if (node?.type !== 'filter') return undefined;
  return formatsNumber(calleeOf(node)) ? node : findNumberFormat(node.children.operand);
}
