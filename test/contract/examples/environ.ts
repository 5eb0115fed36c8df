import type { Example } from '../example';

export const examples: Example[] = [
  { state: 'environ.setenv {name: DEPLOY_STAGE, value: canary}' },
  { state: 'environ.setenv {value: {DEPLOY_STAGE: False}, false_unsets: True}', outcome: 'succeeds without changes' },
  { state: 'environ.setenv {name: A=B, value: c}', outcome: 'fails without changes' },
];
