import { setTimeout as delay } from 'node:timers/promises';
import type { Tab } from '../browser/tab.js';
import { activity, restingMs, settleLimitMs } from '../browser/watch-activity.js';
import { finishAnimations } from './inspect-page.js';

type Activity = { busy: boolean; quietMs: number; watchesView: boolean; hasLateTimers: boolean };

/** A page that polls never becomes idle, so only this many rounds of requests pause the time allowance. */
const maxExcusedRounds = 20;
/** The browser gives no sign of when a script that it was handed has been compiled. */
const scriptStartMs = 100;
/** How long a page that is never idle gets to react to one step of scrolling. */
const scrollPauseMs = 400;
/** After this long, scrolling goes on without pauses, so that a long page does not use up the job's time. */
const pausesEndMs = 15_000;
/** How far scrolling follows a page that grows as it is scrolled. */
const maxAddedScreens = 50;
/** Each check draws a frame, so a page that stays busy is checked less and less often, down to this interval. */
const maxPauseMs = 80;
/** A timer's callback may never return. */
const lateTimersMs = 2000;

const pollFrame = `() => ((${finishAnimations})(), ${activity}.poll())`;
/**
 * A page whose loading was stopped before its body gets no frames. The browser starts them when an element that
 * blocks drawing is removed from a page that has a body.
 */
const startFrames = `() => {
  const root = document.documentElement;
  if (root?.localName !== 'html') return;
  const add = (tag, properties) => root.appendChild(Object.assign(document.createElement(tag), properties));
  const blocker = add('script', { type: 'module', blocking: 'render', text: ';' });
  add('body', { hidden: true });
  blocker.remove();
}`;
const pollPage = `async (pauseMs) => {
  if (!document.body) (${startFrames})();
  const poll = ${pollFrame};
  poll();
  await ${activity}.nextFrame(pauseMs);
  return poll();
}`;

const runLateTimers = `() => ${activity}.runLateTimers()`;

/** Scrolls down by most of a screen. Gives how many screens are left, or null at the end. */
const scrollDown = `() => {
  if (!document.scrollingElement) return null;
  const before = scrollY;
  const step = innerHeight * 0.8;
  scrollBy({ top: step, behavior: 'instant' });
  if (scrollY > before) return Math.ceil((document.scrollingElement.scrollHeight - innerHeight - scrollY) / step);
  // A page that fits the screen cannot be scrolled, but may wait for the event.
  if (before === 0) document.dispatchEvent(new Event('scroll', { bubbles: true }));
  return null;
}`;
const scrollToTop = `() => scrollTo({ top: 0, behavior: 'instant' })`;

/** Waits for one job's scripts. All its waits share one time allowance, whatever pages the scripts open. */
export class ScriptSettler {
  /** Whether the page was still changing or growing when the allowance ran out. */
  gaveUp = false;
  #leftMs = settleLimitMs;
  #excusedRounds = 0;
  #wasJustStill = false;
  #hasLateTimers = false;

  /** `networkMs` is the total time for which requests may pause the allowance. */
  constructor(
    private readonly tab: Tab,
    private networkMs: number,
  ) {}

  async settle(): Promise<void> {
    const isStill = this.#wasJustStill;
    this.#wasJustStill = false;
    if (isStill) return;
    const { busy, quietMs } = await this.#waitUntilStill();
    this.gaveUp ||= busy && quietMs < restingMs;
  }

  /** Once the page's scripts have run, scrolls to the end and back if any would notice. This takes none of the allowance. */
  async scrollThrough(): Promise<void> {
    const { tab } = this;
    const { busy: neverRests, watchesView } = await this.#waitUntilStill();
    this.#wasJustStill = !watchesView && !neverRests;
    const screens = watchesView ? await tab.call<number | null>(scrollDown) : null;
    if (screens === null) return;
    const started = performance.now();
    for (let step = 0; ; step += 1) {
      const scrolledMs = performance.now() - started;
      const hurries = scrolledMs > pausesEndMs;
      this.#leftMs = neverRests || hurries ? 0 : scrollPauseMs;
      const { busy, quietMs } = await this.#waitUntilStill();
      // Scrolling changes this page, and it is not given the time to do so.
      this.gaveUp ||= hurries && busy && quietMs < scrolledMs;
      if (typeof (await tab.call(scrollDown)) !== 'number') break;
      if (step < screens + maxAddedScreens) continue;
      this.gaveUp = true;
      break;
    }
    await tab.call(scrollToTop);
    // What the last step started gets the whole time.
    this.#leftMs = neverRests ? scrollPauseMs : settleLimitMs;
  }

  /**
   * Whether a timer that was too long to wait for would change the page, or start something that could. Most such
   * timers do neither, and only running them tells. So this spoils the page, and comes after printing.
   */
  async missedTimer(): Promise<boolean> {
    if (!this.#hasLateTimers) return false;
    const { tab } = this;
    // Nothing that they ask for leaves the browser.
    tab.server = undefined;
    const { requests } = tab.traffic;
    const run = async (): Promise<boolean> => {
      // Otherwise a request may be counted only after the page has replied.
      await tab.watchFiles(true);
      const changes = await Promise.all([tab.call<boolean>(runLateTimers), tab.callInFrames<boolean>(runLateTimers)]);
      return changes.flat().includes(true) || tab.traffic.requests > requests;
    };
    const missed = await Promise.race([run().catch(() => true), delay(lateTimersMs, true, { ref: false })]);
    // A page that is still in a timer's callback would never reply.
    tab.watchFiles(false).catch(() => {});
    return missed;
  }

  /** Checks at least once, and then for as long as the allowance lasts. */
  async #waitUntilStill(): Promise<Omit<Activity, 'hasLateTimers'>> {
    const { tab } = this;
    for (let round = 0; ; round += 1) {
      await this.#waitForAnswers();
      const [{ requests }, started] = [tab.traffic, performance.now()];
      const pauseMs = Math.min(round ** 2, maxPauseMs);
      const polls = [await tab.call<Activity>(pollPage, pauseMs), ...(await tab.callInFrames<Activity>(pollFrame))];
      const now = performance.now();
      this.#leftMs -= now - started;
      const busy =
        polls.some((poll) => poll.busy) ||
        tab.traffic.requests > requests ||
        tab.traffic.unanswered.length > 0 ||
        now - tab.traffic.scriptAnsweredAt < scriptStartMs;
      if (busy && this.#leftMs > 0) continue;
      this.#hasLateTimers = polls.some((poll) => poll.hasLateTimers);
      const quietMs = Math.min(...polls.map((poll) => poll.quietMs));
      return { busy, quietMs, watchesView: polls.some((poll) => poll.watchesView) };
    }
  }

  async #waitForAnswers(): Promise<void> {
    if (this.tab.traffic.unanswered.length === 0 || this.networkMs <= 0 || ++this.#excusedRounds > maxExcusedRounds)
      return;
    const started = performance.now();
    await Promise.race([this.tab.traffic.answered(), delay(this.networkMs)]);
    this.networkMs -= performance.now() - started;
  }
}
