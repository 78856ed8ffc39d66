// Forking a worker of the suite costs more than most judges' work, since its memory is large. So it forks once, for a
// shell that starts them. The shell ends with the worker, which holds its input open.
import { execFileSync, spawn } from 'node:child_process';
import { openSync, readFileSync, readSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { newFolder } from './installation.js';

let shell: { commands: number; statuses: number } | undefined;

function startShell() {
  const folder = newFolder();
  const pipes = ['commands', 'statuses'].map((name) => join(folder, name));
  execFileSync('mkfifo', pipes);
  spawn('sh', ['-c', 'exec sh <"$0" >"$1"', ...pipes], { stdio: 'ignore' }).unref();
  return { commands: openSync(pipes[0], 'w'), statuses: openSync(pipes[1], 'r') };
}

const quoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

/** Runs a program to its end. Its output passes through files in `folder`. */
export function runInShell(words: string[], folder: string) {
  shell ??= startShell();
  const [out, error] = ['stdout', 'stderr'].map((name) => join(folder, name));
  const command = `PATH=${quoted(process.env.PATH)} ${words.map(quoted).join(' ')}`;
  writeSync(shell.commands, `${command} </dev/null >${quoted(out)} 2>${quoted(error)}; echo $?\n`);
  const reply = Buffer.alloc(8);
  const status = Number.parseInt(reply.toString('latin1', 0, readSync(shell.statuses, reply)), 10);
  const stderr = readFileSync(error, 'utf8');
  // A shell has these numbers for a program that did not start or was killed.
  if (!(status < 126)) throw new Error(`${words[0]} did not run to its end (${status}): ${stderr}`);
  return { status, stdout: readFileSync(out), stderr };
}
