import { dict } from '@brine/core';
import { pureFunctions } from '@brine/functions';
import { hostFunctions } from '@brine/modules';
import { minionFunctions } from '../../packages/minion/src/functions';

const all = [...pureFunctions, ...hostFunctions, ...minionFunctions];
const acting = all.filter(({ onlyLooks }) => !onlyLooks);
const canPlan = ({ parameters }) => 'test' in parameters;

// With no context, a function that got as far as running could touch nothing.
const invoke = (declared, kwargs) => declared.invoke({ fun: declared.name, args: [], kwargs }, undefined);

test.each(acting.filter((declared) => !canPlan(declared)))('$name refuses a dry run', (declared) => {
  for (const test of [true, 1, 'True', 'Ture'])
    expect(() => invoke(declared, dict({ test }))).toThrow('refuses test=True and was not run');
});

test('only the functions that run states take test themselves', () => {
  const others = acting.filter((declared) => canPlan(declared) && !declared.name.startsWith('state.'));
  expect(others.map(({ name }) => name)).toEqual([]);
});

test('commands, writes and requests count as acting', () => {
  const names = ['cmd.run', 'cmd.retcode', 'cp.get_template', 'grains.setval', 'http.query', 'state.disable'];
  expect(acting.map(({ name }) => name)).toEqual(expect.arrayContaining(names));
});
