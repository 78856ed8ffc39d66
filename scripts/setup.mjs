import { setUp } from './setup/set-up.mjs';

if (!(await setUp({ tests: process.argv.includes('--tests') }))) process.exit(1);
