import type { RenderOptions, RenderRequest } from '../../pdf/index.js';
import { cleanFileName } from '../../platform/file-name.js';
import type { StoredTemplate } from '../../templates/index.js';
import type { JobRequest } from '../stored-job.js';
import type { Workspace } from './workspace.js';

type Source = RenderOptions & { html?: string; url?: string; twig?: string; template_id?: number; data?: object };

async function fillTemplate(
  { context, job, timeoutMs }: Workspace,
  { template_id, data = {}, ...given }: Source & { template_id: number },
  signal: AbortSignal,
): Promise<RenderRequest> {
  const { content } = await context.database.db
    .selectFrom('job_templates')
    .select('content')
    .where('holder_id', '=', job.batch_id ?? job.id)
    .where('template_id', '=', template_id)
    .executeTakeFirstOrThrow();
  const { name, options, ...parts }: StoredTemplate = JSON.parse(content);
  // A part that the job replaces is not filled, so it cannot fail the job.
  if (given.header !== undefined) delete parts.header;
  if (given.footer !== undefined) delete parts.footer;
  const {
    html,
    header = options.header,
    footer = options.footer,
  } = await context.sandbox.fill(parts, data, { signal, timeoutMs });
  return { filename: name.replace(/[/\\]/g, '-'), ...options, html, header, footer, ...given } as RenderRequest;
}

async function fillTwig(
  { context, timeoutMs }: Workspace,
  { twig, data = {}, ...given }: Source,
  signal: AbortSignal,
): Promise<RenderRequest> {
  if (twig === undefined) return given as RenderRequest;
  const parts = { html: twig, header: given.header, footer: given.footer };
  return { ...given, ...(await context.sandbox.fill(parts, data, { signal, timeoutMs })) } as RenderRequest;
}

export async function renderDocument(
  workspace: Workspace,
  options: JobRequest['options'],
  signal: AbortSignal,
): Promise<{ name: string; bytes: Uint8Array; pages: number }> {
  const { template_id, ...source } = options as Source;
  const request =
    template_id === undefined
      ? await fillTwig(workspace, source, signal)
      : await fillTemplate(workspace, { ...source, template_id }, signal);
  const { renderer } = workspace.context;
  const { bytes, pages, warnings } = await renderer.render(request, { signal, timeoutMs: workspace.timeoutMs });
  workspace.warn(warnings);
  return { name: `${cleanFileName((request.filename ?? '').replace(/\.pdf$/i, ''), 'document')}.pdf`, bytes, pages };
}
