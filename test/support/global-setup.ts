import { buildServer } from '../../scripts/build-server.mjs';
import { startPostgres } from './postgres-server.mjs';

export default async function setup(project) {
  await buildServer();
  const postgres = await startPostgres();
  project.provide('postgresUrl', postgres.url);
  return postgres.stop;
}
