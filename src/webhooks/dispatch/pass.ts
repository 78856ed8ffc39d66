import { HOUR } from '../../platform/clock.js';
import type { Transaction } from '../../platform/database/index.js';
import type { Engine } from '../engine.js';
import { publishEvents } from '../events/publish-events.js';
import { LINK_LIFETIME } from '../events/wire-event.js';
import type { Profile } from '../profile.js';
import { ENDPOINT_CHANGED, signalEndpoint } from '../signals.js';
import { addToHours, insertAddresses, lockEndpoints, stateOf, updateEndpointStates } from '../store/endpoints.js';
import { type EventContent, eventsAt } from '../store/events.js';
import { readCandidates, type Settlement, saveSettlements, setLinkExpiry } from '../store/queue.js';
import type { AddressRow, EndpointRow, WaitingRow } from '../store/tables.js';
import { nextSendAfter, type Room, roomAt, whatIsDue, withWaitsBounded } from './claim.js';
import { LEASE_TIME, type Lease, type Leases, leasedPositions, liveLeases } from './leases.js';
import type { ClaimReport, ClaimRequest } from './scheduler.js';
import type { AttemptResult, Claim } from './sender.js';
import { countByHour, settleDeliveries, settleEndpoint } from './settle.js';

export type Request = ClaimRequest<AttemptResult>;
export type Report = ClaimReport<Claim> & { wake?: { accountId: string; at: number } };

export interface PassOptions {
  /** This node's name in leases. */
  node: string;
  /** Whether the transaction holds the lock of the one account that all its endpoints belong to. */
  holdsAccount: boolean;
  now: number;
}

export interface PassResult {
  reports: Report[];
  /** What needs its account's lock: the endpoint was locked, or is to be switched off. Nothing of it was changed. */
  deferred: Request[];
  /** Endpoints whose profile this build does not know. */
  setAside: EndpointRow[];
  storedAddresses: AddressRow[];
}

/** One endpoint's part in a pass, once its attempts have been judged. */
interface Plan {
  request: Request;
  profile: Profile;
  stored: EndpointRow;
  endpoint: EndpointRow;
  results: AttemptResult[];
  settlement: Settlement;
  /** This node's, without what the pass settles or gives back. */
  lease: Lease;
  others: Leases;
  room: Room;
}

/** A pass takes no further large event once it has this much. */
const PASS_BYTES = 4 * 2 ** 20;
/** A lease is renewed when it has less left. */
const RENEW_BELOW = (LEASE_TIME * 2) / 3;

/**
 * One transaction: stores the attempts that have ended, renews this node's leases, and claims more. All of it happens
 * under the endpoints' locks, so caps, order and switching off are exact across nodes. It takes three round trips.
 */
