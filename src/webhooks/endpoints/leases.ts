import type { EndpointRow } from '../tables.js';

/**
 * An endpoint's attempts in flight, on all nodes: for each delivery's position, when its lease ends. That time also
 * tells one claim from the next, which always ends later. They are kept in the endpoint's row, which a turn locks
 * anyway, so that claiming writes one row and not one for each delivery.
 */
export type Leases = Map<number, number>;

/** Stored as the positions under each end, since one claim gives many the same. */
type Stored = [endsAt: number, positions: number[]][];

export const NO_LEASES = '[]';

export function readLeases(endpoint: Pick<EndpointRow, 'leases'>): Leases {
  const leases: Leases = new Map();
  for (const [endsAt, positions] of JSON.parse(endpoint.leases) as Stored) {
    for (const position of positions) leases.set(position, endsAt);
  }
  return leases;
}

export function storedLeases(leases: Leases): string {
  const byEnd = new Map<number, number[]>();
  for (const [position, endsAt] of leases) {
    const positions = byEnd.get(endsAt);
    if (positions) positions.push(position);
    else byEnd.set(endsAt, [position]);
  }
  return JSON.stringify([...byEnd]);
}

export const isLeased = (leases: Leases | undefined, position: number, now: number): boolean =>
  (leases?.get(position) ?? 0) > now;
