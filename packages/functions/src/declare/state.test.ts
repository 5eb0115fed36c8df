import { dict } from '@brine/core';
import { otherNamed, required, text } from './parameters';
import { alreadyRight, cannot } from './plan';
import { defineState } from './state';

const declaration = {
  name: 'app.running',
  summary: '',
  parameters: { name: required(text, '') },
  plan: ({ name }) => alreadyRight(name),
};

test('a plan and a reaction both get checked arguments', () => {
  const state = defineState({ ...declaration, react: ({ name }) => cannot(name) });
  expect(state.plan(dict({ name: 80 }), {})).toEqual({ kind: 'right', comment: '80' });
  expect(state.react(dict({ name: 80 }), {})).toEqual({ kind: 'cannot', comment: '80' });
  expect(() => state.plan(dict({ name: [] }), {})).toThrow('must be text');
});

test('a state is open-ended when it gathers other arguments', () => {
  const gathering = defineState({ ...declaration, parameters: { others: otherNamed('') } });
  expect([defineState(declaration).openEnded, gathering.openEnded]).toEqual([false, true]);
});
