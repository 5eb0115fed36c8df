import { reasonAgainstScratchRoot } from '../support/scratch-root';
import { APT_PROGRAMS } from './packages';
import { countProcesses, SETTLED_STATES, settledHost } from './process-count';

const MANY = 30;
const reason = reasonAgainstScratchRoot(...APT_PROGRAMS);

(reason ? describe.skip : describe)(`with nothing to change${reason ? ` (${reason})` : ''}`, () => {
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
