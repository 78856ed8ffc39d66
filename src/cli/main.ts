#!/usr/bin/env node
import { Command } from 'commander';

const program = new Command('paperhook');
program
  .command('serve')
  .description('Run the server')
  .action(async () => {
    const { serve, StartError } = await import('../app/index.js');
    await serve().catch((error: unknown) => {
      if (!(error instanceof StartError)) throw error;
      program.error(error.message);
    });
  });
await program.parseAsync();
