// Parsing JSON and printing it again changes it: large integers, `1.10` and the order of keys do not survive.
// These functions carry a caller's JSON through as the text that they sent.

const SPACE = 0x20;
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

/** Where the value or key that starts here ends: at the next comma, colon or closing bracket outside it. */
function endOfChild(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at += 1) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = closingQuote(text, at);
    else if (opens(code)) depth += 1;
    else if (closes(code) ? --depth < 0 : depth === 0 && (code === COMMA || code === COLON)) return at;
  }
  return text.length;
}

/** Calls `read` at each child of the value that starts here, and says where the value ends, as `read` does. */
function readChildren(text: string, start: number, read: (start: number) => number): number {
  let at = start;
  while (text.charCodeAt(at) <= SPACE) at += 1;
  if (!opens(text.charCodeAt(at))) return endOfChild(text, at);
  do at = read(at + 1);
  while (at < text.length && !closes(text.charCodeAt(at)));
  return endOfChild(text, at + 1);
}

/** Reads each member of this name with `read`, and passes over the others. */
function readMember(text: string, start: number, name: string, read: (start: number) => number): number {
  return readChildren(text, start, (keyStart) => {
    const keyEnd = endOfChild(text, keyStart);
    if (text.charCodeAt(keyEnd) !== COLON) return keyEnd;
    return JSON.parse(text.slice(keyStart, keyEnd)) === name ? read(keyEnd + 1) : endOfChild(text, keyEnd + 1);
  });
}

const collect =
  (text: string, found: (child: string) => void) =>
  (start: number): number => {
    const end = endOfChild(text, start);
    found(text.slice(start, end).trim());
    return end;
  };

/** The texts directly inside a valid JSON array; for an object, its keys and values in turn. */
export function childTexts(container: string): string[] {
  const children: string[] = [];
  readChildren(
    container,
    0,
    collect(container, (child) => child && children.push(child)),
  );
  return children;
}

/** The text of one member of a valid JSON object. Of a repeated key it is the last, as in `JSON.parse`. */
export function memberText(object: string, name: string): string | undefined {
  const found: string[] = [];
  readMember(
    object,
    0,
    name,
    collect(object, (member) => found.push(member)),
  );
  return found.at(-1);
}

/** `memberText` of each object in the member `list`, in one pass over the text. */
export function memberTextOfEach(object: string, list: string, name: string): string[] {
  let texts: string[] = [];
  readMember(object, 0, list, (listStart) => {
    texts = [];
    return readChildren(object, listStart, (itemStart) => {
      const index = texts.length;
      return readMember(
        object,
        itemStart,
        name,
        collect(object, (member) => texts.splice(index, 1, member)),
      );
    });
  });
  return texts;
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
