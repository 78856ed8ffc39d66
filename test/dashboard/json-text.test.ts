import fc from 'fast-check';
import { expect, it } from 'vitest';
import { indentJson } from '../../src/dashboard/api/json-text.js';

it('lays out any JSON as JSON.stringify would, whatever white space it came with', () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: 'binary', maxDepth: 5 }), fc.constantFrom('', '\t'), (value, space) => {
      expect(indentJson(JSON.stringify(value, null, space))).toBe(JSON.stringify(value, null, 2));
    }),
    { seed: 7, numRuns: 500 },
  );
});
