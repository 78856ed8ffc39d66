import { setUp } from './setup/set-up.mjs';

await setUp();
// In this process, so that a signal to npm reaches the server. For the same reason package.json starts this with
// `exec`, and without it only where the shell has none.
process.argv.splice(2, 0, 'serve');
await import('../dist/cli/main.js');
