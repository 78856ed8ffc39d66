import type { Platform } from '../platform/platform.js';
import type { Webhooks } from '../webhooks/index.js';

export interface QuotaContext extends Platform {
  webhooks: Pick<Webhooks, 'publish' | 'holdDeliveries'>;
}

export const operatorRoute = <Schema extends object>(
  operationId: string,
  summary: string,
  schema: Schema,
): { config: { access: 'admin' }; schema: Schema } => ({
  config: { access: 'admin' },
  schema: { tags: ['Operator'], operationId, summary, ...schema },
});
