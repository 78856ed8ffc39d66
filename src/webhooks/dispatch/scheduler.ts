// Decides which endpoints the next pass serves, how much each may claim, and when a claim is sent. It is told of what
// happens and answers with plain data: it has no database, socket or timer.
//
// An endpoint is in one of these states on this node:
//
// - Unknown. Nothing of it is claimed here, and nothing says that it has work.
// - Ready. It has results to store, a lease to renew, or perhaps deliveries to claim. It waits in its account's queue.
// - Connecting. It only wants to claim, but did not answer its latest request, so each request needs a new connection.
//   It waits in a second queue, which moves only while its account may open connections.
// - In a pass. Until that pass reports, it is in no queue and no other pass.
// - Working. It holds claims, queued or in flight, and their results will make it ready again.
//
// A pass takes endpoints from the accounts round-robin, and every budget belongs to one account. So whatever one account
// does, another account's endpoint is in the next pass or the one after. An account's tenants are served round-robin
// too, and an exhausted budget holds back only the tenants that use more than an equal part of it. The account's own
// endpoints count as one more tenant.
import { LRUCache } from 'lru-cache';
import { entryOf } from '../../platform/entry-of.js';
import { RoundRobinQueue } from './round-robin-queue.js';

/** What the scheduler needs to know of a claimed delivery. */
export interface Work {
  position: number;
  size: number;
}

export interface ClaimRequest<Result> {
  key: number;
  accountId: string;
  /** Attempts that have ended and are to be stored. */
  results: Result[];
  /** The positions that stay claimed. The node releases any other position that it has leased. */
  held: number[];
  /** The most deliveries to claim. */
  limit: number;
  /** How many it would like to hold beyond its requests in flight. */
  ahead: number;
}

export interface ClaimReport<Claim> {
  key: number;
  claims: Claim[];
  /** How many requests this node may have in flight. */
  slots: number;
  /** Whether a further pass would claim more at once. */
  more: boolean;
  /** Whether so much waits that the store needed statements for this endpoint alone. */
  hasLongQueue?: boolean;
  /** After this time the lease may soon pass to another node, so the claims must not be sent. */
  usableUntil: number;
}

export interface Ending {
  answered: boolean;
  delivered: boolean;
  durationMs: number;
}

/** Requests that start together block the event loop together, so a pass starts few. Claims that only queue cost less. */
const PASS = { endpoints: 128, requests: 128, leastForEach: 4, claimsAhead: 1024 };
/** An endpoint with a long queue counts as this many in a pass, since other accounts' writes wait while a pass runs. */
const LONG_QUEUE_WEIGHT = 4;
/** What the claims of one account may add up to. Past it, its endpoints are held to one request each. */
const ACCOUNT_BUDGET = { claims: 4096, bytes: 64 * 2 ** 20 };
/** Each endpoint keeps one request, and tenants are many. Past this many budgets, a silent endpoint gets no request. */
const CEILING = { claims: 4, bytes: 32 };
/** With more active accounts than this, they share this many budgets, which bounds the node's sockets and memory. */
const BUDGETS_ON_A_NODE = 2;
const SMALLEST_SHARE = 1 / 64;
/**
 * A new connection costs far more than a request on an open one.
 * Each `refillConnections` adds `refill`, up to `most`, and each first answer gives its connection back.
 */
const CONNECTIONS = { most: 32, refill: 4 };
/** An endpoint that has delivered `after` in a row claims what it will send in `milliseconds`, up to `most`. */
const AHEAD = { after: 32, milliseconds: 100, most: 1024 };
/** A claim that has waited this long for a slot is released, since its endpoint has slowed down. */
const LONGEST_QUEUED = 500;
const REMEMBERED_ENDPOINTS = 100_000;

/** What the endpoints of one account, or of one tenant, hold on this node. */
class Usage {
  endpoints = 0;
  claims = 0;
  bytes = 0;

  /** As a multiple of one account's budget. */
  get used(): number {
    return Math.max(this.claims / ACCOUNT_BUDGET.claims, this.bytes / ACCOUNT_BUDGET.bytes);
  }
}

class Tenant extends Usage {
  constructor(readonly tag: number) {
    super();
  }
}

class Account<Claim extends Work, Result> extends Usage {
  readonly ready = new RoundRobinQueue<Endpoint<Claim, Result>>();
  readonly connecting = new RoundRobinQueue<Endpoint<Claim, Result>>();
  readonly tenants = new Map<number, Tenant>();
  tenantsWithClaims = 0;
  connections = CONNECTIONS.most;

  constructor(readonly id: string) {
    super();
  }

  next(): Endpoint<Claim, Result> | undefined {
    return (this.connections > 0 ? this.connecting.next() : undefined) ?? this.ready.next();
  }

