/** `fetch` drops this from both ends of a value, so a key that was read from a file with its line break works. */
const OUTER_SPACE = /^[\t\n\r ]+|[\t\n\r ]+$/g;
/** `Headers` takes most control characters, but Node's `fetch` then fails as if the server were away. */
const UNSENDABLE = /[^\t\x20-\x7e\x80-\xff]/u;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

/** `fetch` names no option when it refuses a value, and may quote all of it, though it can be a secret. */
export function headerValue(option: string, value: string, remedy: string): string {
  const code = UNSENDABLE.exec(String(value).replace(OUTER_SPACE, ''))?.[0].codePointAt(0);
  if (code === undefined) return value;
  const character = `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
  throw new TypeError(`${option} has the character ${character}, which an HTTP header cannot carry. ${remedy}`);
}

/** The caller's own headers. Plain JavaScript may also give them as `Headers` or as pairs. */
export function ownHeaders(given: Record<string, string> | Iterable<[string, string]>): Headers {
  const headers = new Headers();
  for (const [name, value] of Symbol.iterator in given ? given : Object.entries(given)) {
    if (!HEADER_NAME.test(name)) {
      throw new TypeError(`headers has the name ${JSON.stringify(name)}. Use only ASCII letters, digits and hyphens.`);
    }
    headers.append(name, headerValue(`headers.${name}`, value, 'Remove it, or encode the value.'));
  }
  return headers;
}
