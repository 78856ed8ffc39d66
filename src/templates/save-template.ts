import { sql } from 'kysely';
import { notFound } from '../platform/api-error.js';
import type { Transaction } from '../platform/database/index.js';
import { type Owner, ownerColumns } from '../platform/http/api.js';
import type { TemplateColumns } from './check-template.js';
import { findTemplateRow, presentTemplate } from './find-template.js';
import type { Template } from './schemas.js';

/** What a whole template has where its request says nothing. */
export const emptyColumns = { header: null, footer: null, options: '{}', sample_data: null };

export async function createTemplate(
  tx: Transaction,
  owner: Owner,
  columns: TemplateColumns,
  now: number,
): Promise<Template> {
  const { last_id: id } = await tx.db
    .insertInto('template_counter')
    .values({ id: 1, last_id: 1 })
    .onConflict((conflict) => conflict.column('id').doUpdateSet({ last_id: sql`template_counter.last_id + 1` }))
    .returning('last_id')
    .executeTakeFirstOrThrow();
  const row = { ...columns, ...ownerColumns(owner), id, created_at: now, updated_at: now };
  await tx.db.insertInto('templates').values(row).execute();
  return presentTemplate(row);
}

export async function changeTemplate(
  tx: Transaction,
  owner: Owner,
  id: number,
  changes: Partial<TemplateColumns> & { updated_at: number },
): Promise<Template> {
  const row = await findTemplateRow(tx, owner, id);
  if (!row) throw notFound('template', id);
  await tx.db.updateTable('templates').set(changes).where('id', '=', id).execute();
  return presentTemplate({ ...row, ...changes });
}

export async function deleteTemplate({ db }: Transaction, owner: Owner, id: number): Promise<void> {
  await db
    .deleteFrom('templates')
    .where((where) => where.and({ id, ...ownerColumns(owner) }))
    .returning('id')
    .executeTakeFirstOrThrow(() => notFound('template', id));
}
