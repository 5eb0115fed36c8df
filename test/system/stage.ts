import { expect, test } from '@jest/globals';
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

/** Runs states written as `service.running {name: app}`, by ID, and gives their fields by ID. */
export async function run(root: ScratchRoot, states: Record<string, string>, ...args: string[]): Promise<unknown> {
  const lines = Object.entries(states).map(([id, state]) => `${id}: {${state.replace(' ', ': [')}]}\n`);
  root.write({ 'salt/case.sls': `#!yaml\n${lines.join('')}` });
  const results = await root.call('state.apply', 'case', ...args);
  if (!(results instanceof Object) || Array.isArray(results)) throw new Error(`no state ran: ${String(results)}`);
  return Object.fromEntries(Object.entries(results).map(([key, fields]) => [key.split('_|-')[1] ?? key, fields]));
}

export const changed = (changes: object): unknown => expect.objectContaining({ result: true, changes });
export const unchanged = changed({});
export const failed = (cause: string): unknown => {
  const comment: unknown = expect.stringContaining(cause);
  return expect.objectContaining({ result: false, changes: {}, comment });
};
export const pending = (pchanges: object, presult: boolean | null): unknown =>
  expect.objectContaining({ result: null, pchanges, presult });
