import { invalid } from '../../platform/api-error.js';
import type { Transaction } from '../../platform/database/index.js';
import type { Owner } from '../../platform/http/api.js';
import { DELIVERIES_DUE, type Engine } from '../engine.js';
import { noteRoutingChange } from '../events/route-event.js';
import { applySettings, checkAddress } from './apply-settings.js';
import { lockEndpoint, presentEndpoint } from './find-endpoint.js';
import type { ChangeEndpoint, Endpoint } from './schemas.js';

export async function changeEndpoint(
  engine: Engine,
  owner: Owner,
  id: string,
  { status, profile, ...settings }: ChangeEndpoint,
): Promise<Endpoint> {
  await checkAddress(engine, settings.url);
  return engine.database.write(owner.accountId, async (tx) => {
    const before = await lockEndpoint(tx, owner, id);
    if (profile !== undefined && profile !== before.profile) {
      throw invalid('profile', 'cannot be changed. Create another endpoint with that profile.');
    }
    let row = await applySettings(engine, tx, owner, before, settings);
    if (status === 'disabled' && before.status === 'active') row = { ...row, status, disabled_reason: 'paused' };
    if (status === 'active' && before.status === 'disabled') {
      row = { ...row, status, disabled_reason: null, failing_since: null, failures_in_a_row: 0 };
      await bringRetriesForward(tx, id, engine.clock.now());
    }
    await tx.updateMany('endpoints', [row]);
    await noteRoutingChange(tx, owner.accountId);
    tx.signal(DELIVERIES_DUE, id);
    return presentEndpoint(engine, row);
  });
}

/** Whoever enables an endpoint has mended it, and should not wait hours for what failed before. */
async function bringRetriesForward({ db }: Transaction, endpointId: string, now: number): Promise<void> {
  await db
    .updateTable('pending_deliveries')
    .set({ due_at: now })
    .where('endpoint_id', '=', endpointId)
    .where('due_at', '>', now)
    .execute();
}

/** Its deliveries vanish at once, and their rows are swept in small batches afterwards. */
export function deleteEndpoint({ database }: Engine, owner: Owner, id: string): Promise<void> {
  return database.write(owner.accountId, async (tx) => {
    await lockEndpoint(tx, owner, id);
    await tx.updateMany('endpoints', [{ id, status: 'deleted', sealed_credentials: '', url: '', name: null }]);
    await noteRoutingChange(tx, owner.accountId);
  });
}

/** While held, an account's endpoints collect deliveries and are sent none. */
export async function holdDeliveries(tx: Transaction, accountId: string, held: boolean): Promise<void> {
  const changed = await tx.db
    .updateTable('endpoints')
    .set({ held: Number(held) })
    .where('account_id', '=', accountId)
    .where('held', '!=', Number(held))
    .returning('id')
    .execute();
  for (const { id } of changed) tx.signal(DELIVERIES_DUE, id);
}
