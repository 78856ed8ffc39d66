import type { Platform } from '../platform/platform.js';
import type { Webhooks } from '../webhooks/index.js';

export interface QuotaContext extends Platform {
  webhooks: Pick<Webhooks, 'publish' | 'holdDeliveries'>;
}
