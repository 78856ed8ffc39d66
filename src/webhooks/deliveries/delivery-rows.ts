import type { DeliveryRow, FinishedRow, PendingRow } from '../tables.js';

/** The pending row with which a round starts: the first, or a replay. */
export function newRound(delivery: Omit<DeliveryRow, 'attempt_count'>, now: number, replay: boolean): PendingRow {
  const { id, endpoint_id, position, event_type, is_test, logged_attempts, created_at } = delivery;
  return {
    id,
    endpoint_id,
    position,
    event_type,
    is_test,
    attempt_count: 0,
    logged_attempts,
    created_at,
    due_at: now,
    is_replay: Number(replay),
    replay_wanted: 0,
    round_started_at: now,
    link_expires_at: null,
  };
}

export function finishedRow(
  delivery: DeliveryRow,
  status: FinishedRow['status'],
  now: number,
  reason: string | null = null,
): FinishedRow {
  const { id, endpoint_id, position, event_type, is_test, attempt_count, logged_attempts, created_at } = delivery;
  return {
    id,
    endpoint_id,
    position,
    event_type,
    is_test,
    attempt_count,
    logged_attempts,
    created_at,
    status,
    reason,
    finished_at: now,
  };
}
