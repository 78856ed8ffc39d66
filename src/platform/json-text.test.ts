import fc from 'fast-check';
import { expect, test } from 'vitest';
import { childTexts, memberText, memberTextOfEach, nestsDeeperThan, rawJson, stringifyJson } from './json-text.js';

const options = { seed: 7, numRuns: 500 };
const awkward = fc.oneof(fc.jsonValue(), fc.string({ unit: fc.constantFrom('\\', '"', ',', ':', '[', '}', 'a') }));
const printed = fc
  .tuple(awkward, fc.constantFrom('', ' ', '\t'))
  .map(([value, indent]) => JSON.stringify(value, null, indent));
const depthOf = (value) =>
  value && typeof value === 'object' ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;

test('the elements of an array come back as their own text', () => {
  fc.assert(
    fc.property(fc.array(printed), (texts) => {
      expect(childTexts(` [ ${texts.join(' ,\r\n')} ] `)).toEqual(texts);
    }),
    options,
  );
});

test('a member is found as JSON.parse finds it: by an escaped key too, and the last of a repeated one', () => {
  fc.assert(
    fc.property(printed, printed, (first, last) => {
      expect(memberText(`{"data":${first},"x":{"data":1},"d\\u0061ta" : ${last},"y":"data"}`, 'data')).toBe(last);
    }),
    options,
  );
  expect(memberText('{"x":"data"}', 'data')).toBeUndefined();
});

test("each object's member is found in one pass, whatever an earlier copy of the list's key held", () => {
  fc.assert(
    fc.property(printed, fc.array(fc.tuple(printed, printed)), (overridden, items) => {
      const list = items.map(([first, last]) => ` {"data":${first}, "type":"data" ,"data": ${last} } `);
      const texts = memberTextOfEach(` {"events":${overridden}, "events" : [${list}] }`, 'events', 'data');
      expect(texts).toEqual(items.map(([, last]) => last));
    }),
    options,
  );
});

test('nesting is counted exactly, and brackets in strings are not', () => {
  fc.assert(
    fc.property(awkward, (value) => {
      const depth = depthOf([value]);
      expect([depth - 1, depth].map((limit) => nestsDeeperThan(JSON.stringify([value]), limit))).toEqual([true, false]);
    }),
    options,
  );
});

test('plain data prints as JSON.stringify prints it, and raw text as it is', () => {
  fc.assert(
    fc.property(awkward, (value) => {
      expect(stringifyJson(value)).toBe(JSON.stringify(value));
    }),
    options,
  );
  expect(stringifyJson({ a: [rawJson('{"n": 1.10}')], b: undefined })).toBe('{"a":[{"n": 1.10}]}');
});
