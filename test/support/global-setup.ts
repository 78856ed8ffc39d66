import { buildServer } from '../../scripts/build-server.mjs';
import { buildWeb } from '../../scripts/build-web.mjs';
import { startPostgres } from './postgres-server.mjs';

export default async function setup(project) {
  await buildServer();
  await buildWeb();
  const postgres = await startPostgres();
  project.provide('postgresUrl', postgres.url);
  return postgres.stop;
}
