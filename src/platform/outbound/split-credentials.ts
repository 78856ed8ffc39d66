import { unescape as percentDecode } from 'node:querystring';

/** Takes `user:password@` out of a URL, as the value of a Basic `Authorization` header. */
export function splitCredentials(address: string | URL): { url: URL; authorization: string | null } {
  const url = new URL(address);
  if (!url.username && !url.password) return { url, authorization: null };
  const credentials = `${percentDecode(url.username)}:${percentDecode(url.password)}`;
  url.username = '';
  url.password = '';
  return { url, authorization: `Basic ${Buffer.from(credentials).toString('base64')}` };
}
