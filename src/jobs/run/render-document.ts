import { cleanFileName } from '../../platform/file-name.js';
import type { JobRequest } from '../stored-job.js';
import { fillTemplate } from './fill-template.js';
import type { Workspace } from './workspace.js';

export async function renderDocument(
  workspace: Workspace,
  options: JobRequest['options'],
): Promise<{ name: string; path: string; pages: number }> {
  const request = await fillTemplate(workspace, options);
  const { renderer } = workspace.context;
  const path = workspace.newPath();
  const { pages, warnings } = await workspace.timed((limit) => renderer.renderToFile(request, path, limit));
  workspace.warn(warnings);
  return { name: `${cleanFileName((request.filename ?? '').replace(/\.pdf$/i, ''), 'document')}.pdf`, path, pages };
}
