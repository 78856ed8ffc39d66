import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import pg from 'pg';

const namesIn = (folder, options) => (existsSync(folder) ? readdirSync(folder, options) : []);

async function query({ postgres, server }, text) {
  if (postgres) {
    const client = new pg.Client(postgres.url);
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  }
  const sqlite = new Sqlite(join(server.dataDir, 'paperhook.db'));
  const rows = sqlite.prepare(text).all();
  sqlite.close();
  return rows;
}

/** Lets a server whose clock is three hours ahead sweep and stop. Then the disk must hold just what rows point at. */
export async function checkFiles(run) {
  const { client, server, tally } = run;
  await server.kill();
  await server.start(['--import', new URL('three-hours-later.mjs', import.meta.url).href]);
  // Every sweep has begun by then, and a stop waits for them.
  while (!server.hasLogged('Listening')) await client.pause();
  const exitCode = await server.kill('SIGTERM');
  if (exitCode !== 0) tally.problem('The last server did not stop cleanly', exitCode);

  const jobs = await query(run, 'select result from jobs where result is not null');
  const documents = await query(run, 'select file_key from documents');
  const needed = new Set([
    ...jobs.flatMap(({ result }) => JSON.parse(result).outputs.map(({ key }) => key)),
    ...documents.map(({ file_key }) => file_key),
  ]);
  const entries = namesIn(join(server.dataDir, 'files'), { recursive: true, withFileTypes: true });
  const stored = new Set(
    entries.filter((entry) => entry.isFile() && !entry.name.startsWith('marker_')).map(({ name }) => name),
  );
  tally.count('Files stored', stored.size);
  for (const key of stored) if (!needed.has(key)) tally.problem('A file is orphaned', key);
  for (const key of needed) if (!stored.has(key)) tally.problem('A file is missing', key);
  for (const folder of [join(server.dataDir, 'scratch'), server.tmpDir])
    for (const name of namesIn(folder)) tally.problem('Work in progress was left behind', join(folder, name));
}
