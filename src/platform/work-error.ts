/** A failure of background work that its owner can act on. The code is stable, and the message is shown to them. */
export class WorkError extends Error {
  constructor(
    readonly code: string,
    message: string,
    /** Where in a template the failure is. */
    readonly place?: { part: 'template' | 'header' | 'footer'; line: number },
    options?: ErrorOptions,
  ) {
    super(message, options);
    this.name = 'WorkError';
  }
}
