import type { SelectQueryBuilder } from 'kysely';
import { isoTime } from '../platform/clock.js';
import type { Reader, Tables } from '../platform/database/index.js';
import type { Owner } from '../platform/http/api.js';
import { type Page, type PageQuery, toPage } from '../platform/http/schemas.js';
import { rawJson } from '../platform/json-text.js';
import { ownedBy } from '../platform/owned-by.js';
import type { TemplateParts } from './sandbox/index.js';
import type { Template, TemplateSummary } from './schemas.js';
import type { TemplateRow } from './tables.js';

/** What a job needs of a template. It can be given to the sandbox as it is. */
export interface StoredTemplate extends TemplateParts {
  id: number;
  name: string;
  options: Record<string, unknown>;
}

const summaryColumns = ['id', 'name', 'livemode', 'created_at', 'updated_at'] as const;

const ownTemplates = ({ db }: Reader, owner: Owner): SelectQueryBuilder<Tables, 'templates', object> =>
  db.selectFrom('templates').where(ownedBy(owner));

export const findTemplateRow = (reader: Reader, owner: Owner, id: number): Promise<TemplateRow | undefined> =>
  ownTemplates(reader, owner).selectAll().where('id', '=', id).executeTakeFirst();

export async function findTemplate(reader: Reader, owner: Owner, id: number): Promise<StoredTemplate | undefined> {
  const row = await ownTemplates(reader, owner)
    .select(['name', 'html', 'header', 'footer', 'options'])
    .where('id', '=', id)
    .executeTakeFirst();
  if (!row) return undefined;
  const { name, html, header, footer, options } = row;
  return { id, name, html, header: header ?? undefined, footer: footer ?? undefined, options: JSON.parse(options) };
}

/** For a live key in either mode, since its endpoint may get the events of both. A test key sees nothing live. */
export async function templateExists({ db }: Reader, owner: Owner, id: number): Promise<boolean> {
  const query = db.selectFrom('templates').select('id').where('id', '=', id).where('account_id', '=', owner.accountId);
  return (await (owner.livemode ? query : query.where('livemode', '=', 0)).executeTakeFirst()) !== undefined;
}

export async function listTemplates(reader: Reader, owner: Owner, page: PageQuery): Promise<Page<TemplateSummary>> {
  const query = ownTemplates(reader, owner)
    .select(summaryColumns)
    .orderBy('id', 'desc')
    .limit(page.limit + 1);
  const rows = await (page.cursor ? query.where('id', '<', Number(page.cursor)) : query).execute();
  return toPage(rows, page.limit, ({ id }) => String(id), summarize);
}

function summarize(row: Pick<TemplateRow, (typeof summaryColumns)[number]>): TemplateSummary {
  return {
    id: row.id,
    object: 'template',
    name: row.name,
    livemode: row.livemode === 1,
    created_at: isoTime(row.created_at),
    updated_at: isoTime(row.updated_at),
  };
}

export function presentTemplate(row: TemplateRow): Template {
  const { html, header, footer, options, sample_data } = row;
  return {
    ...summarize(row),
    html,
    header,
    footer,
    options: rawJson(options),
    sample_data: sample_data === null ? null : rawJson(sample_data),
  };
}
