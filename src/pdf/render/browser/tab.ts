import type { Answer } from '../messages.js';
import { withBuiltIns } from './built-ins.js';
import {
  type BrowserEvent,
  type Command,
  CommandError,
  CrashError,
  type DevTools,
  type Params,
  type Result,
} from './devtools.js';
import { type Emulation, noEmulation } from './emulation.js';
import { keepPage } from './keep-page.js';
import { type PausedRequest, Traffic } from './traffic.js';
import { watchActivity } from './watch-activity.js';

export type Server = {
  /** Answers a request of the page, or drops it with null. */
  answer(paused: PausedRequest): Promise<Answer | null>;
  /** Receives the browser's error messages, which are the only report of a resource that the browser itself refused. */
  logError?(text: string): void;
  /** Gets the first line of each uncaught exception, after `watchScripts`. */
  scriptError?(text: string): void;
};

/** In CSS pixels. */
export type Viewport = { width: number; height: number; deviceScaleFactor?: number };

/** A page that is only printed is drawn for no screen. The page cannot tell that just one pixel of it is on show. */
const onePixel = { x: 0, y: 0, width: 1, height: 1, scale: 1 };

/** One page in its own browser context. Every request that it makes is passed to `server`. */
export class Tab {
  server: Server | undefined;
  /** How many documents it has printed, and their size with their PDFs. */
  documents = 0;
  printedBytes = 0;
  viewport: Viewport | undefined;
  /** The origin that the current job's HTML and files appear to come from. */
  site = '';
  hadFramesOrWorkers = false;
  readonly traffic = new Traffic();
  readonly #sessions = new Set<string>();
  /** Where scripts run in each frame inside the page, by the frame's id. */
  readonly #frames = new Map<string, { sessionId: string; contextId: number }>();
  #watchesFiles = false;
  #emulation = noEmulation;
  #functions: string[] = [];
  #hasPageEvents = false;
  #hasScriptEvents = false;
  #ended: Error | undefined;

  private constructor(
    private readonly devtools: DevTools,
    private readonly browserContextId: string,
    private readonly sessionId: string,
    readonly frameId: string,
    readonly scripts: boolean,
    private readonly screenshots: boolean,
  ) {}

  static async open(
    devtools: DevTools,
    { scripts, screenshots = false }: { scripts: boolean; screenshots?: boolean },
  ): Promise<Tab> {
    const { browserContextId } = await devtools.send('Target.createBrowserContext');
    // A minimized window draws nothing for a screen, which saves a third of the work. Scripts may wait for a frame.
    const window = scripts ? {} : { newWindow: true, windowState: 'minimized' as const };
    const [{ targetId }] = await Promise.all([
      devtools.send('Target.createTarget', { url: 'about:blank', browserContextId, ...window }),
      devtools.send('Browser.setDownloadBehavior', { behavior: 'deny', browserContextId }),
    ]);
    const attached = await devtools.send('Target.attachToTarget', { targetId, flatten: true });
    const tab = new Tab(devtools, browserContextId, attached.sessionId, targetId, scripts, screenshots);
    await Promise.all([
      tab.#attach(attached.sessionId),
      tab.send('Emulation.setScriptExecutionDisabled', { value: !scripts }),
    ]);
    return tab;
  }

  get usable(): boolean {
    return !this.#ended;
  }

  send<Name extends Command>(method: Name, params?: Params<Name>, sessionId = this.sessionId): Promise<Result<Name>> {
    return this.#ended ? Promise.reject(this.#ended) : this.devtools.send(method, params, sessionId);
  }

  /** Calls the source of a function in the page. */
  call<Value>(source: string, argument: unknown = null): Promise<Value> {
    return this.#evaluate(`(${this.#remember(source)})(${JSON.stringify(argument)})`, this.sessionId);
  }

  /** Calls it in each frame inside the page, of any origin. A frame that goes away meanwhile gives nothing. */
  async callInFrames<Value>(source: string): Promise<Value[]> {
    const calls = [...this.#frames.values()].map(({ sessionId, contextId }) =>
      this.#evaluate<Value>(`(${withBuiltIns(source)})()`, sessionId, contextId),
    );
    return (await Promise.allSettled(calls)).flatMap((call) => (call.status === 'fulfilled' ? [call.value] : []));
  }

