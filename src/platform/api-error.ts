/** A refusal for the caller. The message is public, and names the field and the remedy; `cause` stays private. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
    /** Further members of the problem document. */
    readonly extra: Record<string, unknown> = {},
    options?: ErrorOptions,
  ) {
    // A shortened quotation can end in half an emoji, which strict JSON readers refuse.
    super(detail.replace(/\p{Surrogate}/gu, ''), options);
    this.name = 'ApiError';
  }
}

/** `field` is for an id that a body names, and not the path. */
export function notFound(kind: string, id: string | number, field?: string): ApiError {
  const missing = `${field ? `${field}: there` : 'There'} is no ${kind} ${id}.`;
  return new ApiError(404, 'not_found', `${missing} Check the id, and whether the key is live or test.`);
}

export function invalid(field: string, problem: string): ApiError {
  return new ApiError(422, 'invalid_request', `${field}: ${problem}`);
}

export function tooLarge(field: string, limit: string): ApiError {
  return new ApiError(413, 'too_large', `${field}: over the limit of ${limit}.`);
}

export function formatBytes(bytes: number): string {
  if (bytes % 2 ** 20 === 0) return `${bytes / 2 ** 20} MiB`;
  return bytes % 2 ** 10 === 0 ? `${bytes / 2 ** 10} KiB` : `${bytes} bytes`;
}