  get isAtCeiling(): boolean {
    return this.claims >= CEILING.claims * ACCOUNT_BUDGET.claims || this.bytes >= CEILING.bytes * ACCOUNT_BUDGET.bytes;
  }

  /** Adds a claim to the counts or, with -1, removes it. */
  count(tenant: Tenant, { size }: Claim, change: 1 | -1): void {
    this.tenantsWithClaims += Number(tenant.claims + change > 0) - Number(tenant.claims > 0);
    tenant.claims += change;
    tenant.bytes += change * size;
    this.claims += change;
    this.bytes += change * size;
  }
}

class Endpoint<Claim extends Work, Result> {
  queued: { claim: Claim; since: number }[] = [];
  readonly inFlight = new Set<number>();
  results: Result[] = [];
  slots = 0;
  mayHaveWork = false;
  mustReport = false;
  /** Its part in the pass under way, the connections set aside for that, and whether its settings have changed since. */
  inPass: { request: ClaimRequest<Result>; connections: number; isRecalled?: true } | undefined;
  deliveredInARow = 0;
  hasLongQueue = false;
  meanDurationMs = 0;

  constructor(
    readonly key: number,
    readonly account: Account<Claim, Result>,
    readonly tenant: Tenant,
  ) {}

  get ahead(): number {
    if (this.deliveredInARow < AHEAD.after) return 0;
    return Math.min(Math.floor((this.slots * AHEAD.milliseconds) / Math.max(this.meanDurationMs, 1)), AHEAD.most);
  }
}

export class Scheduler<Claim extends Work, Result> {
  readonly #endpoints = new Map<number, Endpoint<Claim, Result>>();
  readonly #accounts = new Map<string, Account<Claim, Result>>();
  /** The accounts that have an endpoint for the next pass, in the order in which they are served. */
  readonly #waitingAccounts = new Set<Account<Claim, Result>>();
  readonly #shortOfConnections = new Set<Account<Claim, Result>>();
  /** The endpoints that answered their latest request, with any status. */
  readonly #answering = new LRUCache<number, true>({ max: REMEMBERED_ENDPOINTS });
  #inFlight = 0;
  #stopping = false;

  get inFlight(): number {
    return this.#inFlight;
  }

  get wantsPass(): boolean {
    return this.#waitingAccounts.size > 0;
  }

  get wantsConnections(): boolean {
    return this.#shortOfConnections.size > 0;
  }

  /** Whether nothing will happen until a request ends or new work comes. */
  get isQuiet(): boolean {
    for (const { inPass, mayHaveWork, mustReport } of this.#endpoints.values()) {
      if (inPass || mayHaveWork || mustReport) return false;
    }
    return true;
  }

