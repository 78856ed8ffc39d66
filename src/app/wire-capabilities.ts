import { accountRoutes, findAccount } from '../accounts/index.js';
import type { Api } from '../platform/http/api.js';
import { sweepIdempotencyKeys } from '../platform/http/create-once.js';
import type { Platform } from '../platform/platform.js';
import { compatibleProfiles, createRoutes } from '../profiles/index.js';
import { checkMayReceive, createQuotas, type Quotas, quotaEventTypes } from '../quotas/index.js';
import { createWebhooks, type Webhooks } from '../webhooks/index.js';
import type { Settings } from './settings.js';
import type { Teardown } from './teardown.js';

export interface Capabilities {
  webhooks: Webhooks;
  quotas: Quotas;
  routes(api: Api): void;
  /** Each removes what has expired, by the name of what it removes. Any node may run them at any time. */
  sweeps: Record<string, (stopping: AbortSignal) => Promise<unknown>>;
}

/** Makes each capability, and hands the lower ones what they need from the higher. It starts nothing. */
export async function wireCapabilities(
  platform: Platform,
  _settings: Settings,
  _teardown: Teardown,
): Promise<Capabilities> {
  const webhooks = createWebhooks(platform, {
    profiles: compatibleProfiles,
    eventTypes: [...quotaEventTypes],
    signLink: () => '',
    defaultProfile: async (reader, accountId) => (await findAccount(reader, accountId)).default_profile,
    checkMayReceive,
  });
  const quotas = createQuotas(platform, webhooks);

  return {
    webhooks,
    quotas,
    routes(api) {
      accountRoutes(api, platform, webhooks.profileNames);
      webhooks.routes(api, createRoutes);
    },
    sweeps: {
      'deliveries and events': webhooks.sweep,
      'idempotency keys': (stopping) => sweepIdempotencyKeys(platform, stopping),
      'loose files': () => platform.files.sweep(),
    },
  };
}
