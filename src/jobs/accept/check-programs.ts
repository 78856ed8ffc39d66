import { findOffice, officeAdvice } from '../../pdf/index.js';
import { ApiError } from '../../platform/api-error.js';
import type { JobContext } from '../context.js';
import type { Tool } from '../schemas.js';
import type { JobRequest } from '../stored-job.js';

const OFFICE_NAME = /\.(doc[xm]?|xls[xm]?|ppt[xm]?|od[tsp]|rtf)$/i;
const TEXT_NAME = /\.(md|markdown|html?|txt)$/i;

/**
 * Refuses a job that needs a program which is not installed. It goes by the inputs' names: a file whose name hides
 * its kind fails its job with the same advice. The status is 501, since sending it again cannot help.
 */
export function checkPrograms({ renderer }: JobContext, tool: Tool, request: JobRequest, names: string[]): void {
  const converts = (kind: RegExp): string | undefined =>
    tool === 'convert' ? names.find((name) => kind.test(name)) : undefined;
  const needsBrowser =
    tool === 'render' ||
    (tool === 'watermark' && request.options.text !== undefined) ||
    request.inputs.some((input) => input.template_id !== undefined) ||
    converts(TEXT_NAME) !== undefined;
  const advice = needsBrowser ? renderer.unavailableReason() : null;
  if (advice) throw new ApiError(501, 'renderer_unavailable', advice);

  const officeFile = converts(OFFICE_NAME);
  if (officeFile && !findOffice()) {
    throw new ApiError(501, 'office_unavailable', `"${officeFile}" needs LibreOffice. ${officeAdvice}`);
  }
}