  get hasResults(): boolean {
    return [...this.#endpoints.values()].some(({ results }) => results.length > 0);
  }

  /** The endpoints that are marked as due and will be served, so that a poll need not look at them. */
  get dueKeys(): number[] {
    return [...this.#endpoints.values()].filter(({ mayHaveWork }) => mayHaveWork).map(({ key }) => key);
  }

  /** The endpoint may have something to send. */
  markDue(key: number, accountId: string, tenant = 0): void {
    if (this.#stopping) return;
    const endpoint = this.#endpoints.get(key) ?? this.#add(key, accountId, tenant);
    // With a long queue it will claim again soon enough, and then more at once.
    if (endpoint.queued.length > endpoint.ahead / 2) return;
    endpoint.mayHaveWork = true;
    this.#place(endpoint);
  }

  /** The endpoint's settings have changed, so what is queued, or comes with the pass under way, must be claimed again. */
  recall(key: number, accountId: string, tenant = 0): void {
    const endpoint = this.#endpoints.get(key);
    if (endpoint) this.#giveBack(endpoint);
    if (endpoint?.inPass) endpoint.inPass.isRecalled = true;
    this.markDue(key, accountId, tenant);
  }

  /** Sends every endpoint that holds claims or results into a pass, which renews its lease. */
  reportAll(): void {
    for (const endpoint of this.#endpoints.values()) {
      if (endpoint.inFlight.size + endpoint.queued.length + endpoint.results.length === 0) continue;
      endpoint.mustReport = true;
      this.#place(endpoint);
    }
  }

  refillConnections(): void {
    for (const account of this.#shortOfConnections) {
      account.connections = Math.min(account.connections + CONNECTIONS.refill, CONNECTIONS.most);
      this.#placeAccount(account);
    }
  }

  /** Nothing more is claimed or sent. What is in flight ends and is stored. */
  stop(): void {
    this.#stopping = true;
    for (const endpoint of this.#endpoints.values()) {
      this.#giveBack(endpoint);
      this.#place(endpoint);
    }
  }

  startPass(now: number): ClaimRequest<Result>[] {
    const taken = new Map<Account<Claim, Result>, { endpoint: Endpoint<Claim, Result>; connections: number }[]>();
    let count = 0;
    // An account that still has an endpoint waiting goes to the back, where this loop meets it again.
    for (const account of this.#waitingAccounts) {
      if (count >= PASS.endpoints) break;
      const endpoint = account.next() as Endpoint<Claim, Result>;
      const fairPart = Math.ceil(account.connections / Math.max(account.connecting.size, 1));
      const connections = this.#answering.has(endpoint.key) || !endpoint.mayHaveWork ? 0 : fairPart;
      account.connections -= connections;
      account.ready.delete(endpoint);
      account.connecting.delete(endpoint);
      this.#waitingAccounts.delete(account);
      this.#placeAccount(account);
      entryOf(taken, account, () => []).push({ endpoint, connections });
      count += endpoint.hasLongQueue ? LONG_QUEUE_WEIGHT : 1;
    }
    return [...taken.values()].flatMap((parts) =>
      parts.map(({ endpoint, connections }) =>
        this.#enterPass(endpoint, 1 / taken.size / parts.length, connections, now),
      ),
    );
  }

  /** The pass has committed. Returns the claims to send now. */
  finishPass(
    { key, claims, slots, more, hasLongQueue = false, usableUntil }: ClaimReport<Claim>,
    now: number,
  ): Claim[] {
    const endpoint = this.#endpoints.get(key) as Endpoint<Claim, Result>;
    const { account } = endpoint;
    const isRecalled = endpoint.inPass?.isRecalled;
    const { ahead } = this.#leavePass(endpoint, claims.length);
    endpoint.slots = slots;
    endpoint.hasLongQueue = hasLongQueue;
    endpoint.mayHaveWork ||= more;
    for (const claim of claims) {
      endpoint.queued.push({ claim, since: now });
      account.count(endpoint.tenant, claim, 1);
    }
    const hasSlowed = ahead > 0 && endpoint.deliveredInARow < AHEAD.after;
    if (isRecalled || hasSlowed || now > usableUntil || this.#stopping) this.#giveBack(endpoint);
    return this.#fillSlots(endpoint, now);
  }

  /** The pass failed. Its results go into the next, unless we are stopping: then their leases run out. */
  abandonPass(key: number): void {
    const endpoint = this.#endpoints.get(key) as Endpoint<Claim, Result>;
    const { results } = this.#leavePass(endpoint, 0);
    if (!this.#stopping) {
      endpoint.results = results.concat(endpoint.results);
      endpoint.mayHaveWork = endpoint.mustReport = true;
    }
    this.#place(endpoint);
  }

  /** A request has ended. Returns the claims to send now. */
  endAttempt(key: number, claim: Claim, result: Result, ending: Ending, now: number): Claim[] {
    const endpoint = this.#endpoints.get(key) as Endpoint<Claim, Result>;
    endpoint.inFlight.delete(claim.position);
    this.#inFlight -= 1;
    this.#release(endpoint, claim);
    endpoint.results.push(result);
    if (ending.answered && !this.#answering.has(key)) {
      endpoint.account.connections = Math.min(endpoint.account.connections + 1, CONNECTIONS.most);
    }
    if (ending.answered) this.#answering.set(key, true);
    else this.#answering.delete(key);
    endpoint.meanDurationMs += (ending.durationMs - endpoint.meanDurationMs) / 8;
    if (ending.delivered) endpoint.deliveredInARow += 1;
    // The failure may throttle or disable the endpoint, so nothing more is sent before it is stored.
    else this.#giveBack(endpoint);
    if (endpoint.queued.length <= endpoint.ahead / 2) endpoint.mayHaveWork = endpoint.mustReport = true;
    return this.#fillSlots(endpoint, now);
  }

  #add(key: number, accountId: string, tag: number): Endpoint<Claim, Result> {
    const account = this.#accounts.get(accountId) ?? new Account(accountId);
    this.#accounts.set(accountId, account);
    account.endpoints += 1;
    const tenant = entryOf(account.tenants, tag, () => new Tenant(tag));
    tenant.endpoints += 1;
    const endpoint = new Endpoint(key, account, tenant);
    this.#endpoints.set(key, endpoint);
    return endpoint;
  }

  #enterPass(endpoint: Endpoint<Claim, Result>, share: number, connections: number, now: number): ClaimRequest<Result> {
    const { key, account } = endpoint;
    this.#giveBackStale(endpoint, now);
    const held = [...endpoint.inFlight, ...endpoint.queued.map(({ claim }) => claim.position)];
    const isAnswering = this.#answering.has(key);
    const used = this.#shareUsed(endpoint);
    const ahead = used < 1 / 2 ? endpoint.ahead : 0;
    const most = Math.max(Math.ceil(share * (ahead > 0 ? PASS.claimsAhead : PASS.requests)), PASS.leastForEach);
    const allowed = isAnswering ? most : Math.min(most, connections);
    // Past its account's budget, an endpoint that does not answer is held to one request. Past twice that, all are.
    const isHeldToOne = used >= (isAnswering ? 2 : 1);
    const isHeldBack = this.#stopping || (!isAnswering && account.isAtCeiling);
    const limit = isHeldBack ? 0 : Math.min(allowed, isHeldToOne ? Math.max(1 - held.length, 0) : allowed);
    const request = { key, accountId: account.id, results: endpoint.results, held, limit, ahead };
    endpoint.inPass = { request, connections };
    endpoint.results = [];
    endpoint.mustReport = false;
    endpoint.mayHaveWork &&= allowed === 0;
    return request;
  }

  #leavePass(endpoint: Endpoint<Claim, Result>, claimed: number): ClaimRequest<Result> {
    const { request, connections } = endpoint.inPass as NonNullable<typeof endpoint.inPass>;
    const { account } = endpoint;
    endpoint.inPass = undefined;
    account.connections = Math.min(account.connections + Math.max(connections - claimed, 0), CONNECTIONS.most);
    return request;
  }

  #shareUsed({ account, tenant }: Endpoint<Claim, Result>): number {
    const share = Math.max(Math.min(BUDGETS_ON_A_NODE / this.#accounts.size, 1), SMALLEST_SHARE);
    return Math.min(account.used, tenant.used * account.tenantsWithClaims) / share;
  }

  #fillSlots(endpoint: Endpoint<Claim, Result>, now: number): Claim[] {
    this.#giveBackStale(endpoint, now);
    const claims: Claim[] = [];
    while (endpoint.queued.length > 0 && endpoint.inFlight.size < endpoint.slots) {
      const { claim } = endpoint.queued.shift() as { claim: Claim };
      endpoint.inFlight.add(claim.position);
      claims.push(claim);
    }
    this.#inFlight += claims.length;
    this.#place(endpoint);
    return claims;
  }

  #giveBackStale(endpoint: Endpoint<Claim, Result>, now: number): void {
    if (Math.abs(now - (endpoint.queued[0]?.since ?? now)) > LONGEST_QUEUED) this.#giveBack(endpoint);
  }

