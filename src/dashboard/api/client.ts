import { Paperhook } from '../../client/paperhook.js';

/** The mode is part of the address. Changing it loads the page anew, so nothing of one mode is shown in the other. */
export const testMode = /^\/test(\/|$)/.test(location.pathname);
export const basePath = testMode ? '/test' : '';

/** In the widest mode that the session has. */
export const sessionApi = new Paperhook();
export const testApi = new Paperhook({ headers: { 'paperhook-mode': 'test' } });
/** In the mode that is shown. */
export const api = testMode ? testApi : sessionApi;

export const inOtherMode = (path: string): string => (testMode ? path : `/test${path}`);

/** The server names its public address in links, which need not be the one that this page was opened at. */
export function onThisOrigin(link: string): string {
  const { pathname, search } = new URL(link);
  return pathname + search;
}
