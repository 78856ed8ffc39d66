// A node that runs tasks alone, for tests that kill or freeze one. It prints each subject, and never finishes it.
import { systemClock } from '../../dist/platform/clock.js';
import { openDatabase } from '../../dist/platform/database/index.js';
import { silentLog } from '../../dist/platform/log.js';
import { createTasks } from '../../dist/tasks/index.js';

const place = JSON.parse(process.argv[2]);
const database = await openDatabase(place, silentLog);
const platform = { database, clock: systemClock, log: silentLog };
await createTasks(platform, { databaseUrl: place.url, pdfConcurrency: 1 }).start({
  work: { pool: 'pdf', run: ({ subjectId }) => new Promise(() => process.stdout.write(`${subjectId}\n`)) },
});
