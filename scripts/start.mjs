import { setUp } from './setup/set-up.mjs';

await setUp();
// In this process, so that a signal to it reaches the server.
process.argv.splice(2, 0, 'serve');
await import('../dist/cli/main.js');
