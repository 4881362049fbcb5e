-- All that stays of an erased person: the SHA-256 of the organisation's key and their id.
create table tombstones (
  org text collate "C" not null references organisations on delete cascade,
  hash text collate "C" not null,
  managed_by text not null,
  -- When the id was put again. Only what happened later counts.
  returned_micros bigint,
  primary key (org, hash)
);

-- Erasures that have yet to reach the warehouse, the cache and the stream. Without a person, it is the whole
-- organisation, so there is no foreign key.
create table pending_erasures (
  id bigint generated always as identity primary key,
  org text collate "C" not null,
  person text collate "C",
  access_version bigint not null default 0,
  notes jsonb not null default '[]'
);

-- What an identity provider said of a person beyond their record. It goes when they are erased.
create table scim_users (
  org text collate "C" not null references organisations on delete cascade,
  id text collate "C" not null,
  user_name text not null,
  attributes jsonb not null,
  primary key (org, id),
  foreign key (org, id) references people on delete cascade
);
create unique index scim_users_by_name on scim_users (org, lower(user_name));
