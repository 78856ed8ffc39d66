import type { Reader } from '../../platform/database/index.js';
import { entryOf } from '../../platform/entry-of.js';
import type { Engine, KnownProfile } from '../engine.js';
import { readSubscribers, type Subscriber } from '../store/endpoints.js';

export interface RoutedEvent {
  type: string;
  /** JSON text. */
  data: string;
  livemode: boolean;
  /** Set on the success or failure of a render from this template. Endpoints that filter by one get nothing else. */
  templateId?: number | null;
  /** The endpoint that the event is about, which does not get it. */
  exceptEndpointKey?: number;
}

/** Endpoints that want an event for the same reason, and its name in their profile. One may be in several routes. */
export interface Route {
  name: string;
  /** The router gives the same list each time, so that a call of many events can store it once. */
  endpointKeys: number[];
}

export type Router = (event: RoutedEvent) => Route[];

export async function routerFor(engine: Engine, reader: Reader, accountId: string, revision: string): Promise<Router> {
  const cached = engine.routers.get(accountId);
  if (cached?.revision === revision) return cached.route;
  const route = createRouter(engine, await readSubscribers(reader, accountId));
  engine.routers.set(accountId, { revision, route });
  return route;
}

const audienceOf = (livemode: boolean, templateId: number | null): string => `${livemode} ${templateId}`;

/** Indexed by filter, so that routing an event costs the same for one endpoint as for a thousand. */
function createRouter({ profiles, log }: Engine, subscribers: Subscriber[]): Router {
  const byProfile = new Map<KnownProfile, Map<string, Map<string, number[]>>>();
  for (const { id, key, profile: profileName, events, mode, template_id } of subscribers) {
    const profile = profiles.get(profileName);
    if (!profile) {
      log.error(
        { endpoint: id, profile: profileName },
        'An endpoint gets no events: this version does not know its profile',
      );
      continue;
    }
    const byAudience = entryOf(byProfile, profile, () => new Map());
    for (const livemode of mode === 'both' ? [true, false] : [mode === 'live']) {
      const byFilter = entryOf(byAudience, audienceOf(livemode, template_id), () => new Map());
      for (const filter of JSON.parse(events) as string[]) entryOf(byFilter, filter, () => []).push(key);
    }
  }

  return (event) => {
    const { livemode, templateId, exceptEndpointKey } = event;
    const audiences = [audienceOf(livemode, null), ...(templateId ? [audienceOf(livemode, templateId)] : [])];
    const routes: Route[] = [];
    for (const [profile, byAudience] of byProfile) {
      const name = profile.nameOf(event);
      if (name === null) continue;
      const filters = profile.types.get(name)?.byNameOnly ? [name] : filtersMatching(name);
      for (const audience of audiences) {
        const byFilter = byAudience.get(audience);
        for (const filter of filters) {
          const keys = byFilter?.get(filter);
          if (keys)
            routes.push({
              name,
              endpointKeys: exceptEndpointKey ? keys.filter((key) => key !== exceptEndpointKey) : keys,
            });
        }
      }
    }
    return routes;
  };
}

function filtersMatching(name: string): string[] {
  const filters = ['*', name];
  for (let dot = name.indexOf('.'); dot !== -1; dot = name.indexOf('.', dot + 1))
    filters.push(`${name.slice(0, dot)}.*`);
  return filters;
}
