import type { ChangeTemplate, CreateTemplate, Template, TemplateSummary } from '../../templates/index.js';
import { type CallOptions, type Listing, type PageParams, route } from '../transport.js';
import { Resource } from './resource.js';
import type { WithRawJson } from './to-form.js';

export class Templates extends Resource {
  create(body: WithRawJson<CreateTemplate>, options?: CallOptions): Promise<Template> {
    return this.http.json('POST', '/v1/templates', { ...options, body });
  }

  list(query?: PageParams, options?: CallOptions): Listing<TemplateSummary> {
    return this.http.list('/v1/templates', query, options);
  }

  get(id: number, options?: CallOptions): Promise<Template> {
    return this.http.json('GET', route`/v1/templates/${id}`, options);
  }

  /** Changes the members given. */
  update(id: number, body: WithRawJson<ChangeTemplate>, options?: CallOptions): Promise<Template> {
    return this.http.json('PATCH', route`/v1/templates/${id}`, { ...options, body });
  }

  /** Also clears the members left out. */
  replace(id: number, body: WithRawJson<CreateTemplate>, options?: CallOptions): Promise<Template> {
    return this.http.json('PUT', route`/v1/templates/${id}`, { ...options, body });
  }

  delete(id: number, options?: CallOptions): Promise<void> {
    return this.http.json('DELETE', route`/v1/templates/${id}`, options);
  }
}
