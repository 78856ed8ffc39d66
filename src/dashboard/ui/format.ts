export const count = (value: number): string => value.toLocaleString('en');

export const plural = (value: number, one: string, many = `${one}s`): string =>
  `${count(value)} ${value === 1 ? one : many}`;

export function bytes(size: number): string {
  if (size < 1000) return `${size} B`;
  return size < 1e6 ? `${Math.round(size / 1e3)} kB` : `${(size / 1e6).toFixed(1)} MB`;
}

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
] as const;

export function duration(milliseconds: number): string {
  const [unit, size] = UNITS.find(([, length]) => milliseconds >= length) ?? ['ms', 1];
  return `${Number((milliseconds / size).toFixed(size === 1 ? 0 : 1))} ${unit}`;
}

export const UNIT_SECONDS = { day: 86_400, hour: 3600, minute: 60, second: 1 };
export type TimeUnit = keyof typeof UNIT_SECONDS;

/** In the largest unit that gives a whole number, since a setting or a bound must not be rounded. */
export function inWholeUnits(seconds: number): [amount: number, unit: TimeUnit] {
  const unit = (Object.keys(UNIT_SECONDS) as TimeUnit[]).find((name) => seconds % UNIT_SECONDS[name] === 0) ?? 'second';
  return [seconds / UNIT_SECONDS[unit], unit];
}

/** 3600 gives "1 hour", and 5400 "90 minutes". */
export const period = (seconds: number): string => plural(...inWholeUnits(seconds));

/** `awaiting_files` gives "Awaiting files". */
export const words = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ');

/** The label for the name of an option or for one of its values: `top-left` gives "Top left". */
export function labelFor(name: unknown): string {
  const text = String(name);
  if (/^pdfa-/.test(text)) return text.replace('pdfa', 'PDF/A');
  if (text === 'factur-x') return 'Factur-X';
  return words(text.replace(/(?<=[a-z])-/g, ' ')).replace(/\b(pdf|png|jpeg|ocr|dpi|url)\b/gi, (word) =>
    word.toUpperCase(),
  );
}

/** A form's field, trimmed. */
export const textOf = (form: FormData, name: string): string => String(form.get(name) ?? '').trim();

/** The trimmed field, or undefined if the form has no such field or it still holds `before`. */
export function changedText(form: FormData, name: string, before = ''): string | undefined {
  const comparable = (text: string): string => text.replace(/\r\n?/g, '\n').trim();
  const text = textOf(form, name);
  return form.has(name) && comparable(text) !== comparable(before) ? text : undefined;
}

/** The value of a `datetime-local` input. */
export const localInputTime = (time: number): string =>
  new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

/** One word for a POSIX shell, in which nothing is special. */
export const shellWord = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** The content security policy allows such an address for an image, and no `blob:` one. */
export const asDataUrl = (file: Blob): Promise<string> =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });

/** `crypto.randomUUID` is missing over plain HTTP. */
export const newId = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');
