import assert from 'node:assert/strict';
import fc from 'fast-check';
import { createSource, createSynchronousArrayLoader, createSynchronousEnvironment } from 'twing';
import { test } from 'vitest';
import { holds } from '../../../test/support/properties.js';
import { tokenize } from './tokenize.js';

const stock = createSynchronousEnvironment(createSynchronousArrayLoader({}));

function tokensOf(read, code) {
  try {
    const stream = read(createSource('page', code));
    const tokens = [];
    while (!stream.isEOF()) tokens.push({ ...stream.next() });
    return tokens;
  } catch (error) {
    return error.message;
  }
}

const joined = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((list) => list.join(''));
const escapes = [...'bnrtfv0\\\'"dx%\n'].map((character) => `\\${character}`);
const content = joined(...escapes, 'n', ' ', '%', '%5C', '\r\n', '\r', '#{a}', 'é', '\ud83d', '"');
const operator = fc.constantFrom('~', '<=>', '<=', 'has some', 'has every', 'not in', 'is not', '??', '|', '=>');

test("gives the tokens and errors of twing's own lexer", () => {
  const template = fc
    .tuple(content, fc.constantFrom('"', "'"), content, operator, fc.constantFrom('', '-', '~'))
    .map(([text, quote, string, op, trim]) => `${text}{{${trim} ${quote}${string}${quote} ${op} b ${trim}}}${text}`);
  holds(template, (code) => assert.deepEqual(tokensOf(tokenize, code), tokensOf(stock.tokenize, code)));
});
