import { BrineError } from '@brine/core';

/** Each entry takes a store from one format to the next, and is never changed once released. */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE keys (
     id TEXT NOT NULL,
     public_key TEXT NOT NULL,
     state TEXT NOT NULL
   ) STRICT;
   CREATE UNIQUE INDEX keys_by_id ON keys (id, state = 'denied');
   CREATE INDEX keys_by_state ON keys (state);

   CREATE TABLE minions (
     id TEXT PRIMARY KEY,
     grains BLOB NOT NULL,
     pillar BLOB NOT NULL
   ) STRICT;

   CREATE TABLE mine (
     minion TEXT NOT NULL,
     name TEXT NOT NULL,
     sealed BLOB NOT NULL,
     PRIMARY KEY (minion, name)
   ) STRICT;

   CREATE TABLE jobs (
     jid TEXT PRIMARY KEY,
     origin TEXT NOT NULL,
     request BLOB NOT NULL
   ) STRICT;

   CREATE TABLE parts (
     jid TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
     minion TEXT NOT NULL,
     outcome TEXT,
     ending BLOB,
     PRIMARY KEY (jid, minion)
   ) STRICT;
   CREATE INDEX open_parts ON parts (minion) WHERE outcome IS NULL OR outcome = 'lost';

   CREATE TABLE own_jids (
     jid TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
     minion TEXT NOT NULL,
     own_jid TEXT NOT NULL,
     UNIQUE (minion, own_jid)
   ) STRICT;

   CREATE TABLE offers (
     jid TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
     until INTEGER NOT NULL,
     sealed BLOB NOT NULL
   ) STRICT;

   CREATE TABLE renders (
     jid TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
     minion TEXT NOT NULL,
     name TEXT NOT NULL,
     target TEXT,
     sealed BLOB NOT NULL,
     PRIMARY KEY (jid, minion, name)
   ) STRICT;
   CREATE INDEX renders_by_target ON renders (jid, minion, target);`,
];

export function assertReadable(format: number, newest = MIGRATIONS.length): void {
  if (format <= newest) return;
  throw new BrineError(`it has format ${format}, and this release of Brine reads formats up to ${newest}`);
}
