export { SqliteStore } from './sqlite/sqlite-store';
export type { Job, KeyEdit, MinionData, OpenPart, Part, PartId, Store } from './store';
