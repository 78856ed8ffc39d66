import { accountTables } from '../accounts/index.js';
import { documentTables } from '../documents/index.js';
import { esignTables } from '../esign/index.js';
import { jobTables } from '../jobs/index.js';
import { mailTables } from '../mail/index.js';
import type { Migration } from '../platform/database/index.js';
import { fileTables } from '../platform/files/index.js';
import { idempotencyTables } from '../platform/http/create-once.js';
import { quotaTables } from '../quotas/index.js';
import { taskTables } from '../tasks/index.js';
import { templateTables } from '../templates/index.js';
import { webhookTables } from '../webhooks/index.js';

const firstTables: Migration[] = [
  accountTables,
  fileTables,
  idempotencyTables,
  webhookTables,
  taskTables,
  documentTables,
  templateTables,
  quotaTables,
  jobTables,
  mailTables,
  esignTables,
];

/** The schema's version is this list's length. A released migration never changes: add the next one. */
export const migrations: Migration[] = [(ddl) => firstTables.map((tables) => tables(ddl)).join('\n')];
