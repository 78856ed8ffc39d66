import { WorkError } from '../platform/errors.js';

/** For an encrypted file that did not open, with the password that was given for it, if any. */
export const passwordError = (name: string, password: string | undefined, cause?: unknown): WorkError =>
  password
    ? new WorkError('wrong_password', `The password does not open "${name}". Check it and try again.`, undefined, {
        cause,
      })
    : new WorkError('password_required', `"${name}" is protected. Give its password as the input's "password".`);
