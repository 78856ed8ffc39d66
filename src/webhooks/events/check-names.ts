import { ApiError, invalid } from '../../platform/api-error.js';
import { type Engine, isOwnType, type KnownProfile } from '../engine.js';

export const TYPE_PATTERN = /^[\w:-]+(\.[\w:-]+)*$/;

export function namedProfile({ profiles }: Engine, name: string): KnownProfile {
  const profile = profiles.get(name);
  if (!profile) throw invalid('profile', `must be one of ${[...profiles.keys()].join(', ')}.`);
  return profile;
}

/** Whether the profile would send this name as one of the account's own. */
export const carriesAsOwn = (engine: Engine, profile: KnownProfile, name: string): boolean =>
  profile.carriesOwnEvents && TYPE_PATTERN.test(name) && isOwnType(engine, name);

export function unknownName(profile: KnownProfile, field: string, name: string): ApiError {
  const known = [...profile.types.keys()].join(', ');
  return new ApiError(
    422,
    'unknown_event_type',
    `${field}: the ${profile.name} profile has no event ${JSON.stringify(name)}. It has ${known}.`,
  );
}

/** Refuses a filter that could never match, since a misspelt one would lose events in silence. */
export function checkFilter(engine: Engine, profile: KnownProfile, filter: string): void {
  if (filter === '*') return;
  const stem = filter.endsWith('.*') ? filter.slice(0, -1) : null;
  const matches = stem
    ? carriesAsOwn(engine, profile, `${stem}any`) || [...profile.types.keys()].some((name) => name.startsWith(stem))
    : carriesAsOwn(engine, profile, filter) || profile.types.has(filter);
  if (!matches) throw unknownName(profile, 'events', filter);
}
