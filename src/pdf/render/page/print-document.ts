import { rmSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { selectPages } from '../../edit/page-ranges.js';
import { CommandError } from '../browser/devtools.js';
import { emulationOf } from '../browser/emulation.js';
import type { Tab, Viewport } from '../browser/tab.js';
import { settleLimitMs } from '../browser/watch-activity.js';
import type { Fetch, Printed } from '../messages.js';
import { saveImage, windowOf } from '../output/save-image.js';
import { type PrintParameters, type Saved, savePdf } from '../output/save-pdf.js';
import type { RenderRequest } from '../render-options.js';
import { divideLongTables, minCellsToDivide } from './divide-tables.js';
import type { EmptyPage } from './empty-page.js';
import { dropUnseenBoxes, fitToPage, minScale, moveDirectionToBody, viewportOf } from './fit-to-page.js';
import { addStyle, inspectPage, inspectResources, type PageFacts, type ResourceFacts } from './inspect-page.js';
import {
  areasByPageName,
  contentArea,
  overridingRules,
  paperParameters,
  plainPage,
  yieldToCss,
} from './lay-out-page.js';
import { closingOpenDocuments, loadDocument } from './load-document.js';
import { prepareMarginTexts } from './margin-texts.js';
import type { Job } from './open-job.js';
import { documentUrl } from './problems.js';
import { Resources } from './resources.js';
import { ScriptSettler } from './settle-scripts.js';
import { asSinglePage, noPageBreaks } from './single-page.js';
import type { TabMemory } from './tab-memory.js';
import { waitAsAsked } from './wait-as-asked.js';

/** Only a tab without scripts has a `memory`, and only posted HTML with scripts an `emptyPage`. */
export type ReadyTab = { tab: Tab; memory?: TabMemory; emptyPage?: EmptyPage };

/** A job in its tab. */
type Loaded = Job & { tab: Tab; resources: Resources; settler: ScriptSettler | undefined };

/** Each inspection can start requests, such as for a font, and a page that polls never stops making them. */
const maxInspections = 20;
/** The PDF of a document up to this size comes in one message. A stream takes less memory, but more time. */
const smallDocumentBytes = 2 ** 17;

/** Inspects the page once its scripts have settled and it has stopped making requests. */
async function inspect({ tab, resources, settler }: Loaded): Promise<PageFacts> {
  await settler?.settle();
  for (let round = 1; ; round += 1) {
    await tab.traffic.loaded();
    const { requests } = tab.traffic;
    const facts = await tab.call<PageFacts>(inspectPage, resources.pageSheets);
    if (tab.traffic.requests === requests && facts.loaded) return facts;
    if (round < maxInspections) continue;
    if (tab.scripts) return facts;
    // Without scripts, loading comes to an end, though a busy browser may be slow to pass a request on.
    await delay(10);
  }
}

/** A page that navigates to another destroys our running script. In that case this waits for the next page. */
async function acrossNavigations<Result>(tab: Tab, step: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      await tab.traffic.loaded();
      return await step();
    } catch (error) {
      if (!(error instanceof CommandError && /navigated|context/.test(error.message))) throw error;
    }
  }
}

async function waitUntilReady(loaded: Loaded): Promise<PageFacts> {
  const { tab, request, resources, problems, settler } = loaded;
  if (resources.pageFailure) throw resources.pageFailure;
  await waitAsAsked(tab, request);
  if (request.single_page && !request.image) await tab.call(addStyle, noPageBreaks);
  await settler?.scrollThrough();
  const facts = await inspect(loaded);
  if (facts.isCutShort && !resources.pageFailure) {
    const message = 'A script tried to go to another address, and the rest of the page was not read.';
    problems.report('content_clipped', [message], 'Remove that script, or render that address as the url');
  }
  return facts;
}

/** Fails the job, or warns, if the page or its frames lack a resource. */
async function judge({ tab, resources, problems, settler }: Loaded, documents: ResourceFacts[]): Promise<void> {
  if (resources.pageFailure) throw resources.pageFailure;
  problems.judgeResources([...documents, ...(await tab.callInFrames<ResourceFacts>(inspectResources))]);
  if (!settler?.gaveUp) return;
  problems.warn(
    `The page was still changing after ${settleLimitMs / 1000} s, and was printed as it was. See wait_for.`,
  );
}

/** Only the page's author knows whether such a timer draws its content, or a pop-up over it. */
async function warnOfMissedTimer({ request, problems, settler }: Loaded): Promise<void> {
  const saysWhenReady = (request.wait_for ?? request.wait_for_expression) !== undefined;
  if (saysWhenReady || settler?.gaveUp || !(await settler?.missedTimer())) return;
  problems.warn('The page was printed before a timer that would change it. To wait for that, set wait_for.');
}

