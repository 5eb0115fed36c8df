import { readlinkSync } from 'node:fs';
import { defineQuery, required, text, type HostFunction } from '@brine/functions';
import { entryAt } from './host/paths';

export const alternativesFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'alternatives.show_current',
    summary: 'Returns the path that an alternative now leads to, or False when there is no such alternative.',
    parameters: { name: required(text, 'The name of the alternative, such as editor.') },
    run({ name }) {
      const link = `/etc/alternatives/${name}`;
      return !name.includes('/') && entryAt(link)?.isSymbolicLink() ? readlinkSync(link) : false;
    },
  }),
];
