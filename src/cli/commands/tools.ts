import { Option } from 'commander';
import type { NewJob } from '../../client/index.js';
import { descriptorOf, type ToolName, toolNames } from '../../pdf/tools/index.js';
import { lacksLocalFile, localFileAdvice } from '../advice.js';
import { examples } from '../arguments.js';
import type { Cli } from '../cli.js';
import { CliError } from '../errors.js';
import { checkDestination, withOutput } from '../files/destination.js';
import { openInputs } from '../open-inputs.js';
import { runJob } from '../run-job.js';
import { readSteps, withSteps } from '../steps.js';
import { addOptionFlags, PASSWORD_VARIABLE } from '../tool-flags.js';

const onePasswordAdvice = 'Every input gets the same password, so run paperhook unlock on one that has another.';

/**
 * Adds a command for each tool, made from its descriptor. A tool that starts from a web page has its own command file.
 */
export function register(cli: Cli): void {
  for (const name of toolNames) if (descriptorOf(name).reads !== 'assets') registerTool(cli, name);
}

function registerTool(cli: Cli, tool: ToolName): void {
  const { summary, example, options: schema, extras, check, commandDefaults } = descriptorOf(tool);
  const command = withOutput(cli.program.command(tool).description(summary))
    .argument(extras ? '<input>' : '<inputs...>', 'a file, -, an address, or the id of a document or a job')
    .addHelpText('after', examples(`${tool} ${example}`));
  const readOptions = addOptionFlags(command, schema);

  const extrasFlag = extras && new Option(extras.flag, extras.description);
  if (extrasFlag) command.addOption(extrasFlag.argParser((path, earlier: string[] = []) => [...earlier, path]));
  const ownPassword = command.options.find(({ long }) => long === '--password');
  const inputPassword = new Option(`--${ownPassword ? 'current-' : ''}password <password>`, 'opens an encrypted input');
  if (!ownPassword) inputPassword.env(PASSWORD_VARIABLE);
  withSteps(command.addOption(inputPassword).option('--save', 'also keep the result in the library'));

  command.action(async (given: string | string[], flags) => {
    const { output, force, save } = flags;
    const options = { ...commandDefaults?.(output), ...(await readOptions(flags)) };
    const extraSources: string[] = (extrasFlag && flags[extrasFlag.attributeName()]) ?? [];
    const parsed = schema.safeParse(options);
    const problem = parsed.success && check?.(parsed.data, extraSources);
    if (problem) {
      const flag = problem.field.replace(/^options\./, '--').replace('inputs', extrasFlag?.long ?? 'inputs');
      throw new CliError(`${flag}: ${problem.message.replace('as a further input', `with ${extrasFlag?.long}`)}`);
    }
    const sources = [given, extraSources].flat();
    const { inputs, files } = await openInputs(sources, flags[inputPassword.attributeName()]);
    const later = await readSteps(flags);
    await checkDestination({ output, force }, [...sources, ...later.paths]);
    const job = { tool, options, inputs, then: later.steps, save } as NewJob;
    await runJob(cli, job, { output, force }, [...files, ...later.files]).catch((error: CliError) => {
      if (files.length > 0 && lacksLocalFile(error)) error.message += ` ${localFileAdvice}`;
      if (sources.length > 1 && error.code === 'wrong_password') error.message += ` ${onePasswordAdvice}`;
      throw error;
    });
  });
}
