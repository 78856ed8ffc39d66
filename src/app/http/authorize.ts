import { createHash, timingSafeEqual } from 'node:crypto';
import type { FastifyRequest } from 'fastify';
import { ownerOfKey } from '../../accounts/index.js';
import { ApiError } from '../../platform/api-error.js';
import type { Platform } from '../../platform/platform.js';

const digest = (key: string): Buffer => createHash('sha256').update(key).digest();

/** Runs before a body is read. A route is closed unless it says that it is public. */
export async function authorize(
  platform: Platform,
  adminKey: string | undefined,
  request: FastifyRequest,
): Promise<void> {
  const access = request.routeOptions.config.access ?? 'account';
  if (access === 'public' || request.is404) return;
  const key = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];

  if (access === 'admin') {
    if (!adminKey)
      throw new ApiError(404, 'admin_disabled', 'This route is off. Set PAPERHOOK_ADMIN_KEY to turn it on.');
    if (key && timingSafeEqual(digest(key), digest(adminKey))) return;
    throw new ApiError(401, 'unauthorized', 'Authorization: this route needs "Bearer" and the admin key.');
  }

  if (!key) throw new ApiError(401, 'unauthorized', 'Authorization: send "Bearer" and an API key.');
  const owner = await ownerOfKey(platform.database, key);
  if (!owner) throw new ApiError(401, 'unauthorized', 'Authorization: that API key is unknown or revoked.');
  request.caller = owner;
}
