export { ownerOfKey } from './authenticate.js';
export { createAccount } from './create-account.js';
export { createKey } from './create-key.js';
export { findAccount } from './find-account.js';
export { ensureFirstAccount, issueFirstKey } from './first-account.js';
export { type Account, accountRoutes } from './routes.js';
export { accountTables } from './tables.js';
