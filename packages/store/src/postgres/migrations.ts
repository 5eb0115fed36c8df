/**
 * Each entry takes a store from one format to the next, and is never changed once released. Ids and names are bytea,
 * which holds NUL and sorts the same in every locale.
 */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE cluster (
     is_only boolean PRIMARY KEY DEFAULT true CHECK (is_only),
     format integer NOT NULL,
     public_key bytea
   );
   INSERT INTO cluster (format) VALUES (0);

   CREATE TABLE keys (
     id bytea NOT NULL,
     public_key bytea NOT NULL,
     state text NOT NULL
   );
   CREATE UNIQUE INDEX keys_by_id ON keys (id, (state = 'denied'));
   CREATE INDEX keys_by_state ON keys (state);

   CREATE TABLE minions (
     id bytea PRIMARY KEY,
     grains bytea NOT NULL,
     pillar bytea NOT NULL,
     size bigint GENERATED ALWAYS AS (100 + length(grains) + length(pillar)) STORED
   );

   -- A name may be longer than an index allows.
   CREATE TABLE mine (
     minion bytea NOT NULL,
     name bytea NOT NULL,
     sealed bytea NOT NULL,
     size bigint GENERATED ALWAYS AS (150 + length(name) + length(sealed)) STORED
   );
   CREATE UNIQUE INDEX mine_by_name ON mine (minion, sha256(name));

   CREATE TABLE jobs (
     jid text COLLATE "C" PRIMARY KEY,
     origin text NOT NULL,
     request bytea NOT NULL,
     patience_ms bigint,
     part_count integer NOT NULL,
     size bigint GENERATED ALWAYS AS (120 + length(request)) STORED
   );

   -- It has no foreign key, which would cost a query for each minion of a job.
   CREATE TABLE parts (
     jid text COLLATE "C" NOT NULL,
     minion bytea NOT NULL,
     outcome text,
     ending bytea,
     holder text,
     size bigint GENERATED ALWAYS AS (150 + 2 * length(minion) + coalesce(length(ending), 0)) STORED,
     PRIMARY KEY (jid, minion)
   ) WITH (autovacuum_vacuum_scale_factor = 0.02);
   CREATE INDEX open_parts ON parts (minion) WHERE outcome IS NULL OR outcome = 'lost';

   CREATE TABLE own_jids (
     jid text COLLATE "C" PRIMARY KEY REFERENCES jobs ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
     minion bytea NOT NULL,
     own_jid bytea NOT NULL,
     UNIQUE (minion, own_jid)
   );

   CREATE TABLE offers (
     jid text COLLATE "C" PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
     until bigint NOT NULL,
     sealed bytea NOT NULL,
     size bigint GENERATED ALWAYS AS (100 + length(sealed)) STORED
   );

   CREATE TABLE renders (
     jid text COLLATE "C" NOT NULL REFERENCES jobs ON DELETE CASCADE,
     minion bytea NOT NULL,
     name bytea NOT NULL,
     target bytea,
     sealed bytea NOT NULL,
     size bigint GENERATED ALWAYS AS (200 + length(name) + length(sealed)) STORED
   );
   CREATE UNIQUE INDEX renders_by_name ON renders (jid, minion, sha256(name));

   -- The sum of every size above. Each backend adds to a row of its own, so that no writer waits for another.
   CREATE TABLE usage (
     backend integer PRIMARY KEY,
     bytes bigint NOT NULL
   );
   CREATE FUNCTION tally() RETURNS trigger LANGUAGE plpgsql AS $$
     DECLARE growth bigint := 0;
     BEGIN
       IF TG_OP <> 'DELETE' THEN growth := (SELECT coalesce(sum(size), 0) FROM added); END IF;
       IF TG_OP <> 'INSERT' THEN growth := growth - (SELECT coalesce(sum(size), 0) FROM removed); END IF;
       IF growth <> 0 THEN
         INSERT INTO brine.usage VALUES (pg_backend_pid(), growth)
         ON CONFLICT (backend) DO UPDATE SET bytes = usage.bytes + growth;
       END IF;
       RETURN NULL;
     END $$;
   DO $$
     DECLARE
       sized text;
       template text := 'CREATE TRIGGER tally_%1$s AFTER %1$s ON %2$I REFERENCING %3$s EXECUTE FUNCTION tally()';
     BEGIN
       FOREACH sized IN ARRAY ARRAY['minions', 'mine', 'jobs', 'parts', 'offers', 'renders'] LOOP
         EXECUTE format(template, 'insert', sized, 'NEW TABLE added');
         EXECUTE format(template, 'update', sized, 'NEW TABLE added OLD TABLE removed');
         EXECUTE format(template, 'delete', sized, 'OLD TABLE removed');
       END LOOP;
     END $$;

   CREATE SEQUENCE tickets;
   CREATE TABLE presence (
     minion bytea PRIMARY KEY,
     master text NOT NULL,
     ticket bigint NOT NULL,
     is_connected boolean NOT NULL
   );

   CREATE TABLE changes (
     kind text NOT NULL,
     minion bytea NOT NULL,
     serial bigserial UNIQUE,
     changed_at timestamptz NOT NULL DEFAULT now(),
     PRIMARY KEY (kind, minion)
   );

   CREATE SEQUENCE seats AS integer;
   CREATE TABLE masters (
     id text PRIMARY KEY,
     name bytea NOT NULL,
     version bytea NOT NULL,
     seat integer NOT NULL,
     seated_at timestamptz NOT NULL DEFAULT now(),
     seen_at timestamptz NOT NULL DEFAULT now(),
     gone_at timestamptz
   );

   CREATE UNLOGGED TABLE letters (
     recipient integer NOT NULL,
     serial bigserial,
     sender integer NOT NULL,
     sealed bytea NOT NULL,
     PRIMARY KEY (recipient, serial)
   );

   CREATE TABLE notes (
     name bytea PRIMARY KEY,
     version bigint NOT NULL,
     bytes bytea NOT NULL
   );

   -- What is sealed does not compress, so trying only takes time.
   ALTER TABLE letters ALTER sealed SET STORAGE EXTERNAL;
   ALTER TABLE renders ALTER sealed SET STORAGE EXTERNAL;
   ALTER TABLE mine ALTER sealed SET STORAGE EXTERNAL;
   ALTER TABLE minions ALTER pillar SET STORAGE EXTERNAL;`,
];
