-- An organisation's latest full sync. Starting another replaces it.
create table full_syncs (
  org text collate "C" primary key references organisations on delete cascade,
  id text collate "C" not null,
  round integer not null,
  state text not null,
  started_at timestamptz not null,
  -- The versions at the start: a row with a later one was changed while the sync ran.
  access_version bigint not null,
  items_version bigint not null,
  -- Counts by kind. `held` has only the kinds that the sync covers.
  held jsonb not null,
  removed jsonb not null
);

-- The records that a sync has sent. They are apart from the catalog, so that marking one raises no version.
-- A full sync updates every row; with room in each page and no index on `round`, that touches no index.
create table synced_records (
  org text collate "C" not null references organisations on delete cascade,
  kind text collate "C" not null,
  id text collate "C" not null,
  -- That of the latest full sync that had started when the record was last sent; 0 before the first.
  -- Null for what an identity provider provisions, which no full sync removes.
  round integer,
  -- The access version at which a full sync deactivated the person.
  deactivated_version bigint,
  primary key (org, kind, id)
) with (fillfactor = 50);