/** Takes a loaded page to where it can be printed, and gives the parameters of `Page.printToPDF`. */
async function preparePage(loaded: Loaded): Promise<PrintParameters> {
  const { tab, resources, problems } = loaded;
  let facts = await waitUntilReady(loaded);
  const show = async (viewport: Viewport): Promise<void> => {
    if (await tab.resize(viewport)) facts = await inspect(loaded);
  };

  const { pageRules } = facts;
  const request = yieldToCss(loaded.request, pageRules);
  const page = plainPage(request, pageRules);
  const area = contentArea(page);
  const areas = areasByPageName(page, pageRules);
  const wanted = request.scale ?? 1;
  await show(viewportOf(area, wanted));
  const mayOverflow = facts.mayOverflow || [...areas.values()].some(({ width }) => width < area.width);
  const { scale, cutText } = mayOverflow ? await fitToPage(tab, areas, wanted, show) : { scale: wanted };
  // What scripts draw to the window's width, and the columns of a divided table, must be made for the page.
  await show(viewportOf(area, scale));
  if (facts.tableCells >= minCellsToDivide && !request.single_page) await tab.call(divideLongTables, minCellsToDivide);
  if (mayOverflow || scale !== 1) await tab.call(moveDirectionToBody);
  const widths = [...areas.values()].map((each) => viewportOf(each, scale).width);
  if (mayOverflow) await tab.call(dropUnseenBoxes, Math.max(...widths));
  if (resources.pageFailure) throw resources.pageFailure;

  const texts = hasMarginTexts(request)
    ? await prepareMarginTexts(tab, request, { page, title: facts.title }, resources, problems)
    : undefined;
  const room = texts?.room ?? { top: 0, bottom: 0 };
  const paper = request.single_page ? await asSinglePage(tab, request, { page, pageRules, room, scale }) : request;
  const { css, warnings } = overridingRules(paper, pageRules, room);
  if (css) await tab.call(addStyle, css);

  await judge(loaded, [facts.resources, ...(texts ? [texts.resources] : [])]);
  if (cutText) {
    const shrunk = scale <= minScale ? `, even at ${Math.round(scale * 100)}% of its size` : ' at any scale';
    const remedy = 'Let it wrap or move it, or choose landscape, a larger format or a smaller scale';
    problems.report('content_clipped', [`The text "${cutText}" falls off the page${shrunk}.`], remedy);
  }
  for (const warning of warnings) problems.warn(warning);
  const { background = true, outline = false, tagged = true } = request;
  const isSmall = !tab.scripts && (request.html?.length ?? 0) + resources.loadedBytes <= smallDocumentBytes;
  return {
    transferMode: isSmall ? 'ReturnAsBase64' : 'ReturnAsStream',
    ...paperParameters(page),
    scale,
    printBackground: background,
    // The browser makes the outline from the tags.
    generateTaggedPDF: tagged || outline,
    generateDocumentOutline: outline,
    ...(texts && { displayHeaderFooter: true, headerTemplate: texts.header, footerTemplate: texts.footer }),
  };
}

const hasMarginTexts = ({ header, footer }: RenderRequest): boolean => Boolean(header?.trim() || footer?.trim());

async function printPages({ tab, request, problems, path }: Loaded, parameters: PrintParameters): Promise<Saved> {
  const whole = await savePdf(tab, parameters, path);
  if (request.single_page && whole.pages > 1) {
    const message = 'The content does not fit a single page, since it grows with the page.';
    problems.report('content_clipped', [message], 'Give heights in other units than vh and %');
  }
  if (request.pages === undefined) return whole;
  // Only printing tells how many pages there are.
  const pages = Array.from({ length: whole.pages }, (_, index) => index + 1);
  const chosen = selectPages({ name: request.filename || 'document', pages }, request.pages, 'pages', request.strict);
  if (chosen.length === whole.pages) return whole;
  rmSync(path, { force: true });
  return { ...(await savePdf(tab, { ...parameters, pageRanges: chosen.join() }, path)), size: whole.size };
}

/** Loads the document in the tab, waits until it is ready, and writes its PDF or image. */
export async function printDocument(ready: ReadyTab, job: Job, fetch: Fetch): Promise<Printed & { size: number }> {
  const { tab, memory, emptyPage } = ready;
  const { request, problems } = job;
  const { image } = request;
  if (memory?.begin(job)) await tab.forgetFiles();
  if (memory) await tab.watchFiles(job.needs.styleFiles);
  tab.site = emptyPage?.site ?? documentUrl;
  const resources = new Resources(fetch, job, { cookies: tab.scripts, files: hasMarginTexts(request) }, memory);
  if (request.fail_on?.script_errors) await tab.watchScripts();
  await tab.emulate(emulationOf(request));
  // If the width affects nothing that loads or runs, the previous document's width is the best guess.
  if (!tab.viewport || job.needs.scripts || job.needs.styleFiles) {
    const viewport = image
      ? windowOf(request, image)
      : viewportOf(contentArea(plainPage(request, [])), request.scale ?? 1);
    await tab.resize(viewport, { exactly: true });
  }
  const settler = tab.scripts ? new ScriptSettler(tab, job.resourceTimeoutMs) : undefined;
  const loaded = { ...job, tab, resources, settler };
  const load = <Result>(step: () => Promise<Result>): Promise<Result> =>
    loadDocument(ready, job, resources, () => closingOpenDocuments(tab, () => acrossNavigations(tab, step)));
  let saved: Saved = { pages: 1, size: 0 };
  if (image) {
    await load(async () => judge(loaded, [(await waitUntilReady(loaded)).resources]));
    await saveImage(tab, image, request.mark, job.path);
  } else saved = await printPages(loaded, await load(() => preparePage(loaded)));
  await warnOfMissedTimer(loaded);
  return { ...saved, warnings: [...problems.warnings] };
}
