import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import type { JobOutput, PaperhookError, Template } from '../../client/index.js';
import { rawJson } from '../../client/raw-json.js';
import { api } from '../api/client.js';
import { indentJson, memberText } from '../api/json-text.js';
import { drawPages, PreviewError, runPreview } from '../documents/draw-pages.js';

export const PARTS = {
  template: 'Template',
  header: 'Header',
  footer: 'Footer',
  data: 'Sample data',
  options: 'Options',
};
export type Part = keyof typeof PARTS;
export type Draft = Record<Part, string>;

export interface Fault {
  part: Part;
  line: number;
  message: string;
}

export async function readTemplate(id: number): Promise<{ name: string; draft: Draft }> {
  const text = await api.requestText('GET', `/v1/templates/${id}`);
  const { name, html, header, footer, sample_data }: Template = JSON.parse(text);
  const data = sample_data ? indentJson(memberText(text, 'sample_data')) : '{}';
  return {
    name,
    draft: {
      template: html,
      header: header ?? '',
      footer: footer ?? '',
      data,
      options: indentJson(memberText(text, 'options')),
    },
  };
}

function objectText(draft: Draft, part: 'data' | 'options'): string {
  const text = draft[part].trim() ? draft[part] : '{}';
  const errors: ParseError[] = [];
  parse(text, errors, { disallowComments: true });
  const [first] = errors;
  if (!first && text.trimStart().startsWith('{')) return text;
  const line = text.slice(0, first?.offset ?? 0).split('\n').length;
  const cause = first
    ? printParseErrorCode(first.error)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase()
    : 'it must be an object, in { }';
  const message = `${PARTS[part]} is not valid JSON on line ${line}: ${cause}.`;
  throw Object.assign(new Error(message), { problem: { part, line } });
}

/** Where in the draft an error lies, if it says. */
export function faultOf(error: Error | null): Fault | undefined {
  const place = error instanceof PreviewError ? error.reason : (error as PaperhookError | null)?.problem;
  return error && place?.line
    ? { part: (place.part ?? 'template') as Part, line: place.line as number, message: error.message }
    : undefined;
}

export async function saveDraft(id: number, draft: Draft): Promise<void> {
  await api.templates.update(id, {
    html: draft.template,
    header: draft.header || null,
    footer: draft.footer || null,
    sample_data: rawJson(objectText(draft, 'data')),
    options: JSON.parse(objectText(draft, 'options')),
  });
}

/** What `strict` makes a job fail with. */
const STRICT_CODES = ['template_error', 'resource_failed', 'content_clipped'];

interface DraftPreview {
  pdf: JobOutput;
  images: string[];
  warnings: string[];
  /** Why a real job would fail, where the draft could be drawn only with `strict` off. */
  refusal?: PreviewError;
}

export async function previewDraft(name: string, draft: Draft, signal: AbortSignal): Promise<DraftPreview> {
  const options = {
    filename: name.replace(/[/\\]/g, '-'),
    ...JSON.parse(objectText(draft, 'options')),
    twig: draft.template,
    header: draft.header || undefined,
    footer: draft.footer || undefined,
    data: rawJson(objectText(draft, 'data')),
  };
  const draw = async (changes = {}): Promise<DraftPreview> => {
    const { outputs, warnings } = await runPreview({ tool: 'render', options: { ...options, ...changes } }, { signal });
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
