import { isoTime } from '../../platform/clock.js';
import type { Reader, Transaction } from '../../platform/database/index.js';
import { type Page, toPage } from '../../platform/http/schemas.js';
import { newId } from '../../platform/new-id.js';
import type { Pack, PositionQuery } from '../schemas.js';
import type { PackRow } from '../tables.js';
import { appendEntries } from './ledger.js';

/** Those with credits left, oldest first. */
export function openPacks({ db }: Reader, accountId: string): Promise<PackRow[]> {
  return db
    .selectFrom('packs')
    .selectAll()
    .where('account_id', '=', accountId)
    .whereRef('used', '<', 'credits')
    .orderBy('position')
    .execute();
}

export const creditsLeft = (packs: PackRow[]): number => packs.reduce((sum, pack) => sum + pack.credits - pack.used, 0);

/** Needs the account's lock. */
export async function grantPack(
  tx: Transaction,
  accountId: string,
  { credits, welcome, now }: { credits: number; welcome: boolean; now: number },
): Promise<PackRow> {
  const id = newId('pack');
  const grant = { type: 'grant', credits, job_id: null, month: null, pack_id: id } as const;
  const pack: PackRow = {
    id,
    account_id: accountId,
    position: await appendEntries(tx, accountId, [grant], now),
    credits,
    used: 0,
    warned: '[]',
    welcome: Number(welcome),
    created_at: now,
  };
  await tx.insertMany('packs', [pack]);
  return pack;
}

export async function listPacks({ db }: Reader, accountId: string, page: PositionQuery): Promise<Page<Pack>> {
  const rows = await db
    .selectFrom('packs')
    .selectAll()
    .where('account_id', '=', accountId)
    .where('position', '<', page.cursor ?? Number.MAX_SAFE_INTEGER)
    .orderBy('position', 'desc')
    .limit(page.limit + 1)
    .execute();
  return toPage(rows, page.limit, ({ position }) => String(position), presentPack);
}

export const presentPack = ({ id, credits, used, welcome, created_at }: PackRow): Pack => ({
  id,
  object: 'pack',
  credits,
  used,
  remaining: credits - used,
  welcome: welcome === 1,
  created_at: isoTime(created_at),
});
