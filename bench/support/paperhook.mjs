import { fileURLToPath } from 'node:url';
import { startPostgres } from '../../test/support/postgres-server.mjs';
import { API_KEY, apiClient, IN_FLIGHT } from './load.mjs';
import { startProgram, temporaryFolder } from './processes.mjs';

const main = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** With PostgreSQL's default settings, so every commit is synced. */
export async function postgresUrl(defer) {
  const postgres = await startPostgres();
  defer(postgres.stop);
  return postgres.url;
}

/** The built server, with its defaults but for the one loopback address that it may reach. */
export async function startPaperhook(defer, database = 'sqlite') {
  const env = {
    PATH: process.env.PATH,
    HOME: process.env.HOME,
    PAPERHOOK_PORT: '0',
    PAPERHOOK_DATA_DIR: temporaryFolder(defer),
    PAPERHOOK_API_KEY: API_KEY,
    PAPERHOOK_ALLOW_NETWORKS: '127.0.0.1/32',
    ...(database === 'postgres' && {
      PAPERHOOK_DATABASE_URL: await postgresUrl(defer),
      PAPERHOOK_SECRET_KEY: API_KEY.repeat(2),
    }),
  };
  // A profile is written only at a clean exit.
  const profile = process.env.BENCH_PROFILE ? ['--cpu-prof', `--cpu-prof-dir=${process.env.BENCH_PROFILE}`] : [];
  const startedAt = performance.now();
  const { child, match } = await startProgram(
    defer,
    process.execPath,
    [...profile, main, 'serve'],
    /"url":"([^"]+)".*"Listening"/,
    {
      env,
      signal: profile.length > 0 ? 'SIGTERM' : 'SIGKILL',
    },
  );
  const call = apiClient(defer, match[1]);
  await call('/readyz', undefined, 'GET');
  return {
    call,
    env,
    pid: child.pid,
    startMs: performance.now() - startedAt,
    addEndpoint: (url, settings) => call('/v1/webhooks', { url, max_in_flight: IN_FLIGHT[database], ...settings }),
  };
}
