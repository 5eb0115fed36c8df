import fs from 'node:fs';
import path from 'node:path';
import { stateFunctions } from '@brine/modules';
import { reasonAgainstScratchRoot } from '../support/scratch-root';
import { inFolder, onScratchRoot } from './stages';

const folder = path.join(__dirname, 'examples');
const EXAMPLES = fs.readdirSync(folder).flatMap((file) => jest.requireActual(path.join(folder, file)).examples);

const functionOf = ({ state }) => state.split(' ')[0];
const forecastOf = ({ presult, pchanges }) => ({ presult, pchanges });
const isMapping = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/** Any value that is there, of which None is one. */
const anyValue = { asymmetricMatch: (real) => real !== undefined };

/** A prediction says None where it cannot know a value. */
function withUnknowns(predicted) {
  if (!isMapping(predicted)) return predicted ?? anyValue;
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
afterEach(async () => {
  await host?.remove();
  host = undefined;
});

function reasonToSkip({ system, needsRoot }) {
  if (system) return reasonAgainstScratchRoot(...system.programs);
  return needsRoot && process.getuid() !== 0 ? 'needs root' : undefined;
}

test('every example is of a state that exists', () => {
  expect(stateFunctions.map(({ name }) => name)).toEqual(expect.arrayContaining(EXAMPLES.map(functionOf)));
});

describe.each(stateFunctions)('$name', ({ name, alwaysActs }) => {
  const examples = EXAMPLES.filter((example) => functionOf(example) === name);

  test('has an example', () => expect(examples).not.toEqual([]));

  for (const example of examples) {
    const { state, outcome = 'succeeds with changes', after = [] } = example;
    const skip = reasonToSkip(example);
    (skip ? test.skip : test)(`${state} ${outcome}${skip ? ` (${skip})` : ''}`, async () => {
      host = example.system ? await onScratchRoot(example) : inFolder(example);
      await host.prepare();
      const states = [...after, state];

      const untouched = await host.snapshot();
      const predicted = await host.predict(...states);
      // A prediction that varied would make every plan stale. On a scratch root, asking again costs a process.
      if (!example.system) expect((await host.predict(...states)).map(forecastOf)).toEqual(predicted.map(forecastOf));
      expect(await host.snapshot()).toEqual(untouched);

      const real = await host.apply(...states);
      expect(real.map(({ result }) => result)).toEqual([...after.map(() => true), outcome.startsWith('succeeds')]);
      expect(Object.keys(real.at(-1).changes).length > 0).toBe(outcome.endsWith('with changes'));
      expect(real.flatMap(({ warnings = [] }) => warnings).join()).not.toContain('has no argument');
      real.forEach((fields, index) => expectAgreement(predicted[index], fields));
      if (outcome.endsWith('without changes') && after.length === 0) expect(await host.snapshot()).toEqual(untouched);
      if (alwaysActs) return;

      const converged = await host.snapshot();
      const again = await host.apply(...states);
      expect(again).toMatchObject(real.map(({ result }) => ({ result })));
      expect(again.map(({ changes }) => changes)).toEqual(states.map(() => ({})));
      expect(await host.snapshot()).toEqual(converged);
    });
  }
});
