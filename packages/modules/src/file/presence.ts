import { dict } from '@brine/core';
import { alreadyRight, cannot, defineState, required, text } from '@brine/functions';
import { absolutePath, targetAt } from '../host/paths';
import { needs } from '../plans';
import { isMissing } from './ahead';

const parameters = { name: required(text, 'The path. A link counts if what it leads to exists.') };

export const exists = defineState({
  name: 'file.exists',
  summary: 'Fails unless something is at a path. It changes nothing.',
  parameters,
  async plan({ name }, { foresight }) {
    const path = await absolutePath(name);
    if (targetAt(path) && !foresight.isRemoved(path)) return alreadyRight(`Path ${name} exists`);
    return needs([{ kind: 'path', name: path }], { comment: `Path ${name} would exist`, changes: dict() });
  },
});

export const missing = defineState({
  name: 'file.missing',
  summary: 'Fails if something is at a path. It changes nothing.',
  parameters,
  plan: async ({ name }, context) =>
    (await isMissing(name, context))
      ? alreadyRight(`Path ${name} is missing`)
      : cannot(`Specified path ${name} exists`),
});
