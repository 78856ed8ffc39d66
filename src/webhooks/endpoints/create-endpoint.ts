import { ApiError, invalid } from '../../platform/api-error.js';
import type { Transaction } from '../../platform/database/index.js';
import type { Owner } from '../../platform/http/api.js';
import { newId } from '../../platform/new-id.js';
import type { Engine } from '../engine.js';
import { namedProfile } from '../events/check-names.js';
import { noteRoutingChange } from '../events/route-event.js';
import type { EndpointRow } from '../tables.js';
import { applySettings } from './apply-settings.js';
import { generateSecret, sealCredentials } from './credentials.js';
import { presentEndpoint, visibleEndpoints } from './find-endpoint.js';
import { NO_LEASES } from './leases.js';
import type { CreateEndpoint, Endpoint } from './schemas.js';

const DEFAULT_MAX_IN_FLIGHT = 32;

export async function createEndpoint(
  engine: Engine,
  tx: Transaction,
  owner: Owner,
  { profile: profileName, secret = generateSecret(), ...settings }: CreateEndpoint,
): Promise<Endpoint & { secret: string }> {
  await engine.checkMayReceive?.(tx, owner.accountId);
  const profile = namedProfile(engine, profileName ?? (await engine.defaultProfile(tx, owner.accountId)));
  const secretProblem = profile.secretProblem(secret);
  if (secretProblem) throw invalid('secret', secretProblem);
  await checkRoom(engine, tx, owner.accountId);

  const defaults: EndpointRow = {
    id: newId('we'),
    account_id: owner.accountId,
    name: null,
    url: '',
    profile: profile.name,
    events: '["*"]',
    template_id: null,
    mode: owner.livemode ? profile.liveKeyMode : 'test',
    ever_live: 0,
    status: 'active',
    disabled_reason: null,
    held: 0,
    failing_since: null,
    failures_in_a_row: 0,
    sealed_credentials: sealCredentials(engine.vault, { secret, previous: null, authorization: null, headers: {} }),
    retry_schedule: null,
    timeout_seconds: null,
    max_in_flight: DEFAULT_MAX_IN_FLIGHT,
    rate_limit: null,
    next_send_at: 0,
    leases: NO_LEASES,
    ordered: 0,
    created_at: engine.clock.now(),
  };
  const row = await applySettings(engine, tx, owner, defaults, settings);
  await tx.insertMany('endpoints', [row]);
  await noteRoutingChange(tx, owner.accountId);
  return { ...presentEndpoint(engine, row), secret };
}

async function checkRoom({ limits }: Engine, tx: Transaction, accountId: string): Promise<void> {
  const { count } = await visibleEndpoints(tx, { accountId, livemode: true })
    .clearSelect()
    .select(({ fn }) => fn.countAll<number>().as('count'))
    .executeTakeFirstOrThrow();
  if (count >= limits.endpoints) {
    throw new ApiError(
      422,
      'too_many_endpoints',
      `The account has its limit of ${limits.endpoints} endpoints. Delete one first.`,
    );
  }
}
