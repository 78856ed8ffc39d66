export { examine } from './doctor/examine.js';
export { backUp } from './keeping/back-up.js';
export { checkBackup } from './keeping/check-backup.js';
export { moveToPostgres } from './keeping/move-to-postgres.js';
export { restore } from './keeping/restore.js';
export { makeLocalKey, makeLocalSignInLink } from './let-in.js';
export { serve } from './serve.js';
