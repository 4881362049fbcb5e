-- `formula` holds only the ranking settings in which the trial differs from the organisation's.
create table experiments (
  org text collate "C" not null references organisations on delete cascade,
  id text collate "C" not null,
  position bigint generated always as identity,
  name text not null,
  percent integer not null,
  formula jsonb not null,
  started_at timestamptz not null,
  ended_at timestamptz,
  primary key (org, id)
);
create unique index experiments_running on experiments (org) where ended_at is null;

-- A change to a page changes who may open the pages below it.
create index items_children on items (org, parent) where parent is not null;

create index people_bots on people (org) where bot;
