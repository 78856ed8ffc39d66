import { z } from 'zod';
import { isoTime } from '../platform/clock.js';
import type { Api, Owner } from '../platform/http/api.js';
import { line, time } from '../platform/http/schemas.js';
import type { Platform } from '../platform/platform.js';
import { changeAccount } from './change-account.js';
import { requireLive } from './credential.js';
import { findAccount } from './find-account.js';
import { keyRoutes } from './keys/routes.js';
import { signInRoutes } from './sign-in/routes.js';
import type { AccountRow } from './tables.js';

const accountSchema = z
  .object({
    id: z.string(),
    object: z.literal('account'),
    name: z.string(),
    email: z.string().nullable(),
    default_profile: z.string(),
    livemode: z.boolean().describe('The mode of the key that asks'),
    created_at: time,
  })
  .meta({ id: 'Account' });

export type Account = z.output<typeof accountSchema>;

export function accountRoutes(api: Api, platform: Platform, profileNames: string[]): void {
  const { database } = platform;
  const shared = { tags: ['Account'], response: { 200: accountSchema } };
  const present = ({ created_at, ...account }: AccountRow, { livemode }: Owner): Account => ({
    ...account,
    object: 'account',
    livemode,
    created_at: isoTime(created_at),
  });

  api.get('/v1/account', { schema: { ...shared, summary: 'Read your account' } }, async ({ caller }) =>
    present(await findAccount(database, caller.accountId), caller),
  );

  const body = z
    .strictObject({
      name: line(200),
      email: z.email().max(254).nullable(),
      default_profile: z.enum(profileNames),
    })
    .partial();
  api.patch(
    '/v1/account',
    { schema: { ...shared, summary: 'Change your account', body } },
    async ({ caller, body: changes }) => {
      requireLive(caller, 'change the account');
      return present(
        await database.write(caller.accountId, (tx) => changeAccount(tx, caller.accountId, changes)),
        caller,
      );
    },
  );

  keyRoutes(api, platform);
  signInRoutes(api, platform);
}