  async emulate(emulation: Emulation): Promise<void> {
    const before = this.#emulation;
    this.#emulation = emulation;
    await this.#sendEmulation(before, this.sessionId);
  }

  /**
   * Content that is set, and not navigated to, is "complete" before its backgrounds are requested, and a request
   * reaches `server` some time after it starts. So this follows the page's own events, which arrive in order with its
   * replies to commands.
   */
  async watchFiles(watches: boolean): Promise<void> {
    this.traffic.forgetLoadingFiles();
    if (watches === this.#watchesFiles) return;
    this.#watchesFiles = watches;
    await (watches
      ? this.send('Network.enable', { maxTotalBufferSize: 0, maxResourceBufferSize: 0 })
      : this.send('Network.disable'));
  }

  /** Has the page report its exceptions and where its frames' scripts run. Most pages are spared the cost of that. */
  async watchScripts(): Promise<void> {
    if (!this.scripts || this.#hasScriptEvents) return;
    this.#hasScriptEvents = true;
    await this.send('Runtime.enable');
  }

  /** Empties the cache of decoded files, which outlives a document. Switching the cache off does that. */
  async forgetFiles(): Promise<void> {
    await Promise.all([true, false].map((cacheDisabled) => this.send('Network.setCacheDisabled', { cacheDisabled })));
  }

  /** Gives the page this width, unless it has it. The height alone is seldom worth a round trip. */
  async resize(viewport: Viewport, { exactly = false } = {}): Promise<boolean> {
    if (viewport.width === this.viewport?.width && (!exactly || viewport.height === this.viewport.height)) return false;
    this.viewport = viewport;
    const shown = this.scripts && !this.screenshots ? onePixel : undefined;
    await this.send('Emulation.setDeviceMetricsOverride', {
      deviceScaleFactor: 0,
      ...viewport,
      mobile: false,
      viewport: shown,
    });
    return true;
  }

  /** Resolves with the browser's name for the failure, if there was one. */
  async navigate(url: string): Promise<string | undefined> {
    if (!this.#hasPageEvents) {
      // A page's policy must not block the style that sets the paper and margins.
      await Promise.all([this.send('Page.enable'), this.send('Page.setBypassCSP', { enabled: true })]);
      this.#hasPageEvents = true;
    }
    this.traffic.notePage({ loading: true });
    this.#functions = [];
    this.#frames.clear();
    return (await this.send('Page.navigate', { url })).errorText;
  }

  /** The browser runs commands in order, so others may follow before this resolves. */
  async setContent(html: string): Promise<void> {
    // Only a navigation needs the page's events, and each of them wakes three processes.
    const disabled = this.#hasPageEvents && this.send('Page.disable');
    this.#hasPageEvents = false;
    await Promise.all([disabled, this.send('Page.setDocumentContent', { frameId: this.frameId, html })]);
  }

  async close(): Promise<void> {
    this.#end(new Error('The tab is closed'));
    await this.devtools.send('Target.disposeBrowserContext', { browserContextId: this.browserContextId });
  }

  #sendEmulation(before: Emulation, sessionId: string): Promise<unknown> {
    const now = this.#emulation;
    const methods = Object.keys(now) as (keyof Emulation)[];
    const changed = methods.filter((method) => JSON.stringify(now[method]) !== JSON.stringify(before[method]));
    return Promise.all(changed.map((method) => this.send(method, now[method], sessionId)));
  }

  /**
   * The expression for a function. A window without scripts outlives its content, so each function is sent to it only
   * once.
   */
  #remember(source: string): string {
    if (this.scripts) return withBuiltIns(source);
    const known = this.#functions.indexOf(source);
    return known < 0 ? `paperhook${this.#functions.push(source) - 1} = ${withBuiltIns(source)}` : `paperhook${known}`;
  }

  async #evaluate<Value>(expression: string, sessionId: string, contextId?: number): Promise<Value> {
    const params = { expression, contextId, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await this.send('Runtime.evaluate', params, sessionId);
    if (exceptionDetails) throw new CommandError(exceptionDetails.exception?.description ?? 'A script failed');
    return result.value;
  }

