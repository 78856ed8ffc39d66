import { buildServer } from '../../scripts/build-server.mjs';

export default async function setup() {
  await buildServer();
}