export async function runPass(
  engine: Engine,
  tx: Transaction,
  requests: Request[],
  options: PassOptions,
): Promise<PassResult> {
  const { node, holdsAccount, now } = options;
  const keys = requests.map(({ key }) => key);
  const locked = new Map((await lockEndpoints(tx, keys, holdsAccount ? 'wait' : 'skip')).map((row) => [row.key, row]));
  const pass: PassResult = { reports: [], deferred: [], setAside: [], storedAddresses: [] };
  const plans: Plan[] = [];
  for (const request of requests) {
    const stored = locked.get(request.key);
    const profile = stored && stored.status !== 'deleted' && engine.profiles.get(stored.profile);
    const plan = profile && planFor(request, stored, profile, options);
    if (!holdsAccount && (!stored || (plan && switchesOff(plan)))) pass.deferred.push(request);
    else if (plan) plans.push(plan);
    else {
      if (stored && stored.status !== 'deleted') pass.setAside.push(stored);
      pass.reports.push({ key: request.key, claims: [], slots: 0, more: false, usableUntil: now });
    }
  }

  pass.storedAddresses = [...new Set(plans.flatMap(({ results }) => results.flatMap(({ address }) => address ?? [])))];
  const [, , , ...candidates] = await Promise.all([
    saveSettlements(
      tx,
      plans.map(({ settlement }) => settlement),
    ),
    insertAddresses(tx, pass.storedAddresses),
    addToHours(
      tx,
      plans.flatMap(({ endpoint, results }) => countByHour(endpoint.id, results)),
    ),
    ...plans.map((plan) => candidatesFor(tx, plan, now)),
  ]);

  let bytesLeft = PASS_BYTES;
  const choices = plans.map((plan, index) => {
    const choice = chooseClaims(plan, candidates[index] as WaitingRow[], {
      bytes: PASS_BYTES / plans.length,
      mayExceed: bytesLeft > 0,
      node,
      now,
    });
    for (const { size } of choice.chosen) bytesLeft -= size;
    return choice;
  });
  const changed = choices.filter(({ plan, endpoint }) => !isSameState(plan.stored, endpoint));
  const [eventOf] = await Promise.all([
    readEvents(tx, choices),
    updateEndpointStates(
      tx,
      changed.map(({ endpoint }) => stateOf(endpoint)),
    ),
    ...choices.flatMap(({ endpoint, newLinks }) =>
      newLinks.length > 0 ? setLinkExpiry(tx, endpoint.key, newLinks, now + LINK_LIFETIME) : [],
    ),
  ]);
  for (const plan of plans) if (switchesOff(plan)) await announceSwitchedOff(engine, tx, plan.endpoint);

  for (const { plan, endpoint, chosen, more, wakeAt } of choices) {
    const claims = chosen.map((delivery): Claim => {
      const { position, size } = delivery;
      return { position, size, delivery, endpoint, profile: plan.profile, event: eventOf(endpoint, position) };
    });
    const usableUntil = plan.lease.endsAt - LEASE_TIME / 3;
    const wake = wakeAt === undefined ? undefined : { accountId: endpoint.account_id, at: wakeAt };
    pass.reports.push({ key: endpoint.key, claims, slots: plan.room.slots, more, usableUntil, wake });
  }
  return pass;
}

const switchesOff = ({ stored, endpoint }: Plan): boolean => endpoint.status !== stored.status;

const isSameState = (a: EndpointRow, b: EndpointRow): boolean =>
  Object.keys(stateOf(a)).every((column) => a[column as keyof EndpointRow] === b[column as keyof EndpointRow]);

function planFor(request: Request, stored: EndpointRow, profile: Profile, { node, now }: PassOptions): Plan {
  const { [node]: own, ...others } = liveLeases(stored.leases, now, node);
  // A result changes nothing once its lease has been dropped, or when an earlier try of this pass did commit.
  const leased = new Set(own?.positions);
  const results = request.results.filter(({ position }) => leased.has(position));
  const positions = request.held.filter((position) => leased.has(position));
  const replays = own?.replays ?? [];
  const endpoint = settleEndpoint(withWaitsBounded(stored, now), profile, results, now);
  const room = roomAt(endpoint, others, request.held.length, request.ahead, now);
  return {
    request,
    profile,
    stored,
    endpoint,
    results,
    settlement: settleDeliveries(endpoint, profile, results, replays, now),
    lease: {
      endsAt: own && own.endsAt - now >= RENEW_BELOW ? own.endsAt : now + LEASE_TIME,
      slots: room.slots,
      positions,
      replays: replays.filter((position) => positions.includes(position)),
    },
    others,
    room,
  };
}

function candidatesFor(tx: Transaction, { request, endpoint, others, room }: Plan, now: number): Promise<WaitingRow[]> {
  const limit = Math.min(room.claims, request.limit);
  if (limit === 0) return Promise.resolve([]);
  const leased = request.held.concat(leasedPositions(others));
  return readCandidates(tx, endpoint, { limit, leased, testsOnly: room.testsOnly, now });
}

interface Choice {
  plan: Plan;
  /** As it is to be stored. */
  endpoint: EndpointRow;
  chosen: WaitingRow[];
  /** The positions of those that were given a new link. */
  newLinks: number[];
  more: boolean;
  wakeAt: number | undefined;
}

