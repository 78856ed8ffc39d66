import type { Ddl } from '../platform/database/index.js';

export interface AccountRow {
  id: string;
  name: string;
  email: string | null;
  default_profile: string;
  created_at: number;
}

export interface KeyRow {
  id: string;
  account_id: string;
  livemode: number;
  name: string | null;
  hash: string;
  /** Its last characters, by which a person tells it from the others. */
  hint: string;
  /** Whether it came from `PAPERHOOK_API_KEY`. */
  from_setting: number;
  created_at: number;
  revoked_at: number | null;
}

/** A one-time sign-in link, or the session that a cookie holds. */
export interface TokenRow {
  hash: string;
  kind: 'link' | 'session';
  account_id: string;
  livemode: number;
  key_id: string | null;
  expires_at: number;
}

declare module '../platform/database/database.js' {
  interface Tables {
    accounts: AccountRow;
    api_keys: KeyRow;
    sign_in_tokens: TokenRow;
  }
}

export const accountTables = ({ key }: Ddl): string => `
  create table accounts (
    id ${key} primary key, name text not null, email text, default_profile text not null, created_at bigint not null
  );
  create index accounts_by_name on accounts (name);
  create table api_keys (
    id ${key} primary key, account_id ${key} not null references accounts, livemode integer not null, name text,
    hash ${key} not null unique, hint text not null, from_setting integer not null, created_at bigint not null,
    revoked_at bigint
  );
  create index api_keys_by_account on api_keys (account_id, id);
  create table sign_in_tokens (
    hash ${key} primary key, kind text not null, account_id ${key} not null references accounts,
    livemode integer not null, key_id ${key}, expires_at bigint not null
  );
  create index sign_in_tokens_by_expiry on sign_in_tokens (expires_at);
`;
