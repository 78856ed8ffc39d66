import type { CreateSignatureRequest, SignatureRequest, SignatureRequestStatus } from '../../esign/schemas.js';
import { type CallOptions, type Listing, type PageParams, route } from '../transport.js';
import { Resource } from './resource.js';

export class SignatureRequests extends Resource {
  /** Creates the request and asks its first signers. */
  create(body: CreateSignatureRequest, options?: CallOptions): Promise<SignatureRequest> {
    return this.http.json('POST', '/v1/signature_requests', { ...options, body });
  }

  list(query?: PageParams & { status?: SignatureRequestStatus }, options?: CallOptions): Listing<SignatureRequest> {
    return this.http.list('/v1/signature_requests', query, options);
  }

  get(id: string, options?: CallOptions): Promise<SignatureRequest> {
    return this.http.json('GET', route`/v1/signature_requests/${id}`, options);
  }

  void(id: string, body: { reason: string }, options?: CallOptions): Promise<SignatureRequest> {
    return this.http.json('POST', route`/v1/signature_requests/${id}/void`, { ...options, body });
  }
}
