export interface CopiedTable {
  readonly name: string;
  /** The type that each column has in PostgreSQL. */
  readonly columns: Readonly<Record<string, 'bytea' | 'text' | 'bigint'>>;
  /** For the columns that SQLite lacks, what to select there. */
  readonly derived?: Readonly<Record<string, string>>;
  /** Puts the rows in the same order in both databases. */
  readonly order: string;
}

/** Every table of a SQLite store. Jobs come before what refers to them. */
export const COPIED_TABLES: readonly CopiedTable[] = [
  { name: 'keys', columns: { id: 'bytea', public_key: 'bytea', state: 'text' }, order: "id, state = 'denied'" },
  { name: 'minions', columns: { id: 'bytea', grains: 'bytea', pillar: 'bytea' }, order: 'id' },
  { name: 'mine', columns: { minion: 'bytea', name: 'bytea', sealed: 'bytea' }, order: 'minion, name' },
  {
    name: 'jobs',
    columns: { jid: 'text', origin: 'text', request: 'bytea', part_count: 'bigint' },
    derived: { part_count: '(SELECT count(*) FROM parts WHERE parts.jid = jobs.jid)' },
    order: 'jid',
  },
  {
    name: 'parts',
    columns: { jid: 'text', minion: 'bytea', outcome: 'text', ending: 'bytea', holder: 'text' },
    // No master has this id, so a running part goes to the one that its minion turns to, or else is lost.
    derived: { holder: "'sqlite'" },
    order: 'jid, minion',
  },
  { name: 'own_jids', columns: { jid: 'text', minion: 'bytea', own_jid: 'bytea' }, order: 'jid' },
  { name: 'offers', columns: { jid: 'text', until: 'bigint', sealed: 'bytea' }, order: 'jid' },
  {
    name: 'renders',
    columns: { jid: 'text', minion: 'bytea', name: 'bytea', target: 'bytea', sealed: 'bytea' },
    order: 'jid, minion, name',
  },
];

/** Each column as bytes, and a number as its digits. */
export type CopiedRow = readonly (Uint8Array | null)[];
