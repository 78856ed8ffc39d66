// The API's advice names the fields of a job. This file words it for someone who has a command's flags instead.
import type { Command } from 'commander';
import type { JobError } from '../client/index.js';

/** Each pattern's first group is an option's name. A sentence changes only if the command has that option's flag. */
const REWORDINGS: [RegExp, (flag: string, match: string, value: string) => string][] = [
  [
    /\b[Ss]et "?([a-z_]+)"?(?: to|:) (true|false)\b/,
    (flag, match, value) => `${add(match)} ${value === 'true' ? flag : flag.replace('--', '--no-')}`,
  ],
  [/\b[Ss]et "([a-z_]+)" to "([a-z_-]+)"/, (flag, match, value) => `${add(match)} ${flag} ${value}`],
  [/\bthe (kind) "([a-z]+)"/, (flag, _, value) => `${flag} ${value}`],
  [/(?<=^| )options\.([a-z_]+)(?=:? )/, (flag) => flag],
  [/(?<=(?:that to|language in|a lower|leave out|it needs) )"([a-z_]+)"/, (flag) => flag],
  [/(?<=\b(?:[Ss]et|See|or|change) )([a-z]+_[a-z_]+)(?=[ .,])/, (flag) => flag],
];

const add = (advice: string): string => (advice.startsWith('S') ? 'Add' : 'add');

/** Quotes hold file names and the document's own text. */
const OUTSIDE_QUOTES = '(?=(?:[^"]*"[^"]*")*[^"]*$)';

/** Only for a message about the command's own step: a step of `--then` is written with the API's names. */
export function inFlags(message: string, command: Command): string {
  const flags = command.options.map(({ long }) => long);
  // The `--password` of `protect` is the new one.
  const passwordFlag = command.name() === 'protect' ? '--current-password' : '--password';
  return REWORDINGS.reduce(
    (text, [{ source }, reword]) =>
      text.replace(new RegExp(source + OUTSIDE_QUOTES, 'g'), (match, option: string, value: string) => {
        const flag = `--${option.replaceAll('_', '-')}`;
        return flags.includes(flag) ? reword(flag, match, value) : match;
      }),
    message.replace(`as the input's "password"`, `with ${passwordFlag}`),
  );
}

/** A warning does not say which step gave it. */
export const describeWarning = (warning: string, command: Command, laterSteps: unknown[] = []): string =>
  laterSteps.length > 0 ? warning : inFlags(warning, command);

/** The command itself is step 0, so a later step's number is its place in `--then`. */
export function describeJobError({ code, message, step }: JobError, command?: Command): string {
  if (step) return `step ${step} of --then: ${message} (${code})`;
  return `${command ? inFlags(message, command) : message} (${code})`;
}

/** The server cannot know that a relative address meant another local file. */
export const lacksLocalFile = ({ message }: { message: string }): boolean => message.includes('came with the document');

export const localFileAdvice =
  "Files beside an HTML page are sent by paperhook render, or with a template's folder. Any other document needs " +
  'https: or data: addresses.';
