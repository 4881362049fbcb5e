-- The views over these tables are in src/analytics/sql/views.ts, because an analyst gets a narrowed set of the same.

-- Each process counts for a few seconds and then inserts a batch. A batch that is sent twice counts once.
CREATE TABLE IF NOT EXISTS home_impressions (
  org LowCardinality(String),
  at DateTime('UTC'),
  batch UInt64,
  person String,
  -- Empty outside an experiment.
  experiment LowCardinality(String),
  trial Bool,
  -- Responses of the home page.
  impressions UInt32
)
ENGINE = ReplacingMergeTree
PARTITION BY toYYYYMM(at)
ORDER BY (org, at, batch, person);

-- How many of a batch's responses held the item.
CREATE TABLE IF NOT EXISTS home_entries (
  org LowCardinality(String),
  at DateTime('UTC'),
  batch UInt64,
  item String,
  shown UInt32
)
ENGINE = ReplacingMergeTree
PARTITION BY toYYYYMM(at)
ORDER BY (org, at, batch, item);

-- `at` is the hour, so a double click counts once.
CREATE TABLE IF NOT EXISTS home_clicks (
  org LowCardinality(String),
  at DateTime('UTC'),
  person String,
  item String,
  experiment LowCardinality(String),
  trial Bool
)
ENGINE = ReplacingMergeTree
PARTITION BY toYYYYMM(at)
ORDER BY (org, at, person, item, experiment);

CREATE TABLE IF NOT EXISTS empty_searches (
  org LowCardinality(String),
  at DateTime('UTC'),
  person String,
  words String
)
ENGINE = ReplacingMergeTree
PARTITION BY toYYYYMM(at)
ORDER BY (org, at, words, person);

-- Whoever has loaded the home page while not marked as a bot.
CREATE TABLE IF NOT EXISTS home_visitors (org LowCardinality(String), person String)
ENGINE = ReplacingMergeTree
ORDER BY (org, person);

CREATE MATERIALIZED VIEW IF NOT EXISTS home_visitors_feed TO home_visitors AS
SELECT org, person FROM home_impressions;

ALTER TABLE catalog_people ADD COLUMN IF NOT EXISTS active Bool DEFAULT true;

CREATE TABLE IF NOT EXISTS report_items (
  org LowCardinality(String),
  ref String,
  -- False when nobody may open it: it or an ancestor is a draft, archived, deleted or missing.
  live Bool,
  -- The nearest restricted page, from the item itself upwards. Whoever may open that may open this. Empty for none.
  gate String,
  space String,
  title String,
  url String,
  topics Array(String),
  updated_at DateTime('UTC'),
  version UInt64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (org, ref)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- These two have one row for each organisation, which is replaced whole.
CREATE TABLE IF NOT EXISTS report_organisations (
  org String,
  id String,
  name String,
  -- `open`: everyone may read it.
  spaces Array(Tuple(id String, name String, open Bool)),
  -- Only groups of five or more, each with all the groups that nest in it.
  groups Array(Tuple(id String, name String, members UInt32, within Array(String))),
  version UInt64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY org
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

CREATE TABLE IF NOT EXISTS report_questions (
  org String,
  days Array(Tuple(
    day Date32, space String, questions UInt32, answered UInt32, accepted UInt32, answers UInt32, hours Float64
  )),
  version UInt64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY org
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;
