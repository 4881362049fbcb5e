create table installation (
  name text primary key,
  value text not null
);

-- `org` is a random key. The other stores use it too, so an id that is used again inherits nothing.
create table organisations (
  org text collate "C" primary key,
  id text collate "C" not null unique,
  name text not null,
  settings jsonb not null default '{}'
);

-- One row per scope, so that a long page sync never holds up a revoke.
create table versions (
  org text collate "C" not null references organisations on delete cascade,
  scope text collate "C" not null,
  version bigint not null,
  primary key (org, scope)
) with (fillfactor = 50);

-- Catalog rows are marked deleted and stay, so that other processes see the deletion as a change.
-- Only an erasure removes rows, and it makes every process read the organisation afresh.
create table people (
  org text collate "C" not null references organisations on delete cascade,
  id text collate "C" not null,
  name text not null,
  email text,
  admin boolean not null,
  guest boolean not null,
  bot boolean not null,
  active boolean not null,
  deleted boolean not null,
  version bigint not null,
  primary key (org, id)
);
create index people_changes on people (org, version, id);

create table groups (
  org text collate "C" not null references organisations on delete cascade,
  id text collate "C" not null,
  name text not null,
  deleted boolean not null,
  version bigint not null,
  primary key (org, id)
);

create table memberships (
  org text collate "C" not null references organisations on delete cascade,
  group_id text collate "C" not null,
  member text collate "C" not null,
  present boolean not null,
  version bigint not null,
  primary key (org, group_id, member)
);
create index memberships_of_member on memberships (org, member) include (group_id) where present;
create index memberships_changes on memberships (org, version);

create table spaces (
  org text collate "C" not null references organisations on delete cascade,
  id text collate "C" not null,
  name text not null,
  grants jsonb not null,
  deleted boolean not null,
  version bigint not null,
  primary key (org, id)
);
create index spaces_changes on spaces (org, version);

-- Spaces, authors and parents have no foreign keys: they may arrive later.
create table items (
  org text collate "C" not null references organisations on delete cascade,
  ref text collate "C" not null,
  kind text collate "C" generated always as (split_part(ref, ':', 1)) stored,
  title text not null,
  url text not null,
  space text collate "C" not null,
  author text collate "C" not null,
  parent text collate "C",
  restricted_to text[],
  topics text[] not null,
  status text not null,
  deleted boolean not null,
  created_at timestamptz not null,
  updated_at timestamptz not null,
  version bigint not null,
  primary key (org, ref)
);
create index items_changes on items (org, version, ref);
create index items_recent on items (org, kind, updated_at, ref) where status = 'current' and not deleted;
create index items_recent_in_space on items (org, kind, space, updated_at, ref)
  where status = 'current' and not deleted;
create index items_by_topic on items using gin (topics) where cardinality(topics) > 0;

-- What a person has hidden or follows.
create table marks (
  org text collate "C" not null references organisations on delete cascade,
  person text collate "C" not null,
  kind text collate "C" not null,
  target text collate "C" not null,
  present boolean not null,
  version bigint not null,
  primary key (org, person, kind, target)
);
create index marks_changes on marks (org, version);

-- Only the SHA-256 of a secret is kept.
create table credentials (
  hash text collate "C" primary key,
  org text collate "C" not null references organisations on delete cascade,
  kind text not null,
  scope text not null,
  person text collate "C",
  created_at timestamptz not null,
  expires_at timestamptz
);
create index credentials_of_person on credentials (org, person);
create index credentials_expiry on credentials (expires_at);

create table likes (
  org text collate "C" not null references organisations on delete cascade,
  person text collate "C" not null,
  item text collate "C" not null,
  liked boolean not null,
  micros bigint not null,
  version bigint not null default 0,
  primary key (org, person, item)
);
create index likes_changes on likes (org, version);

-- What a process keeps in memory about each caller, under the version of the scope `marks`.
create view marks_and_likes as
select org, person, kind, target, present, version from marks
union all
select org, person, 'liked', item, liked, version from likes;

create table comments (
  org text collate "C" not null references organisations on delete cascade,
  item text collate "C" not null,
  position bigint generated always as identity,
  id text collate "C" not null,
  author text collate "C" not null,
  body text not null,
  created_at timestamptz not null,
  primary key (org, item, position)
);

-- When each event that has an id and no time was first reported. `key` is a hash of its type, item, person and id.
create table event_arrivals (
  org text collate "C" not null references organisations on delete cascade,
  key text collate "C" not null,
  micros bigint not null,
  created_at timestamptz not null default now(),
  primary key (org, key)
);

-- Organisations whose lists are out of date. An idle organisation has no row, and so costs nothing.
create table stale_rankings (
  org text collate "C" primary key,
  revision bigint generated by default as identity,
  claimed_until timestamptz
);

create table outbox (
  id bigint generated always as identity primary key,
  topic text not null,
  key text not null,
  value text not null
);

-- The embedded stream. With Kafka these two stay empty.
create table stream_messages (
  topic text collate "C" not null,
  position bigint generated always as identity,
  value text not null,
  created_at timestamptz not null default now(),
  primary key (topic, position)
);

create table stream_offsets (
  topic text collate "C" not null,
  consumer text collate "C" not null,
  position bigint not null,
  primary key (topic, consumer)
);

create table rejected_messages (
  topic text not null,
  position text not null,
  reason text not null,
  value bytea not null,
  created_at timestamptz not null default now(),
  primary key (topic, position)
);
