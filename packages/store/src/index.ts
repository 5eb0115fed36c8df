export { backUpStore, restoreStore } from './sqlite/backup';
export { SqliteStore } from './sqlite/sqlite-store';
export { THE_MASTER } from './store';
export type { Job, JobPage, KeyEdit, MinionData, OpenPart, Part, PartId, Store, StoredOffer } from './store';
export type { StoredMineEdit } from './store';
