import { type RawBuilder, type SqlBool, sql } from 'kysely';

// Spelled as in the partial indexes: neither database matches those against a parameter.
export const isWaiting: RawBuilder<SqlBool> = sql`due = 1 and taken is null`;
export const isTaken: RawBuilder<SqlBool> = sql`taken is not null`;
export const isTimer: RawBuilder<SqlBool> = sql`due = 0`;
