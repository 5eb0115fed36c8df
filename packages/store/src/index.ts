export { copyToSharedStore, openSharedStore } from './on-demand';
export { backUpStore, restoreStore } from './sqlite/backup';
export { SqliteStore } from './sqlite/sqlite-store';
export { LONGEST_ABSENCE_MS, MOST_MASTERS } from './shared-store';
export type { FleetChanges, Hint, Letter, MasterCard, MasterRecord, Presence, Seat, SharedStore } from './shared-store';
export { KeysChangedError, StoreAwayError, THE_MASTER, WriteInDoubtError } from './store';
export type { Job, JobPage, KeyEdit, MinionData, OpenPart, Part, PartId, Store, StoredOffer } from './store';
export type { StoredMineEdit, StoredMineEntry, StoredRender } from './store';
