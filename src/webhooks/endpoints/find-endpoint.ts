import type { SelectQueryBuilder } from 'kysely';
import { notFound } from '../../platform/api-error.js';
import { isoTime } from '../../platform/clock.js';
import type { Reader, Tables, Transaction } from '../../platform/database/index.js';
import type { Owner } from '../../platform/http/api.js';
import { type Page, type PageQuery, toPage } from '../../platform/http/schemas.js';
import { type Engine, profileOf } from '../engine.js';
import type { EndpointRow } from '../tables.js';
import { masked, openCredentials } from './credentials.js';
import type { Endpoint } from './schemas.js';

/** A live key manages all of its account's endpoints, and a test key those that never got anything but test events. */
export function visibleEndpoints({ db }: Reader, owner: Owner): SelectQueryBuilder<Tables, 'endpoints', EndpointRow> {
  const query = db
    .selectFrom('endpoints')
    .selectAll()
    .where('account_id', '=', owner.accountId)
    .where('status', '!=', 'deleted');
  return owner.livemode ? query : query.where('ever_live', '=', 0);
}

export async function findEndpoint(reader: Reader, owner: Owner, id: string): Promise<EndpointRow> {
  return visibleEndpoints(reader, owner)
    .where('id', '=', id)
    .executeTakeFirstOrThrow(() => notFound('endpoint', id));
}

/** The dispatcher holds this same lock while it claims and settles, so the endpoint's deliveries stand still. */
export async function lockEndpoint(tx: Transaction, owner: Owner, id: string): Promise<EndpointRow> {
  return visibleEndpoints(tx, owner)
    .where('id', '=', id)
    .$if(tx.dialect === 'postgres', (query) => query.forUpdate())
    .executeTakeFirstOrThrow(() => notFound('endpoint', id));
}

export async function listEndpoints(
  engine: Engine,
  owner: Owner,
  { limit, cursor }: PageQuery,
): Promise<Page<Endpoint>> {
  const query = visibleEndpoints(engine.database, owner)
    .orderBy('id', 'desc')
    .limit(limit + 1);
  const rows = await (cursor ? query.where('id', '<', cursor) : query).execute();
  return toPage(
    rows,
    limit,
    ({ id }) => id,
    (row) => presentEndpoint(engine, row),
  );
}

export function presentEndpoint(engine: Engine, row: EndpointRow): Endpoint {
  const profile = profileOf(engine, row);
  return {
    id: row.id,
    object: 'webhook_endpoint',
    name: row.name,
    url: row.url,
    profile: row.profile,
    events: JSON.parse(row.events),
    template_id: row.template_id,
    mode: row.mode,
    status: row.status === 'active' ? 'active' : 'disabled',
    disabled_reason: row.disabled_reason,
    held: row.held === 1,
    failing_since: isoTime(row.failing_since),
    created_at: isoTime(row.created_at),
    headers: masked(openCredentials(engine.vault, row).headers),
    retry_schedule: row.retry_schedule ? JSON.parse(row.retry_schedule) : profile.retrySchedule,
    timeout_seconds: row.timeout_seconds ?? profile.timeoutSeconds,
    max_in_flight: row.max_in_flight,
    rate_limit: row.rate_limit,
    ordered: row.ordered === 1,
  };
}
