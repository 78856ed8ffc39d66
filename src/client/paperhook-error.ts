export interface Problem {
  /** 0 when no answer came. */
  status: number;
  code: string;
  detail: string;
  [member: string]: unknown;
}

/** A call that was refused, or that got no answer (`code` is then `connection_failed`). */
export class PaperhookError extends Error {
  override readonly name = 'PaperhookError';
  readonly status: number;
  readonly code: string;

  constructor(
    readonly problem: Problem,
    options?: ErrorOptions,
  ) {
    super(problem.detail, options);
    this.status = problem.status;
    this.code = problem.code;
  }

  /** Whether the same call may succeed later. */
  get transient(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

/** A proxy or another program may answer in place of Paperhook, with anything. */
export async function refusal(response: Response): Promise<PaperhookError> {
  const body = (await response.json().catch(() => null)) as Partial<Problem> | null;
  const isProblem = typeof body?.code === 'string' && typeof body.detail === 'string';
  return isProblem ? new PaperhookError({ ...(body as Problem), status: response.status }) : foreignAnswer(response);
}

export function foreignAnswer({ url, status, headers }: Response): PaperhookError {
  const location = headers.get('location');
  const detail = `${new URL(url).origin} answered ${status}${location ? ` with a redirect to ${location}` : ''}, and not as Paperhook does. Check the server's address.`;
  return new PaperhookError({ status, code: 'unexpected_answer', detail });
}

export function noAnswer(url: string, error: unknown): PaperhookError {
  const { message, cause } = error as Error & { cause?: { code?: string; message?: string } };
  const detail = `No answer from ${url} (${cause?.message || cause?.code || message}). Check that Paperhook runs there.`;
  return new PaperhookError({ status: 0, code: 'connection_failed', detail }, { cause: error });
}
