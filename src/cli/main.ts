#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, Option } from 'commander';
import { examples } from './arguments.js';
import { Cli } from './cli.js';
import { reportError } from './errors.js';

/** The files of `commands/`, in the order of the help. Each exports `register(cli)`. */
const commandFiles = [
  'serve',
  'render',
  'tools',
  'batch',
  'lists',
  'templates',
  'webhooks',
  'deliveries',
  'events',
  'portal-link',
  'listen',
  'verify',
  'erase',
  'keys',
  'audit',
  'sign-in',
  'admin',
  'doctor',
  'backup',
  'restore',
  'move-to-postgres',
  'rotate-secret-key',
];

const epilogue = `
Exit codes:
  0  done
  1  the work was refused or failed
  2  the command line or a local file is at fault
  3  the server cannot be reached, or failed
  4  the key is missing or refused`;

const program = new Command('paperhook')
  .description('A self-hosted PDF service whose results arrive as webhooks that are never lost')
  .version(createRequire(import.meta.url)('../../package.json').version)
  .addOption(new Option('--server <url>', 'by default http://127.0.0.1:8787').env('PAPERHOOK_URL'))
  .addOption(new Option('--api-key <key>', "an account's key").env('PAPERHOOK_API_KEY'))
  .addOption(new Option('--admin-key <key>', "the operator's key, for admin").env('PAPERHOOK_ADMIN_KEY'))
  .option('--json', 'print JSON')
  .configureHelp({ showGlobalOptions: true })
  .addHelpText('after', examples('render invoice.html -o invoice.pdf', 'webhooks create --help'))
  .addHelpText('after', epilogue)
  .exitOverride();

// Commander's `help` reads one name, so `help webhooks create` would describe `webhooks`.
if (process.argv[2] === 'help' && process.argv.length > 4) {
  process.argv.splice(2, 1);
  process.argv.push('--help');
}

// Only the help needs every file. A command is in the file of its name, or else most likely a list or a tool.
const asked = process.argv[2] ?? '';
const cli = new Cli(program);
const likelyFiles = /^(-|help$|$)/.test(asked) ? [] : [asked, 'lists', 'tools'];
for (const file of new Set([...likelyFiles.filter((name) => commandFiles.includes(name)), ...commandFiles])) {
  (await import(`./commands/${file}.js`)).register(cli);
  if (program.commands.some((command) => command.name() === asked)) break;
}

// A reader may close the pipe, as in `paperhook deliveries list ID | head`. That ends a command, but not the server.
process.stdout.on('error', () => asked === 'serve' || process.exit());

await program.parseAsync().catch((error: unknown) => {
  process.exitCode = reportError(error, Boolean(cli.options.json));
  // Exit explicitly, since whatever a failed start had opened would keep the process alive.
  if (asked === 'serve') process.exit();
});
