// A child for the supervisor's tests. On request it starts a program that holds memory, or loops for ever.
import { spawn } from 'node:child_process';

process.on('message', ({ programMiB, loop }) => {
  if (programMiB) {
    const source = `globalThis.held = Buffer.alloc(${programMiB} * 2 ** 20, 1); console.log(); setInterval(() => {}, 1e6)`;
    const program = spawn(process.execPath, ['-e', source]);
    program.stdout.once('data', () => process.send(program.pid));
  }
  while (loop);
  if (!programMiB) process.send(process.pid);
});
