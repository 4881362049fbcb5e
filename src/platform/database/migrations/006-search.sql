-- One row per question or page. One that is gone keeps a row without terms, so that processes see the change.
create table search_documents (
  org text collate "C" not null references organisations on delete cascade,
  ref text collate "C" not null,
  -- Counts from 0 within the organisation, and names the document in postings.
  number integer not null,
  version bigint not null,
  space text collate "C" not null,
  topics text[] not null,
  -- Multiplies the relevance; 0 once the item is gone.
  boost float8 not null,
  -- The title and the content stamp from which the terms were made, and the version that wrote them.
  title text not null,
  content_stamp bigint not null,
  terms_version bigint not null,
  -- Between spaces, with one character of `impacts` each.
  terms text not null,
  impacts text not null,
  -- A new title that has not been compared with earlier questions yet.
  unchecked boolean not null,
  -- The title's vector, one signed byte per dimension, in base64.
  meaning text,
  meaning_model text,
  primary key (org, ref)
);
create unique index search_documents_numbers on search_documents (org, number);
create index search_documents_changes on search_documents (org, version);
create index search_documents_unchecked on search_documents (org, number) where unchecked;
create index search_documents_without_meaning on search_documents (org, number)
  where meaning is null and boost > 0 and ref like 'question:%';

-- The inverted index. A block covers 4,096 document numbers, so an edit never rewrites a whole list.
create table search_postings (
  org text collate "C" not null references organisations on delete cascade,
  -- A letter for the field, then the word.
  term text collate "C" not null,
  block integer not null,
  -- Each is a document's number times 64, plus the term's impact in it.
  entries integer[] not null,
  size integer generated always as (cardinality(entries)) stored,
  primary key (org, term, block)
) with (fillfactor = 80);
alter table search_postings alter entries set storage external;

-- The moderators' queue, and its past: a pair is decided once it is dismissed or merged.
create table duplicate_pairs (
  org text collate "C" not null references organisations on delete cascade,
  question text collate "C" not null,
  original text collate "C" not null,
  space text collate "C" not null,
  similarity float8 not null,
  dismissed boolean not null default false,
  primary key (org, question, original)
);
