import { readFileSync } from 'node:fs';
import { BrineError, describeError, errorCode, excerpt } from './errors';

test('an error shows its place, its line with a caret, and its trail', () => {
  const error = new BrineError('no such name', { place: { file: 'a.sls', line: 2, column: 3 }, sourceLine: '\ta b' });
  error.trail.push('imported from b.sls:1');
  expect(describeError(error)).toBe('a.sls:2:3: no such name\n    \ta b\n    \t ^\n  imported from b.sls:1');
});

test('anything else that is thrown gives only its message', () => {
  expect([new Error('one'), { message: 'two' }, 'three'].map(describeError)).toEqual(['one', 'two', 'three']);
});

test('a long line is cut to the part around the caret', () => {
  const [shown, caret] = excerpt(`${'a'.repeat(500)}X${'a'.repeat(500)}`, 501);
  expect(shown.length).toBeLessThan(200);
  expect(shown[caret.indexOf('^')]).toBe('X');
});

test('only a system error has a code', () => {
  expect.assertions(2);
  expect(errorCode(new Error('plain'))).toBeUndefined();
  try {
    readFileSync(`${__dirname}/absent`);
  } catch (error) {
    expect(errorCode(error)).toBe('ENOENT');
  }
});
