// The entry point of a render process. It drives a browser of its own, and prints one document at a time.
import { WorkError } from '../../platform/errors.js';
import { CommandError, CrashError } from './browser/devtools.js';
import { launchBrowser } from './browser/launch-browser.js';
import type {
  Answer,
  ChildRequest,
  Fetch,
  Fetched,
  FromRenderProcess,
  Printed,
  PrintRequest,
  ToRenderProcess,
} from './messages.js';
import { openJob } from './page/open-job.js';
import { PageFiles } from './page/page-files.js';
import { printDocument } from './page/print-document.js';
import { WarmTabs } from './warm-tabs.js';

const fetches = new Map<number, (fetched: Fetched) => void>();
let lastFetchId = 0;

function send(message: FromRenderProcess): void {
  process.send?.(message);
}

const browser = launchBrowser(process.env.BROWSER_PATH as string, process.env.BROWSER_PROFILE as string);
void browser.then(() => send({ type: 'started' }));
const tabs = new WarmTabs(browser);

const ask = (request: ChildRequest): Promise<Fetched> =>
  new Promise((resolve) => {
    fetches.set(++lastFetchId, resolve);
    send({ ...request, id: lastFetchId });
  });
const fetch: Fetch = (request) => ask({ type: 'fetch', request });
const readFile = async (index: number): Promise<Buffer> => ((await ask({ type: 'read', index })) as Answer).body;

async function run(print: PrintRequest): Promise<Printed> {
  try {
    const job = await openJob(print, new PageFiles(print.request.files ?? [], readFile));
    const { size: _, ...printed } = await tabs.use(job, (ready) => printDocument(ready, job, fetch));
    return printed;
  } finally {
    fetches.clear();
  }
}

function describeFailure(error: Error & { code?: string }): FromRenderProcess {
  if (error instanceof WorkError) return { type: 'failed', code: error.code, message: error.message };
  const details = error.stack ?? String(error);
  if (error instanceof CrashError) return { type: 'broke', code: 'browser_crashed', details };
  // Printing also fails as a command when the process that assembles PDFs has died.
  if (error instanceof CommandError) return { type: 'broke', code: 'render_failed', details };
  return { type: 'fault', details, code: error.code };
}

process.on('message', (message: ToRenderProcess) => {
  if (message.type === 'print') {
    run(message.print).then(
      (printed) => send({ type: 'printed', printed }),
      (error) => send(describeFailure(error)),
    );
    return;
  }
  fetches.get(message.id)?.(message.fetched);
  fetches.delete(message.id);
});
