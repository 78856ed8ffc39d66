import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { buildServer } from './build-server.mjs';
import { buildWeb } from './build-web.mjs';
import { root, run } from './setup/run.mjs';

/** For those who import `paperhook/client`. Running from a checkout needs none of them. */
function buildDeclarations() {
  const dist = join(root, 'dist');
  for (const file of readdirSync(dist, { recursive: true })) if (file.endsWith('.d.ts')) rmSync(join(dist, file));
  return run(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'scripts/tsconfig.client.json']);
}

await buildServer();
await buildWeb();
if (!buildDeclarations()) process.exit(1);
