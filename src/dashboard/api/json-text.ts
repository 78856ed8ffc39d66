import { createScanner, findNodeAtLocation, parseTree } from 'jsonc-parser';

// JSON is laid out token by token and never parsed and printed again, which would round large integers and reorder keys.

export interface Token {
  text: string;
  kind?: 'key' | 'string' | 'literal';
}

const DEEPEST_INDENT = 32;

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Takes valid JSON. Only the white space between its tokens changes. */
export function layOutJson(json: string): Token[] {
  const scanner = createScanner(json, true);
  const tokens: Token[] = [];
  let depth = 0;
  let previous = '';
  for (scanner.scan(); scanner.getTokenOffset() < json.length; scanner.scan()) {
    const text = json.slice(scanner.getTokenOffset(), scanner.getPosition());
    const opened = previous === '{' || previous === '[';
    const closes = text === '}' || text === ']';
    depth += Number(opened) - Number(closes);
    if (previous === ',' || opened !== closes)
      tokens.push({ text: `\n${'  '.repeat(Math.min(depth, DEEPEST_INDENT))}` });
    if (text === ':') (tokens.at(-1) as Token).kind = 'key';
    if (/^[{}[\],:]/.test(text)) tokens.push({ text: text === ':' ? ': ' : text });
    else tokens.push({ text, kind: text.startsWith('"') ? 'string' : 'literal' });
    previous = text;
  }
  return tokens;
}

export const indentJson = (json: string): string =>
  layOutJson(json)
    .map(({ text }) => text)
    .join('');

/** The text of one member of a JSON object, as it was sent. */
export function memberText(json: string, name: string): string {
  const root = parseTree(json);
  const node = root && findNodeAtLocation(root, [name]);
  return node ? json.slice(node.offset, node.offset + node.length) : 'null';
}
