export { SqliteStore } from './sqlite/sqlite-store';
export type { Job, KeyEdit, MinionData, OpenPart, Part, Store } from './store';
