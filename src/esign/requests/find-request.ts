import type { SelectQueryBuilder } from 'kysely';
import type { z } from 'zod';
import { notFound } from '../../platform/api-error.js';
import type { Reader, Tables } from '../../platform/database/index.js';
import type { Owner } from '../../platform/http/api.js';
import { type Page, toPage } from '../../platform/http/schemas.js';
import { ownedBy } from '../../platform/owned-by.js';
import type { Context } from '../context.js';
import { currentRequest } from '../end-request.js';
import { presentRequests } from '../present-request.js';
import type { listQuery, SignatureRequest } from '../schemas.js';
import { withSigners } from '../stored-request.js';

const ownRequests = ({ db }: Reader, owner: Owner): SelectQueryBuilder<Tables, 'signature_requests', object> =>
  db.selectFrom('signature_requests').where(ownedBy(owner));

export async function requireOwnRequest(reader: Reader, owner: Owner, id: string): Promise<void> {
  await ownRequests(reader, owner)
    .select('id')
    .where('id', '=', id)
    .executeTakeFirstOrThrow(() => notFound('signature request', id));
}

export async function listRequests(
  context: Context,
  owner: Owner,
  { status, limit, cursor }: z.output<typeof listQuery>,
): Promise<Page<SignatureRequest>> {
  const { database, clock } = context;
  const overdue = await ownRequests(database, owner)
    .select('id')
    .where('status', '=', 'pending')
    .where('expires_at', '<=', clock.now())
    .where('all_signed_at', 'is', null)
    .execute();
  await Promise.all(overdue.map(({ id }) => currentRequest(context, id)));

  let query = ownRequests(database, owner)
    .selectAll()
    .orderBy('id', 'desc')
    .limit(limit + 1);
  if (status) query = query.where('status', '=', status);
  if (cursor) query = query.where('id', '<', cursor);
  const requests = await presentRequests(context, database, await withSigners(database, await query.execute()));
  return toPage(
    requests,
    limit,
    ({ id }) => id,
    (request) => request,
  );
}
