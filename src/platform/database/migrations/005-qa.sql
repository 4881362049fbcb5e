-- A question's title, space and topics are its row of `items`: deleted when it is deleted, archived when it is merged.
create table questions (
  org text collate "C" not null references organisations on delete cascade,
  id text collate "C" not null,
  accepted_answer text collate "C",
  -- Answers that are not deleted.
  answer_count integer not null default 0,
  closed_at timestamptz,
  close_reason text,
  duplicate_of text collate "C",
  -- Always the end of a chain of merges.
  merged_into text collate "C",
  active_at timestamptz not null,
  -- `stamp` rises with every change. `content_stamp` is the last one that was more than a change of scores.
  stamp bigint not null default 1,
  content_stamp bigint not null default 1,
  primary key (org, id)
) with (fillfactor = 80);
create index questions_merged on questions (org, merged_into) where merged_into is not null;
create index items_newest_questions on items (org, created_at, ref)
  where kind = 'question' and status = 'current' and not deleted;

-- The text and totals of questions and answers. A question's own post has the question's id and the number 0.
create table qa_posts (
  org text collate "C" not null references organisations on delete cascade,
  question text collate "C" not null,
  id text collate "C" not null,
  -- Answers count from 1 within their question, and a number is never used twice.
  number integer not null,
  -- Null for an imported post without an owner, and once the author is erased.
  author text collate "C",
  body text not null,
  revision integer not null default 1,
  -- As of the last recount: the rows of `votes`, plus the anonymous votes, which have no rows.
  up integer not null default 0,
  down integer not null default 0,
  anonymous_up integer not null default 0,
  anonymous_down integer not null default 0,
  deleted boolean not null default false,
  deleted_by_author boolean not null default false,
  created_at timestamptz not null,
  edited_at timestamptz,
  primary key (org, question, id),
  unique (org, id)
) with (fillfactor = 90);
create index qa_posts_of_author on qa_posts (org, author, created_at, id);
create index qa_posts_deleted on qa_posts (org, created_at, id) where deleted;

-- Filled from a post's first edit on, which also records the original.
create table post_revisions (
  org text collate "C" not null references organisations on delete cascade,
  post text collate "C" not null,
  revision integer not null,
  editor text collate "C",
  title text,
  topics text[],
  body text not null,
  created_at timestamptz not null,
  primary key (org, post, revision)
);
create index post_revisions_of_editor on post_revisions (org, editor);

-- A merge changes the question of a post, and its votes follow.
create table votes (
  org text collate "C" not null,
  question text collate "C" not null,
  post text collate "C" not null,
  person text collate "C" not null,
  dir smallint not null check (dir between -1 and 1),
  -- The direction that the post's totals include so far.
  counted smallint not null default 0,
  primary key (org, question, post, person),
  foreign key (org, question, post) references qa_posts on update cascade on delete cascade
) with (fillfactor = 70);
create index votes_of_person on votes (org, person, question);

-- The stamp rises with each vote, so that one lookup tells a process whether it knows a person's votes.
create table voters (
  org text collate "C" not null references organisations on delete cascade,
  person text collate "C" not null,
  stamp bigint not null,
  primary key (org, person)
) with (fillfactor = 70);

-- One line per post and reason, so that it explains every point and names no voter.
create table reputation_ledger (
  org text collate "C" not null references organisations on delete cascade,
  post text collate "C" not null,
  reason text collate "C" not null,
  person text collate "C" not null,
  position bigint generated always as identity,
  count integer not null,
  points integer not null,
  changed_at timestamptz not null,
  primary key (org, post, reason)
) with (fillfactor = 80);
create index reputation_of_person on reputation_ledger (org, person, position);

-- Only questions that are neither deleted nor merged.
create table question_topics (
  org text collate "C" not null references organisations on delete cascade,
  question text collate "C" not null,
  topic text collate "C" not null,
  space text collate "C" not null,
  created_at timestamptz not null,
  primary key (org, question, topic)
);
create index question_topics_newest on question_topics (org, topic, created_at, question) include (space);

-- The old name of a renamed or merged topic leads to the present one.
create table topic_aliases (
  org text collate "C" not null references organisations on delete cascade,
  alias text collate "C" not null,
  topic text collate "C" not null,
  primary key (org, alias)
);

-- Votes to close an open question, or to reopen a closed one.
create table close_votes (
  org text collate "C" not null references organisations on delete cascade,
  question text collate "C" not null,
  person text collate "C" not null,
  reason text,
  duplicate_of text collate "C",
  primary key (org, question, person)
);

-- Open flags. Resolving one removes it and leaves an audit entry.
create table flags (
  org text collate "C" not null references organisations on delete cascade,
  post text collate "C" not null,
  person text collate "C" not null,
  reason text not null,
  created_at timestamptz not null,
  primary key (org, post, person)
);

create table notifications (
  org text collate "C" not null references organisations on delete cascade,
  person text collate "C" not null,
  position bigint generated always as identity,
  kind text not null,
  post text collate "C" not null,
  comment text collate "C",
  actor text collate "C",
  read boolean not null default false,
  created_at timestamptz not null,
  primary key (org, person, position)
);
create index notifications_unread on notifications (org, person) where not read;
create index notifications_of_post on notifications (org, post);

create table idempotency_keys (
  org text collate "C" not null references organisations on delete cascade,
  person text collate "C" not null,
  key text collate "C" not null,
  fingerprint text not null,
  created_id text not null,
  created_at timestamptz not null default now(),
  primary key (org, person, key)
);
create index idempotency_keys_age on idempotency_keys (created_at);

-- A comment on a question or an answer has the question as its item, and names the post.
alter table comments add column post text collate "C", add column edited_at timestamptz;
create unique index comments_by_id on comments (org, id);
create index comments_of_post on comments (org, post, position) where post is not null;
