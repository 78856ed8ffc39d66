import type { JobOutput, PaperhookError } from '../../client/index.js';
import { rawJson } from '../../client/raw-json.js';
import { drawPages, PreviewError, runPreview } from '../documents/draw-pages.js';
import { type Contents, filePlaces, labelOf, objectText, type Place, textAt } from './contents.js';

export interface Fault {
  place: Place;
  line: number;
  message: string;
}

/** Where in the draft an error lies, if it says. */
export function faultOf(error: Error | null): Fault | undefined {
  const facts = error instanceof PreviewError ? error.reason : (error as PaperhookError | null)?.problem;
  if (!error || !facts?.line) return undefined;
  const place = facts.file ? `files/${facts.file}` : (facts.part ?? 'template');
  return { place: place as Place, line: facts.line as number, message: error.message };
}

/** What `strict` makes a job fail with. */
const STRICT_CODES = ['template_error', 'resource_failed', 'content_clipped'];

export interface DraftPreview {
  pdf: JobOutput;
  images: string[];
  warnings: string[];
  /** Why a real job would fail, where the draft could be drawn only with `strict` off. */
  refusal?: PreviewError;
}

export async function previewDraft(name: string, draft: Contents, signal: AbortSignal): Promise<DraftPreview> {
  const options = {
    filename: name.replace(/[/\\]/g, '-'),
    ...JSON.parse(objectText(draft, 'options')),
    twig: textAt(draft, 'template'),
    header: textAt(draft, 'header') || undefined,
    footer: textAt(draft, 'footer') || undefined,
    data: rawJson(objectText(draft, 'data')),
  };
  const inputs = filePlaces(draft).map((place) => ({ name: labelOf(place), ...draft[place] }));
  const draw = async (changes = {}): Promise<DraftPreview> => {
    const { outputs, warnings } = await runPreview(
      { tool: 'render', options: { ...options, ...changes }, inputs },
      { signal },
      // A template's author writes its options as JSON, under the API's names.
      ({ message }) => message,
    );
    const pdf = outputs[0] as JobOutput;
    return { pdf, warnings, images: await drawPages(pdf, signal) };
  };
  try {
    return await draw();
  } catch (refusal) {
    if (!(refusal instanceof PreviewError && STRICT_CODES.includes(refusal.reason.code)) || options.strict === false)
      throw refusal;
    // Sample data is often unfinished. Its author still wants the page, and all the faults at once.
    const { warnings, ...lenient } = await draw({ strict: false });
    return { ...lenient, warnings: warnings.filter((warning) => warning !== refusal.message), refusal };
  }
}
