import type { JobError, NewJob, Upload } from '../client/index.js';
import type { Cli } from './cli.js';
import { CliError, exitCodes } from './errors.js';
import { choosePaths, type OutputOptions, saveDownload } from './files/destination.js';
import { undoOnInterrupt } from './on-interrupt.js';
import { note } from './terminal.js';

/** The command itself is step 0, so a later step's number is its place in `--then`. */
export const describeJobError = ({ code, message, step }: JobError): string =>
  `${step ? `step ${step} of --then: ` : ''}${message} (${code})`;

/**
 * Advice for the commands that send a single file. The server cannot know that a relative address meant another local
 * file.
 */
export const localFileAdvice = "Files beside a document are sent by paperhook render, or with a template's folder.";

export function rethrowWithAdvice(error: CliError, isLocal: boolean): never {
  if (isLocal && error.code === 'resource_failed') error.message += ` ${localFileAdvice}`;
  throw error;
}

/** The API's advice names a job's fields. Where the job is this command alone, its reader needs the flags. */
function adviseFlags(message: string, cli: Cli, { tool, then = [] }: NewJob): string {
  const command = cli.program.commands.find((other) => other.name() === tool);
  if (!command || then.length > 0) return message;
  const flags = command.options.map(({ long }) => long);
  return message
    .replace(`as the input's "password"`, `with --${flags.includes('--current-password') ? 'current-' : ''}password`)
    .replace(/\b([Ss])et "?([a-z_]+)"?(?: to|:) (true|false)\b/g, (advice, initial, option, value) => {
      const flag = `--${value === 'true' ? '' : 'no-'}${option.replaceAll('_', '-')}`;
      return flags.includes(flag) ? `${initial === 'S' ? 'Add' : 'add'} ${flag}` : advice;
    });
}

/** Runs a job, saves its outputs and prints their paths. Ctrl-C cancels it. */
export async function runJob(cli: Cli, body: NewJob, destination: OutputOptions, files?: Upload[]): Promise<void> {
  const client = cli.client();
  const created = client.jobs.create(body, { files });
  const job = await undoOnInterrupt(
    async () => client.jobs.cancel((await created).id),
    async () => client.jobs.wait((await created).id),
  );
  for (const warning of job.warnings) note(`warning: ${adviseFlags(warning, cli, body)}`);
  if (job.status !== 'succeeded') {
    throw new CliError(adviseFlags(describeJobError(job.error), cli, body), exitCodes.failed, job.error.code);
  }
  const paths = await choosePaths(
    destination,
    job.outputs.map(({ name }) => name),
  );
  const outputs = job.outputs.map((output, index) => ({ ...output, path: paths[index] as string }));
  for (const output of outputs) await saveDownload(client, output, output.path);
  if (destination.output !== '-') cli.print({ ...job, outputs }, paths.join('\n'));
}
