import type { Command } from 'commander';
import { listCommand } from '../arguments.js';
import type { Cli } from '../cli.js';
import { details } from '../terminal.js';

export function registerAccounts(cli: Cli, accounts: Command): void {
  accounts
    .command('create <name>')
    .description('Create an account, and print its first key')
    .option('--email <address>', 'of its owner')
    .option('--plan <name>', 'without one it has no limit')
    .action(async (name, flags) => cli.print(await cli.admin().accounts.create({ name, ...flags })));

  listCommand(accounts, 'List accounts').action((options) =>
    cli.printList(cli.admin().accounts.list(), options, {
      id: 'id',
      name: 'name',
      email: 'email',
      plan: 'plan',
      'past due': 'past_due',
    }),
  );

  accounts
    .command('show <id>')
    .description('Show an account and its usage')
    .action(async (id) => {
      const [account, usage] = await Promise.all([cli.admin().accounts.get(id), cli.admin().accounts.usage(id)]);
      const { month, limit, used, pack_credits, available } = usage;
      cli.print({ ...account, usage }, details({ ...account, month, limit, used, pack_credits, available }));
    });

  accounts
    .command('update <id>')
    .description('Change an account')
    .option('--name <name>', 'its new name')
    .option('--email <address>', 'of its owner')
    .option('--plan <name>', 'move it to this plan')
    .option('--no-plan', 'take it off its plan, so that it has no limit')
    .option('--past-due', 'start its days of grace')
    .option('--no-past-due', 'it has paid')
    .action(async (id, { plan, pastDue, ...flags }) => {
      const changes = { ...flags, plan: plan === false ? null : plan, past_due: pastDue };
      cli.print(await cli.admin().accounts.update(id, changes));
    });
}
