/** How long a page may go on changing before it is printed as it is. A timer of this length or more is not waited for. */
export const settleLimitMs = 5000;
/** A page that has been quiet for this long when the time is up was only waiting for a timer that does nothing. */
export const restingMs = 2500;
/** A timer of this length or more ends a session or refreshes a page, and is no part of its loading. */
const distantTimerMs = 60_000;
/** How many timers in a row `runLateTimers` follows, when each sets the next. */
const maxChainedTimers = 5;

/** The expression that reads the state of `watchActivity` in a page or frame. */
export const activity = `window[Symbol.for('paperhook.activity')]`;

/**
 * Runs in each page and frame before its own scripts, and keeps track of what could still change it: timers, animation
 * frames, workers and promises of the browser's. A callback that repeats without changing the page stops counting.
 */
export const watchActivity = `(() => {
  const idleMs = 1000;
  const { navigation, setTimeout, clearTimeout, requestAnimationFrame, Promise, Proxy, Map, Set } = window;
  const { getPrototypeOf } = Object;
  const now = performance.now.bind(performance);
  const wrap = (owner, name, apply) => {
    if (typeof owner?.[name] === 'function') owner[name] = new Proxy(owner[name], { apply });
  };

  let changedAt = now();
  let changedSincePoll = false;
  /** How often each callback, identified by its source, has run since the last change. */
  const idleRuns = new Map();
  const changed = () => {
    changedAt = now();
    changedSincePoll = true;
    if (idleRuns.size > 0) idleRuns.clear();
  };
  const mutations = new MutationObserver(changed);
  const everything = { subtree: true, childList: true, attributes: true, characterData: true };
  mutations.observe(document, everything);
  wrap(Element.prototype, 'attachShadow', (attach, host, args) => {
    const root = attach.apply(host, args);
    mutations.observe(root, everything);
    return root;
  });
  const drawing = 'fill stroke fillRect strokeRect fillText strokeText drawImage putImageData drawArrays drawElements';
  // Setting up the interfaces of all kinds of context takes milliseconds, so each is wrapped at its first use.
  const wrappedKinds = new Set();
  for (const Canvas of [HTMLCanvasElement, OffscreenCanvas]) {
    wrap(Canvas.prototype, 'getContext', (get, canvas, [type, options]) => {
      // WebGL otherwise empties its canvas once it has been shown, and the canvas is printed blank.
      const context = get.call(canvas, type, { ...options, preserveDrawingBuffer: true });
      const kind = context && getPrototypeOf(context);
      if (!kind || wrappedKinds.has(kind)) return context;
      wrappedKinds.add(kind);
      for (const name of drawing.split(' ')) wrap(kind, name, (draw, self, args) => (changed(), draw.apply(self, args)));
      return context;
    });
  }

  // The browser gives no animation frames to another origin's frame while that is out of view, but its timers run.
  if (window !== top) {
    window.requestAnimationFrame = (callback) => setTimeout(() => callback(now()), 16);
    window.cancelAnimationFrame = clearTimeout;
  }

  const scheduled = new Map();
  /** Timers that may still be pending when the page is printed. Those that are waited for are also "scheduled". */
  const lateTimers = new Map();
  let skippedMs = 0;
  let chained = 0;
  for (const [schedule, cancel, kind] of [
    ['setTimeout', 'clearTimeout', 'timer'],
    ['setInterval', 'clearInterval', 'timer'],
    ['requestAnimationFrame', 'cancelAnimationFrame', 'frame'],
    ['requestIdleCallback', 'cancelIdleCallback', 'idle'],
  ]) {
    const repeats = schedule === 'setInterval';
    const forget = (id) => (scheduled.delete(kind + id), lateTimers.delete(kind + id));
    wrap(window, schedule, (start, _, [callback, ...rest]) => {
      const delayMs = kind === 'timer' ? Number(rest[0]) || 0 : 0;
      if (delayMs >= ${distantTimerMs}) return start(callback, ...rest);
      const source = typeof callback === 'function' ? Function.prototype.toString.call(callback) : String(callback);
      const run = (...args) => {
        if (!repeats) forget(id);
        idleRuns.set(source, (idleRuns.get(source) ?? 0) + 1);
        return typeof callback === 'function' ? callback.apply(window, args) : (0, eval)(source);
      };
      const id = start(run, ...rest);
      // A few pauses in a row look like a loop, since each calls the same "resolve".
      if (delayMs < ${settleLimitMs}) scheduled.set(kind + id, { source, runsUntilIdle: repeats ? 1 : 5 });
      if (delayMs >= idleMs) {
        const runNow = () => (forget(id), clearTimeout(id), run(...rest.slice(1)));
        const dueAt = chained < ${maxChainedTimers} ? now() + skippedMs + delayMs : Infinity;
        lateTimers.set(kind + id, { dueAt, chained, runNow });
      }
      return id;
    });
    wrap(window, cancel, (stop, _, [id]) => (forget(id), stop(id)));
  }

  const awaited = new Set();
  for (const [owner, names] of [
    [window, 'fetch createImageBitmap'],
    [Response.prototype, 'json text blob arrayBuffer bytes'],
    [Blob.prototype, 'text arrayBuffer'],
    [HTMLImageElement.prototype, 'decode'],
    [FontFace.prototype, 'load'],
    [window.WebAssembly, 'compile instantiate compileStreaming instantiateStreaming'],
  ]) {
    for (const name of names.split(' ')) {
      wrap(owner, name, (start, self, args) => {
        const promise = start.apply(self, args);
        awaited.add(promise);
        return promise.finally(() => awaited.delete(promise));
      });
    }
  }
  const { addEventListener } = EventTarget.prototype;
  for (const [owner, name, endings] of [
    [XMLHttpRequest.prototype, 'send', ['loadend']],
    [FileReader.prototype, 'readAsDataURL', ['loadend']],
    [Worker.prototype, 'postMessage', ['message', 'error']],
  ]) {
    wrap(owner, name, (start, self, args) => {
      for (const type of endings) addEventListener.call(self, type, () => awaited.delete(self), { once: true });
      awaited.add(self);
      return start.apply(self, args);
    });
  }

  let listensToScroll = false;
  wrap(EventTarget.prototype, 'addEventListener', (add, target, args) => {
    listensToScroll ||= args[0] === 'scroll' || args[0] === 'scrollend';
    return add.apply(target, args);
  });
  // All of a document is in view on paper, so an element that has been seen is never reported to have left.
  let observesView = false;
  window.IntersectionObserver = new Proxy(IntersectionObserver, {
    construct(Observer, [callback, ...rest], Subclass) {
      observesView = true;
      const seen = new WeakSet();
      const report = function (entries, observer) {
        const news = entries.filter(({ target, isIntersecting }) => isIntersecting ? seen.add(target) : !seen.has(target));
        if (news.length > 0) callback.call(this, news, observer);
      };
      return Reflect.construct(Observer, [report, ...rest], Subclass);
    },
  });

  const failedElements = [];
  const noteFailure = ({ target }) => {
    failedElements.push({ element: target, url: target.currentSrc || target.src || target.href });
  };
  // A document loses its listeners whenever all of its content is replaced.
  const listen = () => addEventListener.call(document, 'error', noteFailure, true);
  new MutationObserver(listen).observe(document, { childList: true });
  listen();

  Object.defineProperty(window, Symbol.for('paperhook.activity'), { value: {
    failedElements,
    nextFrame: (pauseMs) => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, pauseMs))),
    poll() {
      const quietMs = now() - changedAt;
      const counts = ({ source, runsUntilIdle }) => quietMs < idleMs || (idleRuns.get(source) ?? 0) < runsUntilIdle;
      const busy = changedSincePoll || awaited.size > 0 || [...scheduled.values()].some(counts);
      changedSincePoll = false;
      const watchesView = observesView || listensToScroll || [window.onscroll, document.onscroll].some((handler) => typeof handler === 'function');
      return { busy, quietMs, watchesView, hasLateTimers: lateTimers.size > 0 };
    },
    async runLateTimers() {
      const nextTask = () => new Promise((resolve) => setTimeout(resolve));
      const underWay = () => awaited.size + [...scheduled.keys()].filter((key) => !lateTimers.has(key)).length;
      // A field's value changes without a mutation.
      const fields = [...Document.prototype.querySelectorAll.call(document, 'input, textarea, select, progress')];
      const values = () => fields.map(({ value, checked }) => [value, checked]).join();
      await nextTask();
      const before = { underWay: underWay(), values: values() };
      navigation?.addEventListener('navigate', ({ destination }) => destination.sameDocument || changed());
      const end = now() + ${distantTimerMs};
      changedSincePoll = false;
      for (;;) {
        const [next] = [...lateTimers.values()].sort((a, b) => a.dueAt - b.dueAt);
        if (!next || next.dueAt > end) return false;
        skippedMs = next.dueAt - now();
        chained = next.chained + 1;
        try {
          next.runNow();
        } catch {}
        await nextTask();
        if (changedSincePoll || underWay() > before.underWay || values() !== before.values) return true;
      }
    },
  } });
})()`;
