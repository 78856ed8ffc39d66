import type { WorkError } from '../../platform/work-error.js';

export type TemplateParts = { html: string; header?: string; footer?: string };
export type Part = NonNullable<WorkError['place']>['part'];

/** Without `data`, which is JSON, the parts are only compiled. `leftMs` is what earlier steps have left of `timeoutMs`. */
export type Task = { parts: TemplateParts; data?: string; strict?: boolean; timeoutMs: number; leftMs: number };
export type Filled = TemplateParts & { warnings: string[] };
export type Outcome = { filled: Filled } | { failure: Pick<WorkError, 'code' | 'message' | 'place'> };

export const timeoutSentence = (timeoutMs: number): string =>
  `It passed the time limit of ${timeoutMs / 1000} s. Look for loops within loops, or a slow pattern after "matches".`;
