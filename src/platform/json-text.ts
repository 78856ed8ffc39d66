// Parsing JSON and printing it again changes it: large integers, `1.10` and the order of keys do not survive.
// These functions carry a caller's JSON through as the text that they sent.

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const COLON = 0x3a;

const opens = (code: number): boolean => code === 0x7b || code === 0x5b;
const closes = (code: number): boolean => code === 0x7d || code === 0x5d;

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let slashes = 0;
    while (text.charCodeAt(at - 1 - slashes) === BACKSLASH) slashes += 1;
    if (slashes % 2 === 0) return at;
  }
  return text.length;
}

/** Safe on any text, so that it can refuse before a parser allocates. */
export function nestsDeeperThan(text: string, limit: number): boolean {
  let depth = 0;
  for (let at = 0; at < text.length; at += 1) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = closingQuote(text, at);
    else if (closes(code)) depth -= 1;
    else if (opens(code) && ++depth > limit) return true;
  }
  return false;
}

/** The texts directly inside a valid JSON array; for an object, its keys and values in turn. */
export function childTexts(container: string): string[] {
  const children: string[] = [];
  let depth = 0;
  let start = 0;
  for (let at = 0; at < container.length; at += 1) {
    const code = container.charCodeAt(at);
    if (code === QUOTE) at = closingQuote(container, at);
    else if (opens(code)) {
      if (++depth === 1) start = at + 1;
    } else if (closes(code) ? --depth === 0 : depth === 1 && (code === COMMA || code === COLON)) {
      const child = container.slice(start, at).trim();
      if (child) children.push(child);
      start = at + 1;
    }
  }
  return children;
}

/** The text of one member of a valid JSON object. Of a repeated key it is the last, as in `JSON.parse`. */
export function memberText(object: string, name: string): string | undefined {
  const children = childTexts(object);
  for (let at = children.length - 2; at >= 0; at -= 2) {
    if (JSON.parse(children[at] as string) === name) return children[at + 1];
  }
  return undefined;
}

const verbatim = new WeakMap<object, string>();

/** A value that `stringifyJson` prints as exactly this text. */
export function rawJson<Value extends object = Record<string, unknown>>(text: string, standIn = {} as Value): Value {
  verbatim.set(standIn, text);
  return standIn;
}

/** `JSON.stringify` for plain data that may hold `rawJson` values. */
export function stringifyJson(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null';
  const text = verbatim.get(value);
  if (text !== undefined) return text;
  if (Array.isArray(value)) return `[${value.map(stringifyJson).join(',')}]`;
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return `{${members.map(([key, member]) => `${JSON.stringify(key)}:${stringifyJson(member)}`).join(',')}}`;
}
