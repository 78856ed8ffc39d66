import { EventEmitter, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { SECOND } from '../../platform/clock.js';
import { newId } from '../../platform/new-id.js';
import { repeat } from '../../platform/repeat.js';
import { NO_LEASES } from '../endpoints/leases.js';
import { DELIVERIES_DUE, type Engine } from '../engine.js';
import { type Claim, type Claimed, LEASE_GRACE } from './claim-deliveries.js';
import { makeAttempt, type Outcome } from './make-attempt.js';
import { findDueEndpoints } from './read-queues.js';
import { takeTurn } from './take-turn.js';
import { targetCache } from './target.js';
import { type Place, WaitingLine } from './waiting-line.js';

const OUTCOMES_PER_TURN = 512;
/** A commit wakes the dispatcher. This poll only catches a lost signal, and the leases of a node that died. */
const POLL_INTERVAL = SECOND;
/** In real milliseconds: for how long an outcome that holds nothing up may wait, to share another turn's commit. */
const SETTLE_WITHIN = 10;
const RETRY_AFTER_FAULT = SECOND / 2;
/**
 * Past either figure, endpoints that are not answering are held to one request each, and past twice it all are. So
 * hanging receivers cannot take every socket or all the memory, and a healthy one beside them keeps its pace.
 */
const CROWDED_REQUESTS = 4096;
const CROWDED_BYTES = 128 * 2 ** 20;

/** Sends what is due. Requests run on their own; their outcomes are settled in batches, by whichever turn comes next. */
export class Dispatcher {
  readonly #engine: Engine;
  readonly #line: WaitingLine;
  readonly #targetOf: ReturnType<typeof targetCache>;
  /** Turns of different nodes need not wait for each other: they lock the endpoints that they touch. */
  readonly #lock = newId('dispatcher');
  readonly #progress = new EventEmitter();
  readonly #outcomes: Outcome[] = [];
  /** Endpoints whose latest turn left nothing waiting. */
  readonly #caughtUp = new Set<string>();
  #settleTimer: NodeJS.Timeout | undefined;
  #inFlight = 0;
  #bytesInFlight = 0;
  #turning = false;
  #stopping = false;
  #stopWatching = async (): Promise<void> => {};

  constructor(engine: Engine) {
    this.#engine = engine;
    this.#line = new WaitingLine(engine.clock, () => this.#wake());
    this.#targetOf = targetCache(engine);
  }

  async start(): Promise<void> {
    const { database } = this.#engine;
    // A SQLite database has one process, so any lease in it was that of a process which has died.
    if (database.dialect === 'sqlite') {
      await database.write(this.#lock, ({ db }) =>
        db.updateTable('endpoints').set({ leases: NO_LEASES }).where('leases', '!=', NO_LEASES).execute(),
      );
    }
    const stopListening = database.signals.on(DELIVERIES_DUE, (id) => this.#line.join(id));
    const stopPolling = repeat(this.#engine, 'look for due deliveries', POLL_INTERVAL, () => this.#poll());
    this.#stopWatching = () => {
      stopListening();
      return stopPolling();
    };
  }

  /** Claims nothing more, and resolves when the requests in flight have ended and are settled. */
  async stop(): Promise<void> {
    this.#stopping = true;
    await this.#stopWatching();
    await this.#quiet(0);
    this.#line.clear();
  }

  /** Resolves when all that is due has been sent and settled, but for at most `hanging` requests. */
  async drain(hanging = 0): Promise<void> {
    await this.#poll();
    await this.#quiet(hanging);
  }

  async #quiet(hanging: number): Promise<void> {
    while (this.#turning || this.#outcomes.length > 0 || this.#inFlight > hanging) await once(this.#progress, 'quiet');
  }

  async #poll(): Promise<void> {
    for (const { id } of await findDueEndpoints(this.#engine.database, this.#engine.clock.now())) this.#line.join(id);
  }

  #wake(): void {
    if (this.#turning) return;
    this.#turning = true;
    // Not at once, so that the other signals of the same commit are in the first turn.
    queueMicrotask(() => void this.#takeTurns());
  }

  async #takeTurns(): Promise<void> {
    const { clock, log } = this.#engine;
    while (this.#stopping ? this.#outcomes.length > 0 : this.#line.length > 0) {
      try {
        await (this.#stopping || this.#line.hasTurn ? this.#takeTurn() : delay(1));
      } catch (error) {
        log.error({ err: error }, 'Could not settle or claim deliveries; will try again');
        // Their leases run out, and they are sent again.
        if (this.#stopping) this.#outcomes.length = 0;
        else await new Promise<void>((resolve) => clock.after(RETRY_AFTER_FAULT, resolve));
      }
    }
    this.#turning = false;
    this.#progress.emit('quiet');
  }

  async #takeTurn(): Promise<void> {
    let outcomes: Outcome[] | undefined;
    let places: Map<string, Place> | undefined;
    let claimed: Claimed;
    try {
      claimed = await this.#engine.database.write(this.#lock, (tx) => {
        // Taken as late as can be, so that the batch holds all that has ended by then.
        outcomes ??= this.#outcomes.splice(0, OUTCOMES_PER_TURN);
        places ??= this.#stopping ? new Map() : this.#line.take();
        const crowding = Math.max(this.#inFlight / CROWDED_REQUESTS, this.#bytesInFlight / CROWDED_BYTES);
        return takeTurn(this.#engine, tx, outcomes, { places, crowding, targetOf: this.#targetOf });
      });
    } catch (error) {
      this.#outcomes.unshift(...(outcomes ?? []));
      this.#settleSoon();
      for (const id of places?.keys() ?? []) this.#line.join(id);
      throw error;
    }
    for (const claim of claimed.claims) {
      this.#line.noteRequest(places?.get(claim.delivery.endpoint_id) as Place);
      this.#send(claim);
    }
    for (const id of places?.keys() ?? []) this.#caughtUp.delete(id);
    // Only those with attempts under way need remembering.
    for (const { delivery } of claimed.claims)
      if (claimed.caughtUp.has(delivery.endpoint_id)) this.#caughtUp.add(delivery.endpoint_id);
    for (const id of claimed.unfinished) this.#line.join(id);
    for (const [id, at] of claimed.wakeAt) this.#line.joinAt(id, at);
    if (this.#outcomes.length > 0) this.#settleSoon();
    // An endpoint whose turn came before its outcome was settled had no slot then, and has one now.
    for (const { delivery } of outcomes ?? [])
      if (!places?.has(delivery.endpoint_id)) this.#line.join(delivery.endpoint_id);
  }

  #send(claim: Claim): void {
    const { delivery, leaseEndsAt, target, event } = claim;
    // A node that was frozen since it claimed must not send what another may have taken over.
    if (this.#engine.clock.now() + target.timeout > leaseEndsAt - LEASE_GRACE / 4) return;
    const bytes = event?.data.length ?? 0;
    this.#inFlight += 1;
    this.#bytesInFlight += bytes;
    void makeAttempt(this.#engine, claim).then((outcome) => {
      this.#inFlight -= 1;
      this.#bytesInFlight -= bytes;
      this.#outcomes.push(outcome);
      this.#line.noteOutcome(delivery.endpoint_id, outcome.attempt.response_status !== null);
      if (!this.#caughtUp.has(delivery.endpoint_id)) this.#line.join(delivery.endpoint_id);
      this.#settleSoon();
    });
  }

  #settleSoon(): void {
    this.#settleTimer ??= setTimeout(() => {
      this.#settleTimer = undefined;
      for (const { delivery } of this.#outcomes) this.#line.join(delivery.endpoint_id);
    }, SETTLE_WITHIN);
  }
}