  /**
   * Releases the queued claims. The endpoint claims ahead again only after a new run of successes. The next pass
   * updates the lease.
   */
  #giveBack(endpoint: Endpoint<Claim, Result>): void {
    endpoint.deliveredInARow = 0;
    if (endpoint.queued.length === 0) return;
    for (const { claim } of endpoint.queued.splice(0)) this.#release(endpoint, claim);
    endpoint.mayHaveWork = endpoint.mustReport = true;
  }

  #release({ account, tenant }: Endpoint<Claim, Result>, claim: Claim): void {
    account.count(tenant, claim, -1);
  }

  /** Puts the endpoint in the queue that its state calls for, keeping a place that it has there, or forgets it. */
  #place(endpoint: Endpoint<Claim, Result>): void {
    const { key, account } = endpoint;
    if (endpoint.inPass) return;
    if (this.#stopping) endpoint.mayHaveWork = false;
    const isReady = endpoint.mustReport || (endpoint.mayHaveWork && this.#answering.has(key));
    const isConnecting = endpoint.mayHaveWork && !this.#answering.has(key);
    account.ready[isReady ? 'add' : 'delete'](endpoint);
    account.connecting[isConnecting ? 'add' : 'delete'](endpoint);
    const holdsNothing = endpoint.inFlight.size + endpoint.queued.length + endpoint.results.length === 0;
    if (!isReady && !isConnecting && holdsNothing) {
      this.#endpoints.delete(key);
      account.endpoints -= 1;
      endpoint.tenant.endpoints -= 1;
      if (endpoint.tenant.endpoints === 0) account.tenants.delete(endpoint.tenant.tag);
    }
    this.#placeAccount(account);
  }

  #placeAccount(account: Account<Claim, Result>): void {
    const isWaiting = account.ready.size > 0 || (account.connecting.size > 0 && account.connections > 0);
    this.#waitingAccounts[isWaiting ? 'add' : 'delete'](account);
    const isShort = account.endpoints > 0 && account.connections < CONNECTIONS.most;
    this.#shortOfConnections[isShort ? 'add' : 'delete'](account);
    if (account.endpoints === 0) this.#accounts.delete(account.id);
  }
}
