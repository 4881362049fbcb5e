-- Only its manager changes a record, so that neither side undoes the other's revoke.
alter table people add column managed_by text not null default 'wiki';
alter table groups add column managed_by text not null default 'wiki';
alter table spaces add column managed_by text not null default 'wiki';

create index people_by_name on people (org, (lower(name) collate "C"), id);
create index items_restricted on items (org, ref) where restricted_to is not null;

alter table credentials add column name text;
-- Revoking a leaked key must also end the tokens that were made with it.
alter table credentials add column made_with text collate "C" references credentials on delete cascade;
create index credentials_made_with on credentials (made_with) where made_with is not null;

-- Restrictions set in Foyer. They hold beside the wiki's, which are in `items`.
create table page_restrictions (
  org text collate "C" not null references organisations on delete cascade,
  ref text collate "C" not null,
  subjects text[] not null,
  primary key (org, ref)
);

-- Times come from the database, the one clock that all processes share.
create table audit_entries (
  org text collate "C" not null references organisations on delete cascade,
  at timestamptz(3) not null default statement_timestamp(),
  id bigint generated always as identity,
  actor_kind text not null,
  actor_id text collate "C",
  key_name text,
  action text collate "C" not null,
  target text collate "C" not null,
  before jsonb,
  after jsonb,
  primary key (org, at, id)
);
create index audit_by_target on audit_entries (org, target, at, id);
create index audit_by_actor on audit_entries (org, actor_id, at, id);
create index audit_by_kind on audit_entries (org, split_part(action, '.', 1), at, id);
