export { fleet, matches, minion } from './fleet';
export { lastHighstates } from './highstates';
export { history } from './history';
export { job } from './job';
export { run } from './run';
