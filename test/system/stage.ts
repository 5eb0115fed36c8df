import { describe, expect, test } from '@jest/globals';
import { reasonAgainstScratchRoot, ScratchRoot } from '../support/scratch-root';

/** A test that gets a scratch root of its own, or is skipped with the reason. */
export function testOnRoot(title: string, programs: string[], body: (root: ScratchRoot) => Promise<void>): void {
  const skip = reasonAgainstScratchRoot(...programs);
  (skip ? test.skip : test)(skip ? `${title} (${skip})` : title, async () => {
    const root = await ScratchRoot.create();
    try {
      await body(root);
    } finally {
      await root.remove();
    }
  });
}

/** Tests that need a scratch root with these programs, or are skipped with the reason. */
export function describeOnRoot(title: string, programs: string[], body: () => void): void {
  const skip = reasonAgainstScratchRoot(...programs);
  (skip ? describe.skip : describe)(skip ? `${title} (${skip})` : title, body);
}

/** Each state's changes, or its comment if it failed. */
export function changesOf(results: { result: unknown; changes: unknown; comment: unknown }[]): unknown[] {
  return results.map(({ result, changes, comment }) => (result ? changes : comment));
}

export const changed = (changes: object): unknown => expect.objectContaining({ result: true, changes });
export const unchanged = changed({});
export const failed = (cause: string): unknown => {
  const comment: unknown = expect.stringContaining(cause);
  return expect.objectContaining({ result: false, changes: {}, comment });
};
export const pending = (pchanges: object, presult: boolean | null): unknown =>
  expect.objectContaining({ result: null, pchanges, presult });
