import type { Transport } from '../transport.js';

export abstract class Resource {
  constructor(protected readonly http: Transport) {}
}
