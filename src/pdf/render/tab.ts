import { EventEmitter, once } from 'node:events';
import { CommandError, CrashError } from './devtools.js';
import type { Browser } from './launch-browser.js';

/** Where posted HTML seems to come from. An origin gives scripts storage, and makes relative addresses show up. */
export const documentUrl = 'https://document.invalid/';

export type PausedRequest = {
  requestId: string;
  redirectedRequestId?: string;
  frameId: string;
  resourceType: string;
  request: { url: string; method: string; headers: Record<string, string>; postDataEntries?: { bytes?: string }[] };
};
export type Answer = { status: number; headers: [name: string, value: string][]; body: Buffer };
/** Answers a request of the page, or drops it with null. */
export type Server = (paused: PausedRequest) => Promise<Answer | null>;

type Evaluated<Value> = { result: { value: Value }; exceptionDetails?: { exception?: { description?: string } } };

/** A healthy browser closes a context in milliseconds, whatever its page is doing. */
const closeTimeoutMs = 10_000;

/** One page in a browser context of its own, whose every request is put to `server`. */
export class Tab {
  server: Server | undefined;
  /** How many documents it has printed, and how many requests they made. */
  documents = 0;
  requests = 0;
  frameId = '';
  #contextId: Promise<string>;
  #sessionId = '';
  #sessions = new Set<string>();
  #loading = false;
  #unanswered = 0;
  #ended: Error | undefined;
  #changes = new EventEmitter();

  constructor(private readonly browser: Browser) {
    this.#contextId = browser.ready
      .then(() => browser.devtools.send<{ browserContextId: string }>('Target.createBrowserContext'))
      .then(({ browserContextId }) => browserContextId);
  }

  get usable(): boolean {
    return !this.#ended && this.browser.running;
  }

  async open({ scripts }: { scripts: boolean }): Promise<void> {
    const { devtools } = this.browser;
    const browserContextId = await this.#contextId;
    // A minimized window draws nothing for a screen, which saves a third of the work. Scripts may wait for a frame.
    const window = scripts ? {} : { newWindow: true, windowState: 'minimized' };
    const [{ targetId }] = await Promise.all([
      devtools.send<{ targetId: string }>('Target.createTarget', { url: 'about:blank', browserContextId, ...window }),
      devtools.send('Browser.setDownloadBehavior', { behavior: 'deny', browserContextId }),
    ]);
    const attached = await devtools.send<{ sessionId: string }>('Target.attachToTarget', { targetId, flatten: true });
    if (this.#ended) throw this.#ended;
    this.frameId = targetId;
    this.#sessionId = attached.sessionId;
    await Promise.all([
      this.#intercept(attached.sessionId),
      this.send('Page.enable'),
      // Fonts and images that only print styles use must load before printing starts.
      this.send('Emulation.setEmulatedMedia', { media: 'print' }),
      this.send('Emulation.setScriptExecutionDisabled', { value: !scripts }),
      // A page's policy must not block the style that sets the paper and margins.
      this.send('Page.setBypassCSP', { enabled: true }),
      // A page that prints itself would keep the browser from printing it for us.
      scripts && this.send('Page.addScriptToEvaluateOnNewDocument', { source: 'window.print = () => {}' }),
    ]);
  }

  send<Result>(method: string, params?: object): Promise<Result> {
    return this.#ended ? Promise.reject(this.#ended) : this.browser.devtools.send(method, params, this.#sessionId);
  }

  /** Calls the source of a function in the page. */
  async call<Value>(source: string, argument: unknown = null): Promise<Value> {
    const { result, exceptionDetails } = await this.send<Evaluated<Value>>('Runtime.evaluate', {
      expression: `(${source})(${JSON.stringify(argument)})`,
      awaitPromise: true,
      returnByValue: true,
    });
    if (exceptionDetails) throw new CommandError(exceptionDetails.exception?.description ?? 'A script failed');
    return result.value;
  }

  /** Resolves with the browser's name for the failure, if there was one. */
  async navigate(url: string): Promise<string | undefined> {
    this.#loading = true;
    return (await this.send<{ errorText?: string }>('Page.navigate', { url })).errorText;
  }

  async setContent(html: string): Promise<void> {
    await this.send('Page.setDocumentContent', { frameId: this.frameId, html });
  }

  /** Resolves when the page has loaded and no request is waiting for its answer. */
  async idle(): Promise<void> {
    while (!this.#ended && (this.#loading || this.#unanswered > 0)) await once(this.#changes, 'change');
    if (this.#ended) throw this.#ended;
  }

  async close(): Promise<void> {
    this.#end(new Error('The tab is closed'));
    const watchdog = setTimeout(() => this.browser.kill(), closeTimeoutMs);
    await this.#contextId
      .then((browserContextId) => this.browser.devtools.send('Target.disposeBrowserContext', { browserContextId }))
      // This fails only when the context went with the browser.
      .catch(() => {});
    clearTimeout(watchdog);
  }

  #end(reason: Error): void {
    this.#ended ??= reason;
    for (const sessionId of this.#sessions) this.browser.devtools.forget(sessionId, reason);
    this.#changes.emit('change');
  }

  /** A frame from another site runs in another process, under a session of its own. */
  async #intercept(sessionId: string): Promise<void> {
    const { devtools } = this.browser;
    this.#sessions.add(sessionId);
    devtools.listen(sessionId, (method, params) => {
      // A command fails here only when its frame or request has gone, and then nothing waits for it.
      this.#handle(method, params, sessionId).catch(() => {});
    });
    const frames = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };
    await Promise.all([
      devtools.send('Fetch.enable', {}, sessionId),
      devtools.send('Target.setAutoAttach', frames, sessionId),
    ]);
  }

  async #handle(method: string, params: unknown, sessionId: string): Promise<void> {
    if (method === 'Fetch.requestPaused') {
      await this.#answer(params as PausedRequest, sessionId);
    } else if (method === 'Target.attachedToTarget') {
      const child = (params as { sessionId: string }).sessionId;
      await Promise.all([
        this.#intercept(child),
        this.browser.devtools.send('Runtime.runIfWaitingForDebugger', {}, child),
      ]);
    } else if (method === 'Page.javascriptDialogOpening') {
      await this.send('Page.handleJavaScriptDialog', { accept: true });
    } else if (method === 'Page.frameStartedLoading' || method === 'Page.frameStoppedLoading') {
      if ((params as { frameId: string }).frameId !== this.frameId) return;
      this.#loading = method === 'Page.frameStartedLoading';
      this.#changes.emit('change');
    } else if (method === 'Inspector.targetCrashed' || method === 'Inspector.detached') {
      if (sessionId === this.#sessionId) this.#end(new CrashError('The tab crashed'));
    }
  }

  async #answer(paused: PausedRequest, sessionId: string): Promise<void> {
    const { devtools } = this.browser;
    const { requestId } = paused;
    // After "Aborted", unlike any other reason, a frame keeps its content and shows no error page.
    const drop = (): Promise<unknown> =>
      devtools.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' }, sessionId);
    this.requests += 1;
    this.#unanswered += 1;
    try {
      const answer = await this.server?.(paused);
      if (!answer) return void (await drop());
      const response = {
        responseCode: answer.status,
        responsePhrase: 'Answered',
        responseHeaders: answer.headers.map(([name, value]) => ({ name, value })),
        body: answer.body.toString('base64'),
      };
      await devtools.send('Fetch.fulfillRequest', { requestId, ...response }, sessionId).catch(drop);
    } finally {
      this.#unanswered -= 1;
      this.#changes.emit('change');
    }
  }
}
