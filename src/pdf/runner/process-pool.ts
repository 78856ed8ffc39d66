import { ToolProcess } from './tool-process.js';

/** Lends out up to `size` tool processes, first come first served. They start when needed and stop when idle. */
export class ProcessPool {
  private readonly idle: { tool: ToolProcess; timer: NodeJS.Timeout }[] = [];
  private readonly waiting = new Set<() => void>();
  private lent = 0;

  constructor(private readonly settings: { size: number; memoryLimitBytes: number; idleMs: number }) {}

  async use<Result>(signal: AbortSignal, work: (tool: ToolProcess) => Promise<Result>): Promise<Result> {
    await this.takeTurn(signal);
    let tool: ToolProcess | undefined;
    try {
      tool = this.takeIdle() ?? new ToolProcess(this.settings.memoryLimitBytes);
      return await work(tool);
    } finally {
      if (tool?.reusable) this.keep(tool);
      else await tool?.stop();
      this.passTurn();
    }
  }

  async stopIdle(): Promise<void> {
    const idle = this.idle.splice(0);
    for (const { timer } of idle) clearTimeout(timer);
    await Promise.all(idle.map(({ tool }) => tool.stop()));
  }

  private async takeTurn(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (this.lent < this.settings.size) {
      this.lent += 1;
      return;
    }
    await new Promise<void>((resolve, reject) => {
      this.waiting.add(resolve);
      signal.addEventListener('abort', () => {
        if (this.waiting.delete(resolve)) reject(signal.reason);
      });
    });
  }

  private passTurn(): void {
    const [next] = this.waiting;
    if (next) {
      this.waiting.delete(next);
      next();
    } else this.lent -= 1;
  }

  /** The latest used comes first, so that light traffic keeps one process warm and lets the others stop. */
  private takeIdle(): ToolProcess | undefined {
    for (let entry = this.idle.pop(); entry; entry = this.idle.pop()) {
      clearTimeout(entry.timer);
      if (entry.tool.reusable) return entry.tool;
    }
    return undefined;
  }

  private keep(tool: ToolProcess): void {
    const timer = setTimeout(() => {
      this.idle.splice(this.idle.indexOf(entry), 1);
      void tool.stop();
    }, this.settings.idleMs);
    const entry = { tool, timer };
    this.idle.push(entry);
  }
}
