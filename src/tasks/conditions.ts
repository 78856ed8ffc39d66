import { type Expression, type RawBuilder, type SqlBool, sql } from 'kysely';
import type { Reader } from '../platform/database/index.js';

// Spelled as in the partial indexes: neither database matches those against a parameter.
export const isWaiting: RawBuilder<SqlBool> = sql`due = 1 and taken is null`;
export const isTaken: RawBuilder<SqlBool> = sql`taken is not null`;
export const isTimer: RawBuilder<SqlBool> = sql`due = 0`;

/** Passes over rows that another transaction holds, so that an account's slow write delays only its own tasks. */
export function isAmongUnlocked({ dialect }: Reader, ids: Expression<{ id: string }>): RawBuilder<SqlBool> {
  // An array makes PostgreSQL run the query once, and then use the primary key.
  return dialect === 'postgres' ? sql`id = any(array(${ids} for update skip locked))` : sql`id in ${ids}`;
}
