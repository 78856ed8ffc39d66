export { createTemplateSandbox, type TemplateSandbox } from './create-template-sandbox.js';
export type { TemplateParts } from './messages.js';
