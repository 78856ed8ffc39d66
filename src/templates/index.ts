export { findTemplate, type StoredTemplate, templateExists } from './find-template.js';
export { templateRoutes } from './routes.js';
export { createTemplateSandbox, type TemplateParts, type TemplateSandbox } from './sandbox/index.js';
export type { ChangeTemplate, CreateTemplate, Template, TemplateSummary } from './schemas.js';
