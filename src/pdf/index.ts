// The server imports this at start, so nothing here may load a PDF, image or browser library until it is used.
export { findOffice, officeAdvice } from './convert/find-office.js';
export { checkSealIdentity, generateSealIdentity, type Mark, type SealIdentity } from './esign/index.js';
export { defaultLanguages, installedModels, modelAdvice } from './extract/ocr/installed-models.js';
export * from './render/index.js';
export {
  createToolRunner,
  type RunRequest,
  type RunResult,
  type ToolRunner,
  type ToolRunnerSettings,
} from './runner/create-tool-runner.js';
export type { RunInput, RunOutput } from './runner/messages.js';
export { type ToolName, toolInputCounts, toolOptions } from './runner/operations.js';
export type { PrintHtml } from './runner/tool-process.js';
export type { PdfFacts } from './tool.js';
