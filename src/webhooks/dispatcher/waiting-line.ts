import type { Clock } from '../../platform/clock.js';

/** An endpoint's part in one turn. */
export interface Place {
  id: string;
  /** The most deliveries that it may take. */
  share: number;
  /** Whether its latest attempt from this node got an answer, of any status. */
  answering: boolean;
}

/** A turn blocks the event loop, so it is kept to a few milliseconds. */
const ANSWERING = { endpoints: 32, claims: 256 };
/**
 * The rest need a new connection for each request, which costs far more than a request on an open one. They get
 * little of a turn, and their line rests after each request, so that thousands of timeouts delay nobody else.
 */
const OTHERS = { endpoints: 4, claims: 4 };
/** In real milliseconds, not the clock's: what it shares out is this process's time. */
const REST_PER_REQUEST = 2;
const REMEMBERED_ENDPOINTS = 100_000;

/** The endpoints that may have work, in the order of their turns: one line for those that answer, one for the rest. */
export class WaitingLine {
  readonly #answering = new Set<string>();
  readonly #fast = new Set<string>();
  readonly #slow = new Set<string>();
  readonly #timers = new Map<string, { at: number; cancel(): void }>();
  #restsUntil = 0;

  constructor(
    private readonly clock: Clock,
    private readonly onReady: () => void,
  ) {}

  get length(): number {
    return this.#fast.size + this.#slow.size;
  }

  /** Whether a turn taken now would have any place. */
  get hasTurn(): boolean {
    return this.#fast.size > 0 || (this.#slow.size > 0 && !this.#resting);
  }

  get #resting(): boolean {
    return performance.now() < this.#restsUntil;
  }

  noteRequest({ answering }: Place): void {
    if (!answering) this.#restsUntil = Math.max(this.#restsUntil, performance.now()) + REST_PER_REQUEST;
  }

  /** Puts it at the back, unless it already has a place. */
  join(id: string): void {
    (this.#answering.has(id) ? this.#fast : this.#slow).add(id);
    this.onReady();
  }

  noteOutcome(id: string, answered: boolean): void {
    if (this.#answering.size >= REMEMBERED_ENDPOINTS) this.#answering.clear();
    if (answered) this.#answering.add(id);
    else this.#answering.delete(id);
    if ((answered ? this.#slow : this.#fast).delete(id)) this.join(id);
  }

  joinAt(id: string, at: number): void {
    const timer = this.#timers.get(id);
    // Waking early is harmless: that turn sets the timer again.
    if (timer && timer.at <= at) return;
    timer?.cancel();
    const cancel = this.clock.after(Math.ceil(at - this.clock.now()), () => {
      this.#timers.delete(id);
      this.join(id);
    });
    this.#timers.set(id, { at, cancel });
  }

  /** The places of the next turn, by endpoint. */
  take(): Map<string, Place> {
    const places = takeFrom(this.#fast, ANSWERING, true);
    if (!this.#resting) places.push(...takeFrom(this.#slow, OTHERS, false));
    return new Map(places.map((place) => [place.id, place]));
  }

  clear(): void {
    this.#fast.clear();
    this.#slow.clear();
    for (const { cancel } of this.#timers.values()) cancel();
    this.#timers.clear();
  }
}

function takeFrom(line: Set<string>, { endpoints, claims }: typeof ANSWERING, answering: boolean): Place[] {
  const ids: string[] = [];
  for (const id of line) {
    if (ids.length === endpoints) break;
    line.delete(id);
    ids.push(id);
  }
  return ids.map((id) => ({ id, share: Math.ceil(claims / ids.length), answering }));
}
