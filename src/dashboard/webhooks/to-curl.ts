import { shellWord } from '../ui/format.js';

/** The body goes through the shell's own `printf`, because a program's argument has a size limit. */
export function toCurl(url: string, headers: Record<string, string>, body: string): string {
  return [
    `printf %s ${shellWord(body)} | curl --include --globoff`,
    `--url ${shellWord(url)}`,
    // To curl, "Name:" means leaving the header out.
    ...Object.entries(headers).map(
      ([name, value]) => `--header ${shellWord(value ? `${name}: ${value}` : `${name};`)}`,
    ),
    '--data-binary @-',
  ].join(' \\\n  ');
}
