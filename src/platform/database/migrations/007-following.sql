-- Follows are rows of `marks`, whose primary key leads from the follower. This leads from the followed.
create index marks_followers on marks (org, target, person) where kind = 'followedPerson' and present;

-- A short post's space, author and time are its row of `items`. Deleting a post removes its text.
create table posts (
  org text collate "C" not null references organisations on delete cascade,
  id text collate "C" not null,
  body text not null,
  primary key (org, id)
);

-- What timelines are made of: the pages, questions, answers and posts of the last 30 days. A row never changes what it
-- says. When an answer moves or a page gets another author there is a new row, and readers skip the one that is untrue.
create table timeline_entries (
  id bigint generated always as identity primary key,
  org text collate "C" not null references organisations on delete cascade,
  item text collate "C" not null,
  -- Empty, unless the entry is an answer to the item.
  answer text collate "C" not null,
  author text collate "C" not null,
  at timestamptz not null,
  -- Not yet fanned out.
  pending boolean not null default true,
  -- Its author had too many followers, so it is in the organisation's list and not in theirs.
  broadcast boolean not null default false,
  unique (org, item, answer, author, at)
);
create index timeline_entries_of_author on timeline_entries (org, author, at, id);
create index timeline_entries_broadcast on timeline_entries (org, at, id) where broadcast;
create index timeline_entries_age on timeline_entries (at);
