export type { DelayedCallback, DelayedScope, RunScope, RunContext, RunOptions, RunReport } from './options';
export { runCatalog } from './run';
export { checkTransformed } from './transformed';
