import assert from 'node:assert/strict';
import type { Finished } from '../support/programs';

/** The command failed with `expectedCode`, said `message` exactly once, and showed no stack trace. */
export function expectRefusal({ code, stdout, stderr }: Finished, expectedCode: number, message: string): void {
  const printed = stdout + stderr;
  assert.equal(printed.split(message).length - 1, 1, `expected '${message}' once in:\n${printed}`);
  assert.doesNotMatch(printed, /^\s+at .*:\d+:\d+\)?$|node:internal/m);
  assert.equal(code, expectedCode);
}
