import type { Command } from 'commander';
import type { NewJob, Upload } from '../client/index.js';
import { describeJobError, describeWarning, inFlags } from './advice.js';
import type { Cli } from './cli.js';
import { CliError, exitCodes } from './errors.js';
import { choosePaths, type OutputOptions, saveDownload } from './files/destination.js';
import { undoOnInterrupt } from './on-interrupt.js';
import { note } from './terminal.js';

/** Runs a job, saves its outputs and prints their paths. Ctrl-C cancels it. */
export async function runJob(cli: Cli, body: NewJob, destination: OutputOptions, files?: Upload[]): Promise<void> {
  const client = cli.client();
  const command = cli.program.commands.find((other) => other.name() === body.tool) as Command;
  const created = client.jobs.create(body, { files }).catch((error: Error) => {
    if (error.message.startsWith('options.')) error.message = inFlags(error.message, command);
    throw error;
  });
  const job = await undoOnInterrupt(
    async () => client.jobs.cancel((await created).id),
    async () => client.jobs.wait((await created).id),
  );
  for (const warning of job.warnings) note(`warning: ${describeWarning(warning, command, body.then)}`);
  if (job.status !== 'succeeded') {
    throw new CliError(describeJobError(job.error, command), exitCodes.failed, job.error.code);
  }
  const paths = await choosePaths(
    destination,
    job.outputs.map(({ name }) => name),
  );
  const outputs = job.outputs.map((output, index) => ({ ...output, path: paths[index] as string }));
  for (const output of outputs) await saveDownload(client, output, output.path);
  if (destination.output !== '-') cli.print({ ...job, outputs }, paths.join('\n'));
}
