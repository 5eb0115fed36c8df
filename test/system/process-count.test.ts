import { APT_PROGRAMS } from './packages';
import { countProcesses, SETTLED_STATES, settledHost } from './process-count';
import { describeOnRoot } from './stage';

const MANY = 30;

describeOnRoot('with nothing to change', APT_PROGRAMS, () => {
  let root;
  beforeAll(async () => (root = await settledHost(MANY)));
  afterAll(() => root?.remove());

  test('more pkg, user and file states start no more processes', async () => {
    const states = Object.values(SETTLED_STATES).flat();
    // The first run fills the caches.
    await countProcesses(root, states, 1);
    expect(await countProcesses(root, states, MANY)).toBe(await countProcesses(root, states, 1));
  });

  test('the count does grow with states that each ask a program', async () => {
    const states = ['test.nop: [unless: "true"]'];
    expect(await countProcesses(root, states, 5)).toBeGreaterThanOrEqual((await countProcesses(root, states, 1)) + 4);
  });
});
