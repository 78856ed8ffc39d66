// The API words its refusals for programmers. This file words them for the person who filled in a form.
import { PaperhookError } from '../../client/paperhook-error.js';
import { inPortal } from '../api/client.js';
import { period, words } from './format.js';

/** A refusal that the dashboard makes itself. `field` is the name of the control that it belongs beside. */
export class FieldError extends Error {
  constructor(
    readonly field: string,
    message: string,
  ) {
    super(message);
  }
}

export interface Problem {
  /** Such as `signers[0].email`. Empty when the problem is about no single field. */
  path: string;
  text: string;
}

const NOT_ALLOWED = 'The key that you signed in with may not do this.';

const BY_CODE: Record<string, string> = {
  connection_failed: 'The server did not answer. Try again: nothing will be done twice.',
  unexpected_answer: 'The server could not be reached. Try again: nothing will be done twice.',
  storage_unavailable: 'The server cannot store anything at the moment. Try again shortly.',
  internal_error: 'Something went wrong on the server. Try again, and tell whoever runs it if this goes on.',
  account_changed: 'Another tab has signed in to another account, so nothing was done.',
  cross_origin: 'The dashboard does not work at this address. Ask whoever runs the server for the right one.',
  missing_scope: NOT_ALLOWED,
  not_found: 'It was not found. It may have been deleted meanwhile.',
  version_conflict: 'The template has changed meanwhile. Reload the page and try again.',
};

const BY_PATH: Record<string, string> = {
  token: 'This link has been used or has expired. Ask for a new one, or paste an API key.',
  Authorization: inPortal ? 'This link does not allow that.' : 'You are not signed in. Sign in again.',
  Cookie: 'Your session has ended. Sign in again.',
  'Paperhook-Mode': NOT_ALLOWED,
};

/** Paths that would tell the reader nothing when no field shows the problem. */
const UNNAMED_PATHS = /^(body|file|inputs.*|options|html|\w+_id)$/;

const localTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/** Advice for the operator, for a shell or for a program, and what the dashboard says in its place. */
const REWORDINGS: [RegExp, string][] = [
  [/, or have the operator [^.]*PAPERHOOK_\w+/g, inPortal ? '' : ', or ask whoever runs this server to allow it'],
  [/(?<=\.) [^.]*(PAPERHOOK_\w+|`paperhook |With curl|apt-get |npm run|Idempotency-Key).*/gs, ''],
  [/, or use a live key| as a further input/g, ''],
  [/^is required\./, 'Fill this in.'],
  [/^over the limit/, 'is over the limit'],
];

/** A message that follows a field's name has no subject of its own, or starts in lower case. */
export const asSentence = (text: string): string =>
  text
    .replace(/^(must|is|reaches|needs|cannot|does|applies|goes|differs|takes|asks|names) /, 'This $&')
    .replace(/^[a-z]+(?=[ ,])/, words);

function reword(text: string): string {
  const plain = REWORDINGS.reduce((sentence, [pattern, words]) => sentence.replace(pattern, words), text);
  return asSentence(forReader(plain))
    .replace(/\b\d{4}-\d\d-\d\dT[\d:]+\.\d{3}Z/g, (time) => localTime.format(new Date(time)))
    .replace(
      /^The operator allows from (\d+) to (\d+) seconds/,
      (_, least, most) => `Choose a time from ${period(Number(least))} to ${period(Number(most))}`,
    );
}

/** The API starts each problem of a refusal with the path of the refused value and a colon. */
export function problemsOf(error: Error): Problem[] {
  if (error instanceof FieldError) return [{ path: error.field, text: error.message }];
  if (!(error instanceof PaperhookError)) return [{ path: '', text: error.message }];
  const parts =
    error.code === 'invalid_request' ? error.message.split(/(?<=\.) (?=[a-z][\w.[\]-]*: )/) : [error.message];
  return parts.map((part) => {
    const [, path = '', text = part] = /^([\w-]+(?:[.[][^:]*)?): (.*)$/s.exec(part) ?? [];
    return { path, text: BY_CODE[error.code] ?? BY_PATH[path] ?? reword(text) };
  });
}

/** For a problem that is not shown beside its field, and so has to name it. */
export const withSubject = ({ path, text }: Problem): string =>
  /^[a-z]/.test(path) && !UNNAMED_PATHS.test(path) && !BY_PATH[path] && !Object.values(BY_CODE).includes(text)
    ? `${words(path.replace(/^options\./, ''))}: ${text}`
    : text;

export const explain = (error: Error): string => problemsOf(error).map(withSubject).join(' ');

/** A tenant knows nothing of the program that the account runs, so the portal leaves out its name and its settings. */
export function forReader(message: string): string {
  if (!inPortal) return message;
  return message
    .replace(/, or [^.]*PAPERHOOK_\w+[^.]*/g, '')
    .replace(/(?<=^|\. )Paperhook\b/g, 'The service')
    .replace(/\bPaperhook\b/g, 'the service');
}
