import type { Ddl } from '../platform/database/index.js';

export interface PlanRow {
  id: string;
  name: string;
  /** The name in lower case, by which it is found. */
  name_key: string;
  monthly_limit: number;
  webhooks: number;
  /** A JSON list, rising. */
  warning_thresholds: string;
  welcome_credits: number;
  grace_days: number;
  test_jobs_per_minute: number;
  purchase_url: string | null;
  manage_url: string | null;
  created_at: number;
}

/** An account has one from the first time that the operator sets its plan, or whether it is past due. */
export interface SubscriptionRow {
  /** The account's id. */
  id: string;
  plan_id: string | null;
  /** Set while it is past due. */
  grace_ends_at: number | null;
  /** Whether it has had its welcome pack. */
  welcomed: number;
  test_minute_ends_at: number;
  test_jobs: number;
}

/** What credits are taken from. `used` is the running total of its ledger entries, so that no charge has to sum them. */
export interface Meter {
  id: string;
  account_id: string;
  used: number;
  /** A JSON list of the thresholds that have been announced. */
  warned: string;
}

export interface MonthRow extends Meter {
  /** Whether `quota.exhausted` has been announced. */
  exhausted: number;
}

export interface PackRow extends Meter {
  /** That of the ledger entry which granted it. */
  position: number;
  credits: number;
  welcome: number;
  created_at: number;
}

/** Never changed or removed. It concerns either a month or a pack. */
export interface LedgerRow {
  account_id: string;
  position: number;
  type: 'charge' | 'refund' | 'grant';
  credits: number;
  job_id: string | null;
  month: string | null;
  pack_id: string | null;
  created_at: number;
}

declare module '../platform/database/database.js' {
  interface Tables {
    plans: PlanRow;
    subscriptions: SubscriptionRow;
    quota_months: MonthRow;
    packs: PackRow;
    ledger: LedgerRow;
  }
}

export const quotaTables = ({ key, clustered }: Ddl): string => `
  create table plans (
    id ${key} primary key, name text not null, name_key ${key} not null unique, monthly_limit bigint not null,
    webhooks integer not null, warning_thresholds text not null, welcome_credits bigint not null,
    grace_days integer not null, test_jobs_per_minute bigint not null, purchase_url text, manage_url text,
    created_at bigint not null
  );
  create table subscriptions (
    id ${key} primary key references accounts, plan_id ${key} references plans, grace_ends_at bigint,
    welcomed integer not null, test_minute_ends_at bigint not null, test_jobs bigint not null
  );
  create index subscriptions_by_plan on subscriptions (plan_id);
  create table quota_months (
    id ${key} primary key, account_id ${key} not null, used bigint not null check (used >= 0), warned text not null,
    exhausted integer not null
  );
  create table packs (
    id ${key} primary key, account_id ${key} not null, position bigint not null, credits bigint not null,
    used bigint not null check (used between 0 and credits), warned text not null, welcome integer not null,
    created_at bigint not null
  );
  create index packs_by_account on packs (account_id, position);
  create index packs_with_credits on packs (account_id, position) where used < credits;
  create table ledger (
    account_id ${key} not null, position bigint not null, type ${key} not null, credits bigint not null, job_id ${key},
    month text, pack_id ${key}, created_at bigint not null, primary key (account_id, position)
  ) ${clustered};
  create unique index ledger_by_job on ledger (job_id, type);
`;