function chooseClaims(
  plan: Plan,
  candidates: WaitingRow[],
  { bytes, mayExceed, node, now }: { bytes: number; mayExceed: boolean; node: string; now: number },
): Choice {
  const { request, profile, lease, others, room } = plan;
  const { due, nextDueAt } = whatIsDue(plan.endpoint, candidates, now);
  // What this pass settles waits for the next. If this one must be run again, its results then find no lease to match.
  const settled = new Set(plan.settlement.waiting.map(({ position }) => position));
  const limit = Math.min(room.claims, request.limit);

  const chosen: WaitingRow[] = [];
  const newLinks: number[] = [];
  let bytesLeft = bytes;
  for (const delivery of due) {
    if (settled.has(delivery.position)) continue;
    bytesLeft -= delivery.size;
    if (chosen.length === limit || (bytesLeft < 0 && (chosen.length > 0 || !mayExceed))) break;
    // A link with under an hour left is renewed, so that a late attempt never carries a dead one. It is stored before
    // it is sent, so that an attempt which is made again after a crash has the same bytes.
    const needsLink = profile.carriesLinks && (delivery.link_expires_at ?? 0) - now < HOUR;
    if (needsLink) newLinks.push(delivery.position);
    chosen.push(needsLink ? { ...delivery, link_expires_at: now + LINK_LIFETIME } : delivery);
  }

  const positions = lease.positions.concat(chosen.map(({ position }) => position));
  const endpoint = {
    ...plan.endpoint,
    next_send_at: nextSendAfter(plan.endpoint, chosen.length, now),
    leases: JSON.stringify(positions.length > 0 ? { ...others, [node]: { ...lease, positions } } : others),
  };
  const times = [endpoint.next_send_at, endpoint.throttled_until, nextDueAt ?? 0].filter((time) => time > now);
  return {
    plan,
    endpoint,
    chosen,
    newLinks,
    more: limit > 0 && chosen.length < room.claims && (chosen.length === limit || chosen.length < due.length),
    wakeAt: times.length > 0 ? Math.min(...times) : undefined,
  };
}

/** Reads each event once, however many endpoints it goes to. */
async function readEvents(
  tx: Transaction,
  choices: Choice[],
): Promise<(endpoint: EndpointRow, position: number) => EventContent | undefined> {
  const wanted = new Map<string, [Set<number>, Set<number>]>();
  for (const { endpoint, chosen } of choices) {
    const byMode = wanted.get(endpoint.account_id) ?? [new Set(), new Set()];
    wanted.set(endpoint.account_id, byMode);
    for (const { livemode, position } of chosen) byMode[livemode]?.add(position);
  }
  const found = new Map([...wanted.keys()].map((accountId) => [accountId, new Map<number, EventContent>()]));
  const reads = [...wanted].flatMap(([accountId, byMode]) =>
    byMode.map(async (positions, livemode) => {
      if (positions.size === 0) return;
      const events = await eventsAt(tx, { accountId, livemode: livemode === 1 }, [...positions]);
      for (const event of events) found.get(accountId)?.set(event.position, event);
    }),
  );
  await Promise.all(reads);
  return (endpoint, position) => found.get(endpoint.account_id)?.get(position);
}

async function announceSwitchedOff(engine: Engine, tx: Transaction, endpoint: EndpointRow): Promise<void> {
  const { id, key, account_id: accountId, name, url } = endpoint;
  const reason = endpoint.disabled_reason as 'gone' | 'failing';
  const data = JSON.stringify({ id, name, disabled_reason: reason });
  await publishEvents(engine, tx, accountId, [
    { type: 'endpoint.disabled', data, livemode: endpoint.ever_live === 1, exceptEndpointKey: key },
  ]);
  await engine.onSwitchedOff?.(tx, { id, accountId, name, url, reason });
  signalEndpoint(tx, ENDPOINT_CHANGED, endpoint);
  tx.afterCommit(() => engine.log.warn({ endpoint: id, reason }, 'Switched an endpoint off'));
}
