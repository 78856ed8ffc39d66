import { Command } from 'commander';
import { expect, test } from 'vitest';
import { passwordError } from '../pdf/password-error.js';
import { describeJobError, describeWarning, inFlags } from './advice.js';
import { Cli } from './cli.js';
import { register as registerRender } from './commands/render.js';
import { register as registerTools } from './commands/tools.js';

const cli = new Cli(new Command());
registerRender(cli);
registerTools(cli);
const commandOf = (tool) => cli.program.commands.find((command) => command.name() === tool);
const locked = passwordError('set strict to false.pdf', undefined).message;

test.each([
  ['convert', locked, '"set strict to false.pdf" is protected. Give its password with --password.'],
  ['unlock', locked, '"set strict to false.pdf" is protected. Give its password with --password.'],
  ['protect', locked, '"set strict to false.pdf" is protected. Give its password with --current-password.'],
  ['extract', 'Use the kind "ocr" first, or set "strict" to false.', 'Use --kind ocr first, or add --no-strict.'],
  ['extract', 'Name its language in "languages".', 'Name its language in --languages.'],
  ['split', 'Set "attachments": true to keep them.', 'Add --attachments to keep them.'],
  ['stamp', 'Leave it out, or set "layer" to "over".', 'Leave it out, or add --layer over.'],
  ['rotate', 'options.pages asks for "5".', '--pages asks for "5".'],
  ['render', 'To wait for that, set wait_for.', 'To wait for that, set --wait-for.'],
  ['protect', 'options.password: Give one, or owner_password too.', '--password: Give one, or --owner-password too.'],
])('%s names its flags in: %s', (tool, message, advice) => {
  expect(inFlags(message, commandOf(tool))).toBe(advice);
});

test.each([
  ['rotate', 'Or set "attachments" to true.'],
  ['render', 'https://example.com/wait_for/options.format was not loaded.'],
  ['render', 'Line 2 uses "scale", which the data lacks.'],
])('%s leaves alone: %s', (tool, message) => {
  expect(inFlags(message, commandOf(tool))).toBe(message);
});

test("a later step keeps the API's names", () => {
  const [command, message] = [commandOf('rotate'), 'options.pages is wrong.'];
  expect([0, 1].map((step) => describeJobError({ code: 'bad', message, step }, command))).toEqual([
    '--pages is wrong. (bad)',
    'step 1 of --then: options.pages is wrong. (bad)',
  ]);
  expect(describeWarning(message, command, [{ tool: 'rotate' }])).toBe(message);
});
