import type { Example } from '../example';

export const examples: Example[] = [
  { state: 'saltutil.sync_all {refresh: true}', outcome: 'succeeds without changes' },
];
