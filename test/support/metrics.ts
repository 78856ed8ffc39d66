import { ADMIN_KEY } from './installation.js';

/** A node's metrics, by the name and labels of each series. */
export async function scrape({ url }: { url: string }): Promise<Record<string, number>> {
  const text = await (await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${ADMIN_KEY}` } })).text();
  return Object.fromEntries(
    [...text.matchAll(/^(paperhook_\S+) (\S+)$/gm)].map(([, name, value]) => [name, Number(value)]),
  );
}
