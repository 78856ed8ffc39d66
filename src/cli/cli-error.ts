export const exitCodes = {
  /** The command ran, and its work was refused or failed. */
  failed: 1,
  /** The command line or a local file is at fault. */
  usage: 2,
  unreachable: 3,
  key: 4,
} as const;

export class CliError extends Error {
  constructor(
    message: string,
    readonly exitCode: number = exitCodes.usage,
    readonly code = exitCode === exitCodes.usage ? 'usage' : 'failed',
  ) {
    super(message);
  }
}
