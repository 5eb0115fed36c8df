import { optional, text } from '@brine/functions';
import { transformListTask } from '../render/tasks';
import { defineQueryRunner } from './context';

export const transformRunners = [
  defineQueryRunner({
    name: 'transforms.list',
    summary: 'The catalog transforms in the order in which they run, each with its stage and types.',
    parameters: {
      saltenv: optional(text, 'The environment whose transforms are listed beside those of base.', 'base'),
    },
    run: ({ saltenv }, { renderers, sources }) =>
      renderers.run(transformListTask(saltenv, sources.newest), { isOpen: true }),
  }),
];
