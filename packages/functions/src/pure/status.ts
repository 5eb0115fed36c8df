import { strftime } from '@brine/render';
import { definePure } from '../declare/define';
import { optional, text } from '../declare/parameters';

export const statusFunctions = [
  definePure({
    name: 'status.time',
    summary: 'Gives the local time.',
    volatile: true,
    parameters: { format: optional(text, 'The form, as for `strftime`.', '%A, %d. %B %Y %I:%M%p') },
    run: ({ format }) => strftime(new Date(), format),
  }),
];
