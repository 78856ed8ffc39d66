import type { ApiKey, CreateApiKey } from '../../accounts/index.js';
import { type CallOptions, type Listing, type PageParams, route } from '../transport.js';
import { Resource } from './resource.js';

export class Keys extends Resource {
  create(body: CreateApiKey = {}, options?: CallOptions): Promise<ApiKey & { key: string }> {
    return this.http.json('POST', '/v1/keys', { ...options, body });
  }

  list(query?: PageParams, options?: CallOptions): Listing<ApiKey> {
    return this.http.list('/v1/keys', query, options);
  }

  revoke(id: string, options?: CallOptions): Promise<void> {
    return this.http.json('DELETE', route`/v1/keys/${id}`, options);
  }
}
