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
