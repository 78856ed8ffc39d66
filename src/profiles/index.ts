import type { Profile } from '../webhooks/index.js';

export const compatibleProfiles: Profile[] = [];

/** Further paths that create an endpoint, each with the profile that is its default. */
export const createRoutes: Record<string, string> = { '/v1/webhook_endpoints': 'pdfbase' };
