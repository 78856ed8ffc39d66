/** Something that the operator must mend before the server can start. Shown as one line, with no stack. */
export class StartError extends Error {
  override name = 'StartError';
}
