export class RawJson {
  constructor(readonly text: string) {}
}

/** JSON text to be sent as it stands, so that large integers, `1.10` and the order of keys survive. */
export function rawJson(text: string): RawJson {
  // Throws unless the text is one whole value, which cannot reach into the JSON around it.
  JSON.parse(text);
  return new RawJson(text);
}

/** `JSON.stringify` for data that may hold `rawJson` values and BigInts. */
export function toJson(value: unknown): string {
  const marker = `raw${crypto.getRandomValues(new Uint32Array(4)).join('')}`;
  const texts: string[] = [];
  const marked = JSON.stringify(value, (_key, member: unknown) => {
    if (!(member instanceof RawJson) && typeof member !== 'bigint') return member;
    texts.push(member instanceof RawJson ? member.text : String(member));
    return marker;
  });
  let next = 0;
  return marked.replaceAll(`"${marker}"`, () => texts[next++] as string);
}
