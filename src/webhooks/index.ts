import type { Reader, Transaction } from '../platform/database/index.js';
import type { Api, Owner } from '../platform/http/api.js';
import { stringifyJson } from '../platform/json-text.js';
import type { Platform } from '../platform/platform.js';
import { deliveryRoutes } from './deliveries/routes.js';
import { Dispatcher } from './dispatch/dispatcher.js';
import { holdDeliveries } from './endpoints/change-endpoint.js';
import { createEndpointRoute, endpointRoutes } from './endpoints/routes.js';
import { createEngine, type EngineOptions } from './engine.js';
import { publishEvents } from './events/publish-events.js';
import { eventRoutes } from './events/routes.js';
import { storedEventIds } from './store/events.js';
import { countWaiting, findDueEndpoints } from './store/queue.js';
import { sweepExpired } from './sweep-expired.js';

export type { Delivery, DeliveryStatus, DeliveryWithAttempts } from './deliveries/schemas.js';
export type { ChangeEndpoint, CreateEndpoint, Endpoint } from './endpoints/schemas.js';
export type { EngineHooks } from './engine.js';
export type { Event, EventTypeEntry, Feed } from './events/schemas.js';
export type { BodyLinks, EventType, Profile, ProfileEventType, SignedAttempt, SignLink, WireEvent } from './profile.js';
export { standardProfile } from './standard-profile.js';

export interface BuiltInEvent {
  type: string;
  /** May hold `rawJson` values. */
  data: object;
  /** Set on the success or failure of a render from this template. Endpoints that filter by one get nothing else. */
  templateId?: number | null;
}

export interface Backlog {
  /** Deliveries that have not finished, due or not. */
  pending: number;
  /** For how long the oldest due delivery of an active endpoint has waited; 0 when there is none. */
  oldestDueMs: number;
}

export interface Webhooks {
  /** Writes events, and who is to get them, in the transaction of the change that they announce. Returns their ids. */
  publish(tx: Transaction, owner: Owner, events: BuiltInEvent[]): Promise<string[]>;
  holdDeliveries(tx: Transaction, accountId: string, held: boolean): Promise<void>;
  storedEventIds(reader: Reader, ids: string[]): Promise<Set<string>>;
  readBacklog(): Promise<Backlog>;
  sweep(stopping: AbortSignal): Promise<void>;
  /** `createRoutes` are further paths that create an endpoint, each with the profile that is its default. */
  routes(api: Api, createRoutes: Record<string, string>): void;
  profileNames: string[];
  dispatcher: Dispatcher;
}

export function createWebhooks(platform: Platform, options: EngineOptions): Webhooks {
  const engine = createEngine(platform, options);
  return {
    async publish(tx, { accountId, livemode }, events) {
      const texts = events.map((event) => ({ ...event, data: stringifyJson(event.data), livemode }));
      return (await publishEvents(engine, tx, accountId, texts)).ids;
    },
    holdDeliveries,
    storedEventIds,
    async readBacklog() {
      const now = engine.clock.now();
      const [oldest] = await findDueEndpoints(engine.database, now);
      return { pending: await countWaiting(engine.database), oldestDueMs: Math.max(now - (oldest?.dueAt ?? now), 0) };
    },
    sweep: (stopping) => sweepExpired(engine, stopping),
    routes(api, createRoutes) {
      endpointRoutes(api, engine);
      for (const [path, profile] of Object.entries(createRoutes)) createEndpointRoute(api, engine, path, profile);
      deliveryRoutes(api, engine);
      eventRoutes(api, engine);
    },
    profileNames: [...engine.profiles.keys()],
    dispatcher: new Dispatcher(engine),
  };
}
