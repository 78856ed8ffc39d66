import type { WorkError } from '../../platform/work-error.js';

export type TemplateParts = { html: string; header?: string; footer?: string };
export type Part = NonNullable<WorkError['place']>['part'];

/** Without `data`, the parts are only compiled. */
export type Task = { parts: TemplateParts; data?: object; timeoutMs: number };
export type Outcome = { parts: TemplateParts } | { failure: Pick<WorkError, 'code' | 'message' | 'place'> };

export const timeoutSentence = (timeoutMs: number): string =>
  `It took longer than ${timeoutMs / 1000} s. Look for loops within loops, or a slow pattern after "matches".`;
