export type { ProfileName, StandardEvent, WebhookEvent } from './events.js';
export { type Explanation, explainFailure } from './explain-failure.js';
export type { RequestHeaders } from './read-header.js';
export { type FailureReason, WebhookVerificationError } from './verification-error.js';
export { type VerifyOptions, verifyWebhook } from './verify-webhook.js';
