import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { stateFunctions } from '@brine/modules';
import { ScratchHost } from '../../packages/modules/src/host.fixture';
import { EXAMPLES } from './examples';

const functionOf = ({ state }) => state.split(' ')[0];
const isMapping = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/** All that can be told of everything but the cache. The change time shows even a write of the same bytes. */
function snapshot({ root }) {
  const names = fs.readdirSync(root, { recursive: true }).filter((name) => !name.startsWith('cache'));
  return names.sort().map((name) => {
    const file = path.join(root, name);
    const stats = fs.lstatSync(file, { bigint: true });
    const facts = [stats.ino, stats.mode, stats.uid, stats.gid, stats.ctimeNs].join(' ');
    return { name, facts, text: stats.isFile() ? fs.readFileSync(file, 'latin1') : undefined };
  });
}

/** A prediction says None where it cannot know a value. */
function withUnknowns(predicted) {
  if (!isMapping(predicted)) return predicted ?? expect.anything();
  return Object.fromEntries(Object.entries(predicted).map(([key, value]) => [key, withUnknowns(value)]));
}

function expectAgreement(predicted, real) {
  const hasChanges = Object.keys(real.changes).length > 0;
  expect(predicted.changes).toEqual({});
  expect(predicted.result).toBe(hasChanges ? null : real.result);
  expect(Object.keys(predicted.pchanges).length > 0).toBe(hasChanges);
  expect(real).not.toHaveProperty('pchanges');
  if (predicted.presult !== null) {
    expect(predicted.presult).toBe(real.result);
    expect(real.changes).toEqual(withUnknowns(predicted.pchanges));
  } else if (real.result) expect(real.changes).toMatchObject(withUnknowns(predicted.pchanges));
  else expect(Object.keys(real.changes)).toEqual(expect.arrayContaining(Object.keys(predicted.pchanges)));
}

let host;
beforeEach(() => (host = new ScratchHost()));
afterEach(() => host.remove());

test('every example is of a state that exists', () => {
  expect(stateFunctions.map(({ name }) => name)).toEqual(expect.arrayContaining(EXAMPLES.map(functionOf)));
});

describe.each(stateFunctions)('$name', ({ name, alwaysActs }) => {
  const examples = EXAMPLES.filter((example) => functionOf(example) === name);

  test('has an example', () => expect(examples).not.toEqual([]));

  for (const { state, outcome = 'succeeds with changes', after = [], served = {}, prepare, needsRoot } of examples) {
    const isSkipped = needsRoot && process.getuid() !== 0;
    (isSkipped ? test.skip : test)(`${state} ${outcome}${isSkipped ? ' (needs root)' : ''}`, async () => {
      for (const [file, text] of Object.entries(served)) host.write({ [`salt/${file}`]: text });
      if (prepare) execSync(prepare, { cwd: host.out });
      const states = [...after, state];

      const untouched = snapshot(host);
      const predicted = await host.predict(...states);
      expect(snapshot(host)).toEqual(untouched);

      const real = await host.apply(...states);
      expect(real.map(({ result }) => result)).toEqual([...after.map(() => true), outcome.startsWith('succeeds')]);
      expect(Object.keys(real.at(-1).changes).length > 0).toBe(outcome.endsWith('with changes'));
      expect(real.flatMap(({ warnings = [] }) => warnings).join()).not.toContain('has no argument');
      real.forEach((fields, index) => expectAgreement(predicted[index], fields));
      if (outcome.endsWith('without changes') && after.length === 0) expect(snapshot(host)).toEqual(untouched);
      if (alwaysActs) return;

      const converged = snapshot(host);
      const again = await host.apply(...states);
      expect(again).toMatchObject(real.map(({ result }) => ({ result })));
      expect(again.map(({ changes }) => changes)).toEqual(states.map(() => ({})));
      expect(snapshot(host)).toEqual(converged);
    });
  }
});