  #end(reason: Error): void {
    this.#ended ??= reason;
    for (const sessionId of this.#sessions) this.devtools.forget(sessionId, reason);
    this.traffic.end(this.#ended);
  }

  /** A frame from another site runs in another process, under a session of its own. So does a worker. */
  async #attach(sessionId: string, hasDocument = true): Promise<void> {
    this.#sessions.add(sessionId);
    this.devtools.listen(sessionId, (event) => {
      // A command fails here only when its frame or request has gone, and then nothing waits for it.
      this.#handle(event, sessionId).catch(() => {});
    });
    const send = <Name extends Command>(method: Name, params?: Params<Name>): Promise<unknown> =>
      this.send(method, params, sessionId);
    const watched = hasDocument && this.scripts;
    await Promise.all([
      send('Fetch.enable'),
      send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true }),
      watched && send('Page.enable'),
      hasDocument && send('Log.enable'),
      watched && sessionId !== this.sessionId && send('Runtime.enable'),
      watched && send('Page.addScriptToEvaluateOnNewDocument', { source: `${keepPage};${watchActivity}` }),
    ]);
  }

  async #handle({ method, params }: BrowserEvent, sessionId: string): Promise<void> {
    switch (method) {
      case 'Fetch.requestPaused':
        return this.traffic.whileAnswering(params, () => this.#answer(params, sessionId));
      case 'Network.requestWillBeSent':
        return this.traffic.noteStart(params);
      case 'Network.loadingFinished':
      case 'Network.loadingFailed':
        return this.traffic.noteEnd(params.requestId);
      case 'Target.attachedToTarget': {
        this.hadFramesOrWorkers = true;
        const child = params;
        await Promise.all([
          this.#attach(child.sessionId, child.targetInfo.type === 'iframe'),
          child.targetInfo.type === 'iframe' && this.#sendEmulation(noEmulation, child.sessionId),
          this.send('Runtime.runIfWaitingForDebugger', undefined, child.sessionId),
        ]);
        return;
      }
      case 'Target.detachedFromTarget':
        return this.devtools.forget(params.sessionId, new Error('The frame has gone'));
      case 'Page.frameAttached':
        return this.watchScripts();
      case 'Runtime.executionContextCreated': {
        const { id, auxData: { isDefault, frameId } = {} } = params.context;
        if (isDefault && frameId && frameId !== this.frameId) this.#frames.set(frameId, { sessionId, contextId: id });
        return;
      }
      case 'Runtime.exceptionThrown': {
        const { text, exception } = params.exceptionDetails;
        const [line = ''] = String(exception?.description ?? exception?.value ?? text).split('\n', 1);
        return this.server?.scriptError?.(line.slice(0, 300));
      }
      case 'Log.entryAdded': {
        const { level, text } = params.entry;
        if (level === 'error') this.server?.logError?.(text);
        return;
      }
      case 'Page.javascriptDialogOpening':
        return this.send('Page.handleJavaScriptDialog', { accept: true });
      case 'Page.frameStartedLoading':
      case 'Page.frameStoppedLoading':
        if (params.frameId === this.frameId) this.traffic.notePage({ loading: method === 'Page.frameStartedLoading' });
        return;
      case 'Inspector.targetCrashed':
      case 'Inspector.detached':
        if (sessionId === this.sessionId || method === 'Inspector.targetCrashed')
          this.#end(new CrashError('The tab crashed'));
    }
  }

  async #answer(paused: PausedRequest, sessionId: string): Promise<void> {
    const { requestId } = paused;
    // "Aborted" is the only reason after which a frame keeps its content and shows no error page.
    const drop = (): Promise<unknown> =>
      this.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' }, sessionId);
    this.hadFramesOrWorkers ||= paused.frameId !== this.frameId;
    const answer = await this.server?.answer(paused);
    if (!answer) return void (await drop());
    const response = {
      responseCode: answer.status,
      responsePhrase: 'Answered',
      responseHeaders: answer.headers.map(([name, value]) => ({ name, value })),
      body: answer.body.toString('base64'),
    };
    await this.send('Fetch.fulfillRequest', { requestId, ...response }, sessionId).catch(drop);
    if (paused.resourceType === 'Script') this.traffic.scriptAnsweredAt = performance.now();
  }
}
