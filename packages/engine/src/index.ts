export type { DelayedCallback, DelayedScope, RunScope, RunContext, RunOptions, RunReport } from './options';
export { Outliner } from './outliner';
export { runCatalog } from './run';
export { checkTransformed } from './transformed';
export { fillSlots, hasSlots } from './slots';
export { passOver, prepareTask, refusedArguments, type Task } from './task';
