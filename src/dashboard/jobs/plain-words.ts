// A job's errors and warnings are worded for the program that sent it. This file words them for a person, and calls
// options and tools what "Run a tool" calls them.
import type { Job, JobError } from '../../client/index.js';
import { labelFor } from '../ui/format.js';

type Rewording = [RegExp, (...groups: string[]) => string];

const named = (name: string): string => `“${labelFor(name)}”`;
const ASK_OPERATOR = 'Ask whoever runs this server';

/** The API's sentences for these are all about the server's installation, or about routes. */
const BY_CODE: Record<string, string> = {
  renderer_unavailable: `The browser that makes PDFs is missing or does not start. ${ASK_OPERATOR} to mend it.`,
  office_unavailable: `LibreOffice, which converts Office files, is missing or does not work. ${ASK_OPERATOR} to mend it.`,
  upload_timeout: 'Its files were not uploaded within an hour.',
  internal_error: 'Something went wrong on the server. Try again, and tell whoever runs it if this goes on.',
};

/** Quotes hold file names and the document's own text, so a match that ends within quotes is left alone. */
const outsideQuotes = (rewordings: Rewording[]): Rewording[] =>
  rewordings.map(([{ source }, reword]) => [new RegExp(`(?:${source})(?=(?:[^"]*"[^"]*")*[^"]*$)`, 'g'), reword]);

/** No form has the options of `render`, so advice about them stays in the API's own message. */
const WITHOUT_FORM = outsideQuotes([[/, or set strict to false[^."]*/, () => '']]);

const REWORDINGS = outsideQuotes([
  // Passwords
  [
    /is protected\. Give its password as the input's "password"/,
    () => 'needs a password. Run the tool again, and enter it',
  ],
  [/Give that as the input's "password"/, () => "Enter that as the document's password"],

  // Advice for the operator
  [/, or have the operator [^.]*PAPERHOOK_\w+/, () => ', or ask whoever runs this server to allow it'],
  [/; if its model is missing: apt-get .* beside Paperhook/, () => `. ${ASK_OPERATOR} if it is not installed`],
  [/add it: apt-get .* beside Paperhook/, () => 'ask whoever runs this server to add it'],

  // Options that only the API has
  [/, or (?:change fail_on|ask for a webhook)| (?:See|To wait for that, set) wait_for\./, () => ''],
  [/something on the page matches wait_for/, () => 'the page has what the job waits for'],
  [/(?<=that )wait_for_expression/, () => 'the condition that the job waits for'],
  [/^wait_for_expression threw/, () => 'The condition that the job waits for threw'],
  [/^wait_for is/, () => 'What the job waits for is'],
  [/Leave single_page out, or lower scale/, () => 'Print it on several pages, or at a smaller scale'],
  [/Lower image\.scale, or take a part with image\.clip/, () => 'Lower its scale, or take only a part of the page'],
  [/Raise image\.scale/, () => 'Raise its scale'],
  [/without strict\b/, () => 'when the template is not strict'],
  [/turn strict on/, () => 'make it strict'],
  [/, or null to leave it empty/, () => ''],
  [/^[\w.[\]]+: it was deleted/, () => 'One of its files was deleted'],
  [/^then\[(\d+)\]\.inputs\[(\d+)\](?=: )/, (step, input) => `File ${Number(input) + 1} of step ${Number(step) + 2}`],
  [/^inputs\[(\d+)\](?=: )/, (input) => `File ${Number(input) + 1}`],
  [/(?<=\b(?:The|its|slow) )url\b/, () => 'address'],

  // Options and tools that have a form
  [
    /\b([Ss]et) "?([a-z_]+)"?(?: to|:) (true|false)\b/,
    (set, option, value) => `${set} ${named(option)} to ${value === 'true' ? '“Yes”' : '“No”'}`,
  ],
  [/\b([Ss]et) "([a-z_]+)" to "([a-z_-]+)"/, (set, option, value) => `${set} ${named(option)} to ${named(value)}`],
  [/"([a-z_]+)": (true|\d+)/, (option, value) => (value === 'true' ? named(option) : `${named(option)} at ${value}`)],
  [
    /(?<=^|and )options\.([a-z_]+)(?:\.(\d+))?(?=:? )/,
    (option, index) => (index ? `Entry ${Number(index) + 1} of ${named(option)}` : named(option)),
  ],
  [/(?<=(?:that to|language in|a lower|leave out|it needs) )"(languages|dpi|accessible|trapped)"/, named],
  [/(?<=\b(?:[Tt]he|extract) kind )"([a-z]+)"/, named],
  [/The extract kind/, () => 'In “Extract”, the kind'],
  [/(?<=Use |\. )(pdfa-\d[a-z]?)\b/, named],
  [/\b([Pp]ut) ([a-z_]+) before archive\b/, (put, tool) => `${put} ${named(tool)} before “Archive”`],
  [/(?<=^After |^The step before |\. Run |\. Use )([a-z_]+)(?=, "| made no file| to remove it| for that\.)/, named],
  [/^([a-z_]+)(?= makes more than)/, named],
  [/(?<=\bthe )(convert|properties)(?= tool\b)/, named],

  // A person does not send a job
  [/\bSend it again\b/, () => 'Try again'],
  [/ and send it again\b/, () => ' and try again'],
  [/\b([Ss])end(?= (?:an?|fewer|smaller|inputs|that)\b)/, (initial) => (initial === 'S' ? 'Use' : 'use')],
]);

/** For a warning, or the message of an error. `tool` is the one that gave it, if that is known. */
export const inPlainWords = (message: string, tool?: string): string =>
  [...(tool === 'render' ? WITHOUT_FORM : []), ...REWORDINGS].reduce(
    (text, [pattern, reword]) => text.replace(pattern, (_, ...groups) => reword(...groups)),
    message,
  );

export function explainJobError({ code, message, step }: JobError, job?: Pick<Job, 'tool' | 'steps'>): string {
  return BY_CODE[code] ?? inPlainWords(message, job?.steps?.[step ?? 0] ?? job?.tool);
}
