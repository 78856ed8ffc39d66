import { openPdf } from '../../edit/document/open-pdf.js';
import { newProtection, permissionFlags, unrestricted } from '../../edit/document/protection.js';
import { editedResult } from '../../edit/document/tool-result.js';
import type { ToolContext, ToolInputs, ToolOutput, ToolResult } from '../../tool.js';
import type { ProtectOptions } from './descriptor.js';

export async function protect(
  [input]: ToolInputs,
  options: ProtectOptions,
  context: ToolContext,
): Promise<ToolResult & { outputs: [ToolOutput] }> {
  const document = await openPdf({ ...input, dropsProtection: true }, context.maxPages);
  const { password = '', owner_password, permissions, filename } = options;
  const flags = permissions ? permissionFlags(permissions) : (document.protection?.flags ?? unrestricted);
  return editedResult({ ...document, protection: newProtection(password, flags, owner_password) }, filename);
}
