import { sql } from 'kysely';
import { ApiError, notFound } from '../../platform/api-error.js';
import { type Reader, waitFor } from '../../platform/database/index.js';
import type { Owner } from '../../platform/http/api.js';
import { rawJson } from '../../platform/json-text.js';
import { ownedBy } from '../../platform/owned-by.js';
import { type Engine, EVENTS_PUBLISHED } from '../engine.js';
import { namedProfile } from './check-names.js';
import type { Feed, FeedQuery } from './schemas.js';
import { bodyOf, LINK_LIFETIME } from './wire-event.js';

/** A page of large events ends early, or one read could take hundreds of megabytes. */
const PAGE_BYTES = 8 * 2 ** 20;

export async function readFeed(engine: Engine, owner: Owner, query: FeedQuery, abandoned: AbortSignal): Promise<Feed> {
  const { database, clock } = engine;
  const profile = namedProfile(engine, query.profile);
  const newestFirst = query.order === 'desc';
  let lastId = query.cursor || query.after || null;
  let position = lastId === null ? null : await positionOf(database, owner, lastId);

  const readPage = async (): Promise<Feed> => {
    let page = database.db
      .selectFrom('events')
      .select(['id', sql<number>`octet_length(data)`.as('bytes')])
      .where(ownedBy(owner))
      .where('is_test', '=', 0)
      .orderBy('position', query.order)
      .limit(query.limit + 1);
    if (position !== null) page = page.where('position', newestFirst ? '<' : '>', position);
    // A delivery keeps its event after later ones have expired. No reader could go on from such an event without a gap.
    if (position === null || newestFirst) page = page.where('position', '>', await expiredThrough(database, owner));
    const found = await page.execute();
    const ids = idsThatFit(found.slice(0, query.limit));
    const rows = await database.db
      .selectFrom('events')
      .selectAll()
      .where(database.oneOf('id', ids))
      .orderBy('position', query.order)
      .execute();
    // Checked after the read, so that a sweep between the two cannot hide a gap.
    if (position !== null && !newestFirst && position < (await expiredThrough(database, owner))) throw expired(lastId);

    const data: Feed['data'] = [];
    for (const row of rows) {
      ({ id: lastId, position } = row);
      const type = profile.nameOf(row);
      if (type === null) continue;
      const body = bodyOf(engine, profile, row, clock.now() + LINK_LIFETIME);
      data.push(query.as === 'text' ? { id: row.id, type, body } : rawJson(body));
    }
    return { data, next_cursor: found.length > ids.length ? lastId : null, last_event_id: lastId };
  };

  return waitFor(engine, {
    topic: EVENTS_PUBLISHED,
    key: owner.accountId,
    seconds: query.wait,
    abandoned,
    read: readPage,
    done: (page) => page.data.length > 0 || page.next_cursor !== null,
  });
}

function idsThatFit(events: { id: string; bytes: number }[]): string[] {
  let total = 0;
  return events.flatMap(({ id, bytes }, index) => {
    total += bytes;
    return index === 0 || total <= PAGE_BYTES ? [id] : [];
  });
}

async function positionOf({ db }: Reader, owner: Owner, id: string): Promise<number> {
  const event = await db
    .selectFrom('events')
    .select(['account_id', 'livemode', 'position'])
    .where('id', '=', id)
    .executeTakeFirst();
  if (!event) throw expired(id);
  if (event.account_id !== owner.accountId || event.livemode !== Number(owner.livemode)) throw notFound('event', id);
  return event.position;
}

async function expiredThrough({ db }: Reader, owner: Owner): Promise<number> {
  const feed = await db
    .selectFrom('event_feeds')
    .selectAll()
    .where('account_id', '=', owner.accountId)
    .executeTakeFirst();
  return (owner.livemode ? feed?.live_expired_through : feed?.test_expired_through) ?? 0;
}

const expired = (id: string | null): ApiError =>
  new ApiError(
    410,
    'cursor_expired',
    `after: ${id} has expired or never existed, so events may have been missed. Read again without it.`,
  );
