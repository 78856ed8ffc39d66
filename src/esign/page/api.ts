import type { SignerView } from '../schemas.js';

/** Relative, so that the page works under any prefix of the public URL. */
export const apiUrl = (path = ''): string => `../v1/sign/${location.pathname.split('/').at(-1)}${path}`;

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** A POST where there is a body. */
export async function call<Answer = SignerView>(path = '', body?: object): Promise<Answer> {
  const post = body && { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(apiUrl(path), post).catch(() => null);
  if (!response || response.status >= 500) {
    throw new Refusal(0, 'The server could not be reached. Check your connection, and try again.');
  }
  const answer = await response.json();
  if (!response.ok) throw new Refusal(response.status, answer.detail);
  return answer;
}
