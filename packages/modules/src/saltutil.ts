import { alreadyRight, anything, defineState, optional, type DeclaredStateFunction } from '@brine/functions';

const unused = optional(anything, 'Makes no difference.');

export const saltutilStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'saltutil.sync_all',
    aliases: ['saltutil.sync_modules', 'saltutil.sync_states', 'saltutil.sync_grains', 'saltutil.sync_utils'],
    summary: "Is always right, since a site's own modules reach every job as it starts.",
    parameters: { name: unused, refresh: unused },
    refuses: ['extmod_whitelist', 'extmod_blacklist'],
    plan: () => alreadyRight('No updates to sync'),
  }),
];
