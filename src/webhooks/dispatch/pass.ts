import type { Transaction } from '../../platform/database/index.js';
import { queueFollowers } from '../direct/queue-direct.js';
import { type Engine, findProfile, LINK_LIFETIME } from '../engine.js';
import { tenantTag } from '../signals.js';
import { directRequestsOf } from '../store/direct.js';
import { addToHours, insertAddresses, lockEndpoints, stateOf, updateEndpointStates } from '../store/endpoints.js';
import { type EventContent, eventsAt } from '../store/events.js';
import { readCandidates, readWholeQueues, saveSettlements, setLinkExpiry, withShortQueues } from '../store/queue.js';
import { type AddressRow, DIRECT_PROFILE, type EndpointRow, type WaitingRow } from '../store/tables.js';
import { announceHealth, needsNotice } from './announce-health.js';
import { LEASE_TIME, leasedPositions } from './leases.js';
import { type Choice, chooseWithinBytes, type Plan, planFor, type Request } from './plan.js';
import type { ClaimReport } from './scheduler.js';
import type { Claim } from './sender.js';
import { countByHour } from './settle.js';

/** When an endpoint next has something to send. */
export interface Wake {
  accountId: string;
  tenant: number;
  at: number;
}

export type Report = ClaimReport<Claim> & { leaseEndsAt: number; wake?: Wake };

export interface PassOptions {
  /** This node's name in leases. */
  node: string;
  /** Whether the transaction holds the lock of the one account that all its endpoints belong to. */
  holdsAccount: boolean;
  now: number;
}

export interface PassResult {
  reports: Report[];
  /**
   * Requests that were left untouched for a pass under their account's lock, because the endpoint was locked or its
   * attempts cause a notice or a further delivery.
   */
  deferred: Request[];
  /** Endpoints whose profile this build does not know. */
  setAside: EndpointRow[];
  storedAddresses: AddressRow[];
}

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
  const [rows, shortQueues] = await Promise.all([
    lockEndpoints(tx, keys, holdsAccount ? 'wait' : 'skip'),
    keys.length > 1 ? withShortQueues(tx, keys) : new Set<number>(),
  ]);
  const locked = new Map(rows.map((row) => [row.key, row]));
  const pass: PassResult = { reports: [], deferred: [], setAside: [], storedAddresses: [] };
  const plans: Plan[] = [];
  for (const request of requests) {
    const stored = locked.get(request.key);
    const profile = stored && stored.status !== 'deleted' && findProfile(engine, stored);
    const plan = profile && planFor(request, stored, profile, node, now);
    if (!holdsAccount && (!stored || (plan && needsAccount(plan)))) pass.deferred.push(request);
    else if (plan) plans.push(plan);
    else {
      if (stored && stored.status !== 'deleted') pass.setAside.push(stored);
      pass.reports.push({ key: request.key, claims: [], slots: 0, more: false, usableUntil: now, leaseEndsAt: now });
    }
  }

  pass.storedAddresses = [...new Set(plans.flatMap(({ results }) => results.flatMap(({ address }) => address ?? [])))];
  const [, , , candidates] = await Promise.all([
    saveSettlements(
      tx,
      plans.map(({ settlement }) => settlement),
    ),
    insertAddresses(tx, pass.storedAddresses),
    addToHours(
      tx,
      plans.flatMap(({ endpoint, results }) => countByHour(endpoint.key, results)),
    ),
    candidatesFor(tx, plans, shortQueues, now),
  ]);

  const choices = chooseWithinBytes(plans, candidates, node, now);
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
  if (holdsAccount) {
    await announceHealth(engine, tx, plans.filter(needsNotice));
    for (const plan of plans) await releaseFollowers(engine, tx, plan);
  }

  const directClaims: Claim[] = [];
  for (const { plan, endpoint, chosen, more, wakeAt } of choices) {
    const leaseEndsAt = plan.lease.endsAt;
    const claims = chosen.map((delivery): Claim => {
      const { position, size } = delivery;
      return {
        position,
        size,
        delivery,
        endpoint,
        profile: plan.profile,
        leaseEndsAt,
        event: eventOf(endpoint, position),
        sealedRequest: undefined,
      };
    });
    if (endpoint.profile === DIRECT_PROFILE) directClaims.push(...claims);
    const usableUntil = leaseEndsAt - LEASE_TIME / 3;
    const wake =
      wakeAt === undefined
        ? undefined
        : { accountId: endpoint.account_id, tenant: tenantTag(endpoint.tenant), at: wakeAt };
    const { key } = endpoint;
    const hasLongQueue = keys.length > 1 && !shortQueues.has(key);
    pass.reports.push({ key, claims, slots: plan.capacity.slots, more, hasLongQueue, usableUntil, leaseEndsAt, wake });
  }
  if (directClaims.length > 0) await attachRequests(tx, directClaims);
  return pass;
}

const needsAccount = (plan: Plan): boolean => needsNotice(plan) || plan.results.some(({ followers }) => followers);

/** Runs in the transaction that stores the success, so that a crash cannot come between the two. */
async function releaseFollowers(engine: Engine, tx: Transaction, { endpoint, results }: Plan): Promise<void> {
  for (const { followers, delivery } of results) {
    if (!followers) continue;
    await queueFollowers(engine, tx, { accountId: endpoint.account_id, livemode: delivery.livemode === 1 }, followers);
  }
}

async function attachRequests(tx: Transaction, claims: Claim[]): Promise<void> {
  const rows = await directRequestsOf(
    tx,
    claims.flatMap(({ event }) => event?.id ?? []),
  );
  const sealed = new Map(rows.map((row) => [`${row.event_id} ${row.endpoint_key}`, row.sealed]));
  for (const claim of claims) claim.sealedRequest = sealed.get(`${claim.event?.id} ${claim.endpoint.key}`);
}

const isSameState = (a: EndpointRow, b: EndpointRow): boolean =>
  a.leases === b.leases &&
  Object.keys(stateOf(a)).every((column) => a[column as keyof EndpointRow] === b[column as keyof EndpointRow]);

/** What each plan may claim from. The endpoints with short queues share one statement, and all share one round trip. */
function candidatesFor(tx: Transaction, plans: Plan[], shortQueues: Set<number>, now: number): Promise<WaitingRow[][]> {
  // An ordered endpoint must also wait for fan-outs, which only its own query knows of.
  const isReadWhole = ({ endpoint, limit }: Plan): boolean =>
    limit > 0 && shortQueues.has(endpoint.key) && !endpoint.ordered;
  const wholeQueues = readWholeQueues(
    tx,
    plans.filter(isReadWhole).map(({ endpoint }) => endpoint.key),
  );
  return Promise.all(
    plans.map(async (plan) => {
      const { request, endpoint, others, limit } = plan;
      if (limit === 0) return [];
      const { testsOnly } = plan.capacity;
      const leased = request.held.concat(leasedPositions(others));
      if (!isReadWhole(plan)) return readCandidates(tx, endpoint, { limit, leased, testsOnly, now });
      const queue = (await wholeQueues).get(endpoint.key) as WaitingRow[];
      return queue.filter((row) => !leased.includes(row.position) && (row.is_test || !testsOnly));
    }),
  );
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
