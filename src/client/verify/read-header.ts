/** A Fetch API `Headers`, or a plain object with names in any case. */
export type RequestHeaders =
  { get(name: string): string | null } | Record<string, string | readonly string[] | undefined>;

export function readHeader(headers: RequestHeaders, name: string): string | undefined {
  const value =
    typeof headers.get === 'function'
      ? headers.get(name)
      : Object.entries(headers).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
  return [value ?? []].flat().join(' ').trim() || undefined;
}
