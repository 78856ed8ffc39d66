import { DAY } from '../../platform/clock.js';
import type { Engine } from '../engine.js';
import type { Profile, WireEvent } from '../profile.js';
import type { EventContent } from '../store/events.js';

export const LINK_LIFETIME = DAY;

const wireEvent = ({ id, type, data, livemode, created_at }: EventContent): WireEvent => ({
  id,
  type,
  data,
  livemode: livemode === 1,
  createdAt: created_at,
});

export const bodyOf = (engine: Engine, profile: Profile, event: EventContent, linkExpiresAt: number): string =>
  profile.body(wireEvent(event), { expiresAt: linkExpiresAt, sign: engine.signLink });
