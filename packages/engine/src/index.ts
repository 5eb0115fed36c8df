export type { RunOptions, RunReport } from './options';
export { runCatalog } from './run';
