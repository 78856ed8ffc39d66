import { Agent, Pool } from 'undici';

/**
 * undici 7 counts the connections of a pool that it has closed against the pool that replaces it, and then closes that
 * one too. After one `Connection: close`, every request of a backlog would open a connection of its own.
 */
class PoolThatEndsQuietly extends Pool {
  override emit(event: string, ...details: unknown[]): boolean {
    return !this.closed && super.emit(event as 'drain', ...(details as [URL]));
  }
}

/** Keeps a pool of connections for each origin, for as long as it has one open. */
export const createPools = (options: Agent.Options): Agent =>
  new Agent({ ...options, factory: (origin, poolOptions) => new PoolThatEndsQuietly(origin, poolOptions) });
