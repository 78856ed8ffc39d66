import type { RunInput, RunOutput, ToolName } from '../../pdf/index.js';
import { ownerOf } from '../find-job.js';
import type { JobRequest } from '../stored-job.js';
import { gatherInputs } from './gather-inputs.js';
import { renderDocument } from './render-document.js';
import type { Workspace } from './workspace.js';

export type Output = Pick<RunOutput, 'name' | 'path' | 'contentType' | 'pages'>;

export const PDF = 'application/pdf';

export async function produceOutputs(workspace: Workspace, request: JobRequest): Promise<Output[]> {
  const { context, job } = workspace;
  const isTest = await context.quotas.marksAsTest(context.database, ownerOf(job));
  if (job.tool === 'render') {
    const { name, path, pages } = await renderDocument(workspace, request.options);
    return [isTest ? await markAsTest(workspace, { name, path }) : { name, path, pages, contentType: PDF }];
  }
  const inputs = await gatherInputs(workspace, request.inputs);
  return isTest
    ? runMarked(workspace, job.tool, request.options, inputs)
    : workspace.runTool(job.tool, request.options, inputs);
}

async function markAsTest(workspace: Workspace, pdf: RunInput): Promise<RunOutput> {
  const [marked] = await workspace.runTool('watermark', { text: 'TEST' }, [pdf]);
  return { ...(marked as RunOutput), name: pdf.name };
}

/** Inputs are marked where the outputs cannot be (images, an encrypted file), or are many. */
async function runMarked(
  workspace: Workspace,
  tool: ToolName,
  options: JobRequest['options'],
  inputs: RunInput[],
): Promise<RunOutput[]> {
  const toImages = tool === 'convert' && options.to !== 'pdf';
  const marked: RunOutput[] = [];
  if (toImages || tool === 'protect' || tool === 'split') {
    for (const given of inputs) {
      // Images have no password and `protect` sets its own, so the steps before them must not keep or mention the old one.
      const input = { ...given, dropsProtection: tool !== 'split' };
      const [pdf] = toImages ? await workspace.runTool(tool, { to: 'pdf', format: options.format }, [input]) : [input];
      marked.push(await markAsTest(workspace, pdf as RunInput));
    }
    return workspace.runTool(tool, options, marked);
  }
  for (const output of await workspace.runTool(tool, options, inputs)) {
    marked.push(output.contentType === PDF ? await markAsTest(workspace, output) : output);
  }
  return marked;
}
