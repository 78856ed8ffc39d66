import type { Migration } from '../../platform/database/index.js';

/** Schema version 1, as released. Never change it: installations have already run it. */
export const firstRelease: Migration = (tx, { key, clustered }) =>
  tx.script(`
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

  create table loose_files (id ${key} primary key, expires_at bigint not null);
  create index loose_files_by_expiry on loose_files (expires_at);

  create table idempotency_keys (
    id ${key} primary key, fingerprint text not null, sealed_answer text not null, expires_at bigint not null
  );
  create index idempotency_keys_by_expiry on idempotency_keys (expires_at);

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

  create table pending_deliveries (
  id ${key} primary key, endpoint_id ${key} not null, position bigint not null, event_type ${key} not null,
  is_test integer not null, attempt_count integer not null, logged_attempts integer not null, created_at bigint not null,
    due_at bigint not null, is_replay integer not null, replay_wanted integer not null,
    round_started_at bigint not null, link_expires_at bigint
  ) ${clustered};
  create index pending_by_due_time on pending_deliveries (endpoint_id, due_at, position);
  create index pending_by_status on pending_deliveries (endpoint_id, (case when attempt_count > 0 then 1 else 0 end), position);
  create index pending_by_type on pending_deliveries (endpoint_id, event_type, (case when attempt_count > 0 then 1 else 0 end), position);
  create index pending_tests on pending_deliveries (endpoint_id, due_at) where is_test = 1;

  create table finished_deliveries (
  id ${key} primary key, endpoint_id ${key} not null, position bigint not null, event_type ${key} not null,
  is_test integer not null, attempt_count integer not null, logged_attempts integer not null, created_at bigint not null,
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

  create table tasks (
    id ${key} primary key, kind ${key} not null, subject_id text not null, account_id ${key} not null,
    bulk smallint not null, turn ${key} not null, run_at bigint not null, due smallint not null,
    failures integer not null, taken ${key}
  ) ${clustered};
  create index tasks_waiting on tasks (kind, bulk, account_id, turn) where due = 1 and taken is null;
  create index tasks_timers on tasks (run_at) where due = 0;
  create index tasks_taken on tasks (taken) where taken is not null;

  create table documents (
    id ${key} primary key, account_id ${key} not null, livemode smallint not null, name text not null,
    file_key text not null, size bigint not null, pages integer, content_type text not null, created_at bigint not null
  );
  create index documents_by_owner on documents (account_id, livemode, id);

  create table templates (
    id bigint primary key, account_id ${key} not null, livemode smallint not null, name text not null,
    created_at bigint not null, updated_at bigint not null, options text not null, sample_data text,
    header text, footer text, html text not null
  );
  create index templates_by_owner on templates (account_id, livemode, id);
  create table template_counter (id smallint primary key, last_id bigint not null);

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

  create table batches (
    id ${key} primary key, account_id ${key} not null, livemode integer not null, total integer not null,
    succeeded integer not null, failed integer not null, metadata text, event_id ${key}, created_at bigint not null,
    finished_at bigint, expires_at bigint
  );
  create index batches_by_owner on batches (account_id, livemode, id);
  create index batches_by_expiry on batches (expires_at) where expires_at is not null;
  create table jobs (
    id ${key} primary key, account_id ${key} not null, livemode integer not null, tool text not null,
    status text not null, batch_id ${key}, batch_index integer, metadata text, templates text, uploads text,
    result text, process_id text, crashes integer not null, is_preview integer not null, event_id ${key},
    created_at bigint not null, finished_at bigint, expires_at bigint
  );
  create index jobs_by_owner on jobs (account_id, livemode, id) where batch_id is null;
  create index jobs_by_status on jobs (account_id, livemode, status, id) where batch_id is null;
  create index jobs_by_tool on jobs (account_id, livemode, tool, id) where batch_id is null;
  create index jobs_by_batch on jobs (batch_id, batch_index) where batch_id is not null;
  create index jobs_by_expiry on jobs (expires_at) where expires_at is not null;
  create table job_requests (id ${key} primary key, sealed text not null);
  create table job_templates (
    holder_id ${key} not null, template_id integer not null, content text not null, primary key (holder_id, template_id)
  );

  create table mails (
    id ${key} primary key, status text not null, sealed_message text, attempts integer not null, error text,
    next_attempt_at bigint, sent_at bigint
  );

  create table signature_requests (
    id ${key} primary key, account_id ${key} not null, livemode smallint not null, status text not null,
    title text not null, message text, sender_name text, sender_email text,
    document_id text not null, document_name text not null, document_sha256 text not null, files text not null,
    reason text, created_at bigint not null, expires_at bigint not null, all_signed_at bigint,
    sealing_failures integer not null, sealing_error text, finished_at bigint
  );
  create index signature_requests_by_owner on signature_requests (account_id, livemode, id);
  create index signature_requests_by_status on signature_requests (account_id, livemode, status, id);
  create index signature_requests_by_expiry on signature_requests (account_id, status, expires_at);
  create table signers (
    id ${key} primary key, request_id ${key} not null, name text not null, email text not null, turn integer not null,
    status text not null, fields text not null, token_hash ${key} unique, sealed_token text,
    invitation_id text, copy_id text, asked_at bigint, viewed_at bigint, viewed_from text,
    answered_at bigint, answered_from text, user_agent text, typed_name text, image_key text, text_values text
  );
  create index signers_by_request on signers (request_id, id);
  create table signature_pages (id ${key} primary key, sizes text not null);
`);
