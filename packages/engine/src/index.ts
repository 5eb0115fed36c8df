export type { RunContext, RunOptions, RunReport } from './options';
export { runCatalog } from './run';
