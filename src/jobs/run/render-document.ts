import type { RenderOptions, RenderRequest } from '../../pdf/index.js';
import { cleanFileName } from '../../platform/file-name.js';
import type { StoredTemplate } from '../../templates/index.js';
import type { JobRequest } from '../stored-job.js';
import type { Workspace } from './workspace.js';

type Source = RenderOptions & { html?: string; url?: string; twig?: string; template_id?: number; data?: string };

async function fillTemplate(
  workspace: Workspace,
  { template_id, data = '{}', ...given }: Source & { template_id: number },
): Promise<RenderRequest> {
  const { context, job } = workspace;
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
  } = await workspace.timed((limit) => context.sandbox.fill(parts, data, limit));
  return { filename: name.replace(/[/\\]/g, '-'), ...options, html, header, footer, ...given } as RenderRequest;
}

async function fillTwig(workspace: Workspace, { twig, data = '{}', ...given }: Source): Promise<RenderRequest> {
  if (twig === undefined) return given as RenderRequest;
  const parts = { html: twig, header: given.header, footer: given.footer };
  const filled = await workspace.timed((limit) => workspace.context.sandbox.fill(parts, data, limit));
  return { ...given, ...filled } as RenderRequest;
}

export async function renderDocument(
  workspace: Workspace,
  options: JobRequest['options'],
): Promise<{ name: string; bytes: Uint8Array; pages: number }> {
  const { template_id, ...source } = options as Source;
  const request =
    template_id === undefined
      ? await fillTwig(workspace, source)
      : await fillTemplate(workspace, { ...source, template_id });
  const { renderer } = workspace.context;
  const { bytes, pages, warnings } = await workspace.timed((limit) => renderer.render(request, limit));
  workspace.warn(warnings);
  return { name: `${cleanFileName((request.filename ?? '').replace(/\.pdf$/i, ''), 'document')}.pdf`, bytes, pages };
}
