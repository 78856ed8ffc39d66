import { expect, test } from 'vitest';
import { importProblems } from '../scripts/check-imports.mjs';

const check = (sources) => importProblems(new Map(Object.entries(sources)));

test.each([
  ['webhooks/a.ts', "import {\n  run,\n} from '../pdf/index.js';", /webhooks may not import pdf/],
  ['webhooks/a.ts', "import type { Job } from '../jobs/index.js';", /webhooks may not import jobs/],
  ['platform/a.ts', "const x = await import('../app/index.js');", /platform may not import app/],
  ['client/a.ts', "export { x } from '../jobs/index.js';", /client may not import jobs/],
  ['jobs/a.ts', "import { x } from '../webhooks/engine.js';", /through its index.ts/],
  ['other/a.ts', '', /not in the import table/],
])('%s is refused for %j', (file, text, problem) => {
  expect(check({ [file]: text })).toEqual([expect.stringMatching(problem)]);
});

test('a cycle is refused, unless types alone close it', () => {
  const a = { 'jobs/a.ts': "import { b } from './b.js';" };
  expect(check({ ...a, 'jobs/b.ts': "import './a.js';" })).toEqual(['cycle: jobs/a.ts -> jobs/b.ts -> jobs/a.ts']);
  expect(check({ ...a, 'jobs/b.ts': "import type { A } from './a.js';" })).toEqual([]);
});
