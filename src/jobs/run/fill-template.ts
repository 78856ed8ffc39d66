import type { RenderOptions, RenderRequest } from '../../pdf/index.js';
import type { StoredTemplate, TemplateParts } from '../../templates/index.js';
import type { JobRequest } from '../stored-job.js';
import type { Workspace } from './workspace.js';

type Source = RenderOptions & { html?: string; url?: string; twig?: string; template_id?: number; data?: string };

async function fill(workspace: Workspace, parts: TemplateParts, data: string, strict = true): Promise<TemplateParts> {
  const { sandbox } = workspace.context;
  const { warnings, ...filled } = await workspace.timed((limit) => sandbox.fill(parts, data, limit, strict));
  workspace.warn(warnings);
  return filled;
}

/** The template as it was when the job was accepted. */
async function readStoredTemplate({ context, job }: Workspace, id: number): Promise<StoredTemplate> {
  const { content } = await context.database.db
    .selectFrom('job_templates')
    .select('content')
    .where('holder_id', '=', job.batch_id ?? job.id)
    .where('template_id', '=', id)
    .executeTakeFirstOrThrow();
  return JSON.parse(content);
}

async function fillStored(
  workspace: Workspace,
  id: number,
  data: string,
  given: RenderOptions,
): Promise<RenderRequest> {
  const { name, options, ...parts } = await readStoredTemplate(workspace, id);
  const defaults = options as RenderOptions;
  // A part that the job replaces is not filled, so it cannot fail the job.
  if (given.header !== undefined) delete parts.header;
  if (given.footer !== undefined) delete parts.footer;
  const filled = await fill(workspace, parts, data, given.strict ?? defaults.strict);
  return { filename: name.replace(/[/\\]/g, '-'), ...defaults, ...filled, ...given };
}

/** Turns a job's options into what the renderer takes: a stored or inline template is filled, and the rest passes through. */
export async function fillTemplate(workspace: Workspace, options: JobRequest['options']): Promise<RenderRequest> {
  const { template_id, twig, data = '{}', ...given } = options as Source;
  if (template_id !== undefined) return fillStored(workspace, template_id, data, given);
  if (twig === undefined) return given as RenderRequest;
  const parts = { html: twig, header: given.header, footer: given.footer };
  return { ...given, ...(await fill(workspace, parts, data, given.strict)) } as RenderRequest;
}
