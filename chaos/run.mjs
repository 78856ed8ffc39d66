import { Command, InvalidArgumentError, Option } from 'commander';
import { buildServer } from '../scripts/build-server.mjs';
import { runChaos } from './run-chaos.mjs';

function wholeNumber(text) {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

const options = new Command('npm run chaos --')
  .description('Breaks a Paperhook of its own while it works, then checks that nothing was lost.')
  .option('--seed <number>', 'decides the load, the faults and how receivers answer', wholeNumber, 1)
  .addOption(
    new Option('--database <name>', 'where state is kept').choices(['sqlite', 'postgres', 'both']).default('both'),
  )
  .option('--events <count>', 'events to publish', wholeNumber, 10_000)
  .option('--kills <count>', 'times to kill the server', wholeNumber, 10)
  .option('--minutes <count>', 'the run on a database fails when it takes longer', wholeNumber, 30)
  .option('--sabotage', "write each job's event after its transaction, in a copy of the build: the run must fail")
  .parse()
  .opts();

const interrupted = new AbortController();
for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => interrupted.abort(new Error('It was interrupted')));

await buildServer();
for (const database of options.database === 'both' ? ['sqlite', 'postgres'] : [options.database]) {
  if (interrupted.signal.aborted) break;
  console.log(`\nChaos on ${database}, seed ${options.seed}`);
  const { figures, problems } = await runChaos({ ...options, database, signal: interrupted.signal, say: console.log });
  for (const [name, value] of Object.entries(figures)) console.log(`  ${name.padEnd(48)}${value}`);
  for (const [name, cases] of Object.entries(problems)) {
    console.log(
      `FAILED: ${name} (${cases.length})\n${cases
        .slice(0, 5)
        .map((one) => `  ${one}`)
        .join('\n')}`,
    );
    process.exitCode = 1;
  }
  if (Object.keys(problems).length === 0) console.log('Passed: nothing was lost.');
}
