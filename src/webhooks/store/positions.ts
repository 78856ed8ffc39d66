import { type RawBuilder, sql } from 'kysely';
import type { Reader } from '../../platform/database/index.js';

/**
 * The condition that `position` is one of these. PostgreSQL keeps a plan that it made while a table was nearly empty,
 * and such a plan may check the list row by row. The range keeps even that a short read.
 */
export function atPositions(reader: Reader, positions: number[]): RawBuilder<boolean> {
  const [first, last] = positions.length > 0 ? [Math.min(...positions), Math.max(...positions)] : [0, 0];
  const isListed = reader.oneOf('position', positions);
  return reader.dialect === 'sqlite' ? sql`${isListed}` : sql`${isListed} and position between ${first} and ${last}`;
}
