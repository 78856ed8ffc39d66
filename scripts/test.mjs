import { spawnSync } from 'node:child_process';
import { root } from './setup/run.mjs';
import { setUp } from './setup/set-up.mjs';

if (!(await setUp({ tests: true }))) process.exit(1);
const vitest = ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)];
process.exit(spawnSync(process.execPath, vitest, { cwd: root, stdio: 'inherit' }).status ?? 1);
