import { isoTime } from '../platform/clock.js';
import type { Reader, Transaction } from '../platform/database/index.js';
import { type Owner, ownerColumns } from '../platform/http/api.js';
import { newId } from '../platform/new-id.js';
import { recordAudit } from '../platform/record-audit.js';
import { type Context, ERASE } from './context.js';
import { type Erasure, noCounts } from './schemas.js';
import type { ErasureRow } from './tables.js';
import type { Subject } from './walk.js';

export const selectErasure = ({ db }: Reader, id: string): Promise<ErasureRow | undefined> =>
  db.selectFrom('erasures').selectAll().where('id', '=', id).executeTakeFirst();

export async function startErasure(
  { clock, tasks, vault }: Context,
  tx: Transaction,
  owner: Owner,
  field: Erasure['subject'],
  subject: Subject,
): Promise<Erasure> {
  const row: ErasureRow = {
    id: newId('era'),
    ...ownerColumns(owner),
    subject: field,
    subject_id: 'account' in subject ? owner.accountId : 'id' in subject ? subject.id : null,
    sealed_subject: vault.encrypt(JSON.stringify(subject)),
    counts: JSON.stringify(noCounts()),
    created_at: clock.now(),
    finished_at: null,
  };
  await tx.insertMany('erasures', [row]);
  await recordAudit(tx, owner, row.created_at, 'erasure.started', row.id, { subject: field });
  await tasks.schedule(tx, [{ kind: ERASE, subjectId: row.id, accountId: owner.accountId }]);
  return presentErasure(row);
}

export function presentErasure(row: ErasureRow): Erasure {
  const unfinished = row.sealed_subject === null ? 'clearing' : 'running';
  return {
    id: row.id,
    object: 'erasure',
    status: row.finished_at === null ? unfinished : 'completed',
    livemode: row.livemode === 1,
    subject: row.subject,
    subject_id: row.subject_id,
    counts: JSON.parse(row.counts),
    created_at: isoTime(row.created_at),
    finished_at: isoTime(row.finished_at),
  };
}
