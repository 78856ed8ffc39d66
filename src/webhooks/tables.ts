import type { Ddl } from '../platform/database/index.js';

export type EndpointMode = 'live' | 'test' | 'both';
export type DisabledReason = 'paused' | 'gone' | 'failing';

export interface EndpointRow {
  id: string;
  account_id: string;
  name: string | null;
  url: string;
  profile: string;
  /** A JSON list of names and patterns. */
  events: string;
  template_id: number | null;
  mode: EndpointMode;
  /** Set for good once its mode is not `test`: its secret and its history are then live, and hidden from test keys. */
  ever_live: number;
  /** A deleted endpoint stays until its deliveries have been swept. */
  status: 'active' | 'disabled' | 'deleted';
  disabled_reason: DisabledReason | null;
  /** Set while its account may not receive webhooks. */
  held: number;
  failing_since: number | null;
  failures_in_a_row: number;
  /** Encrypted `Credentials`. */
  sealed_credentials: string;
  /** A JSON list of seconds. Null here and in `timeout_seconds` means the profile's own. */
  retry_schedule: string | null;
  timeout_seconds: number | null;
  max_in_flight: number;
  rate_limit: number | null;
  /** When the rate limit next lets a request go. */
  next_send_at: number;
  /** Its attempts in flight, as stored `Leases`. */
  leases: string;
  ordered: number;
  created_at: number;
}

export interface EventRow {
  id: string;
  account_id: string;
  livemode: number;
  /** Counts the account's events in the order of their commits. */
  position: number;
  type: string;
  /** JSON, exactly as it was published. */
  data: string;
  is_test: number;
  created_at: number;
}

/** What a delivery keeps as it moves between the pending and the finished table. */
export interface DeliveryRow {
  id: string;
  endpoint_id: string;
  /** Its event's. */
  position: number;
  /** The event's name in the endpoint's profile. */
  event_type: string;
  is_test: number;
  /** Attempts in this round. */
  attempt_count: number;
  /** Attempts in all rounds, which is also the ordinal of the latest. */
  logged_attempts: number;
  created_at: number;
}

export interface PendingRow extends DeliveryRow {
  /** When to try next, or when the attempt in flight fell due. */
  due_at: number;
  is_replay: number;
  /** A replay was asked for while an attempt was in flight. */
  replay_wanted: number;
  round_started_at: number;
  link_expires_at: number | null;
}

export interface FinishedRow extends DeliveryRow {
  status: 'success' | 'failed';
  /** Why it failed, when no attempt says so. */
  reason: string | null;
  finished_at: number;
}

export interface AttemptRow {
  delivery_id: string;
  ordinal: number;
  number: number;
  is_replay: number;
  started_at: number;
  duration_ms: number;
  /** JSON, with secret values masked. */
  request_headers: string;
  /** With the event, this gives back the body that was sent. */
  link_expires_at: number;
  response_status: number | null;
  response_body: string | null;
  error: string | null;
}

declare module '../platform/database/database.js' {
  interface Tables {
    endpoints: EndpointRow;
    events: EventRow;
    event_feeds: {
      account_id: string;
      last_position: number;
      /** Changes whenever an endpoint's filters do, so that every node knows when to read them again. */
      routing_revision: string;
      live_expired_through: number;
      test_expired_through: number;
    };
    pending_deliveries: PendingRow;
    finished_deliveries: FinishedRow;
    attempts: AttemptRow;
    endpoint_hours: { endpoint_id: string; hour: number; successes: number; failures: number; duration_ms: number };
  }
}

/** 1 or 0 for a pending row. A query must spell it just so to use the indexes on it. */
export const IS_RETRYING = '(case when attempt_count > 0 then 1 else 0 end)';

const deliveryColumns = (key: string): string => `
  id ${key} primary key, endpoint_id ${key} not null, position bigint not null, event_type ${key} not null,
  is_test integer not null, attempt_count integer not null, logged_attempts integer not null, created_at bigint not null`;

export const webhookTables = ({ key, clustered }: Ddl): string => `
  create table endpoints (
    id ${key} primary key, account_id ${key} not null, name text, url text not null, profile text not null,
    events text not null, template_id bigint, mode text not null, status text not null, disabled_reason text,
    held integer not null, failing_since bigint, failures_in_a_row bigint not null, sealed_credentials text not null,
    retry_schedule text, timeout_seconds double precision, max_in_flight integer not null, rate_limit double precision,
    next_send_at double precision not null, leases text not null,
    ordered integer not null, ever_live integer not null,
    created_at bigint not null
  );
  create index endpoints_by_account on endpoints (account_id, id);
  create index endpoints_deleted on endpoints (id) where status = 'deleted';

  create table events (
    id ${key} primary key, account_id ${key} not null, livemode integer not null, position bigint not null,
    type text not null, is_test integer not null, created_at bigint not null, data text not null
  );
  create index events_in_feed on events (account_id, livemode, position);

  create table event_feeds (
    account_id ${key} primary key, last_position bigint not null, routing_revision text not null,
    live_expired_through bigint not null, test_expired_through bigint not null
  );

  create table pending_deliveries (${deliveryColumns(key)},
    due_at bigint not null, is_replay integer not null, replay_wanted integer not null,
    round_started_at bigint not null, link_expires_at bigint
  ) ${clustered};
  create index pending_by_due_time on pending_deliveries (endpoint_id, due_at, position);
  create index pending_by_status on pending_deliveries (endpoint_id, ${IS_RETRYING}, position);
  create index pending_by_type on pending_deliveries (endpoint_id, event_type, ${IS_RETRYING}, position);
  create index pending_tests on pending_deliveries (endpoint_id, due_at) where is_test = 1;

  create table finished_deliveries (${deliveryColumns(key)},
    status ${key} not null, reason text, finished_at bigint not null
  ) ${clustered};
  create index finished_by_status on finished_deliveries (endpoint_id, status, position);
  create index finished_by_type on finished_deliveries (endpoint_id, event_type, status, position);

  create table attempts (
    delivery_id ${key} not null, ordinal integer not null, number integer not null, is_replay integer not null,
    started_at bigint not null, duration_ms bigint not null, request_headers text not null,
    link_expires_at bigint not null, response_status integer, response_body text, error text,
    primary key (delivery_id, ordinal)
  ) ${clustered};

  create table endpoint_hours (
    endpoint_id ${key} not null, hour bigint not null, successes bigint not null, failures bigint not null,
    duration_ms bigint not null, primary key (endpoint_id, hour)
  ) ${clustered};
  create index endpoint_hours_by_age on endpoint_hours (hour);
`;
