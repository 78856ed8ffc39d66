import type { Transaction } from '../../platform/database/index.js';
import { newId } from '../../platform/new-id.js';
import { type Engine, type KnownProfile, profileOf } from '../engine.js';
import type { EndpointRow } from '../tables.js';

export interface RoutedEvent {
  type: string;
  /** JSON text. */
  data: string;
  livemode: boolean;
  /** Set on the success or failure of a render from this template. Endpoints that filter by one get nothing else. */
  templateId?: number | null;
  /** The endpoint that the event is about, which does not get it. */
  exceptEndpointId?: string;
}

export interface Recipient {
  endpointId: string;
  name: string;
}

export type Router = (event: RoutedEvent) => Recipient[];

type Subscriber = Pick<EndpointRow, 'id' | 'profile' | 'events' | 'mode' | 'template_id'>;

const CACHED_ACCOUNTS = 1000;

export const emptyFeed = { last_position: 0, routing_revision: '', live_expired_through: 0, test_expired_through: 0 };

export async function noteRoutingChange({ db }: Transaction, accountId: string): Promise<void> {
  // Never a counter: a rolled-back revision would come round again, with another meaning.
  const routing_revision = newId('rev');
  await db
    .insertInto('event_feeds')
    .values({ ...emptyFeed, account_id: accountId, routing_revision })
    .onConflict((conflict) => conflict.column('account_id').doUpdateSet({ routing_revision }))
    .execute();
}

export async function routerFor(
  engine: Engine,
  { db }: Transaction,
  accountId: string,
  revision: string,
): Promise<Router> {
  const cached = engine.routers.get(accountId);
  if (cached?.revision === revision) return cached.route;
  const subscribers = await db
    .selectFrom('endpoints')
    .select(['id', 'profile', 'events', 'mode', 'template_id'])
    .where('account_id', '=', accountId)
    .where('status', '!=', 'deleted')
    .execute();
  const route = createRouter(engine, subscribers);
  if (engine.routers.size >= CACHED_ACCOUNTS) engine.routers.clear();
  engine.routers.set(accountId, { revision, route });
  return route;
}

/** Indexed by filter, so that an event costs what it matches and not what the account has. */
function createRouter(engine: Engine, subscribers: Subscriber[]): Router {
  const byProfile = new Map<KnownProfile, Map<string, Subscriber[]>>();
  for (const subscriber of subscribers) {
    const profile = profileOf(engine, subscriber);
    const byFilter = byProfile.get(profile) ?? new Map<string, Subscriber[]>();
    byProfile.set(profile, byFilter);
    for (const filter of JSON.parse(subscriber.events) as string[]) {
      const listed = byFilter.get(filter) ?? [];
      listed.push(subscriber);
      byFilter.set(filter, listed);
    }
  }
  return (event) => {
    const recipients = new Map<string, Recipient>();
    for (const [profile, byFilter] of byProfile) {
      const name = profile.nameOf(event);
      if (name === null) continue;
      for (const filter of profile.types.get(name)?.byNameOnly ? [name] : filtersMatching(name)) {
        for (const subscriber of byFilter.get(filter) ?? []) {
          if (wants(subscriber, event)) recipients.set(subscriber.id, { endpointId: subscriber.id, name });
        }
      }
    }
    return [...recipients.values()];
  };
}

function filtersMatching(name: string): string[] {
  const filters = ['*', name];
  for (let dot = name.indexOf('.'); dot !== -1; dot = name.indexOf('.', dot + 1))
    filters.push(`${name.slice(0, dot)}.*`);
  return filters;
}

function wants({ id, mode, template_id }: Subscriber, event: RoutedEvent): boolean {
  return (
    mode !== (event.livemode ? 'test' : 'live') &&
    (template_id === null || template_id === event.templateId) &&
    id !== event.exceptEndpointId
  );
}
