-- Every table here is idempotent: a row that arrives twice, late or out of order changes no result.
-- `micros` is microseconds since 1970. Days and hours are in UTC.

-- One row per event. `id` is the reported id, or the time when there is none.
-- Sorted by person, because that is how a read history is rebuilt.
CREATE TABLE IF NOT EXISTS events (
  org LowCardinality(String),
  type Enum8('view' = 1, 'like' = 2, 'unlike' = 3, 'comment' = 4),
  item String,
  person String,
  micros Int64,
  id String,
  at DateTime('UTC') MATERIALIZED toDateTime(intDiv(micros, 1000000), 'UTC'),
  -- Of two events with one id, the earlier stays.
  earliness UInt64 MATERIALIZED bitNot(toUInt64(micros))
)
ENGINE = ReplacingMergeTree(earliness)
PARTITION BY toYYYYMM(at)
ORDER BY (org, person, item, type, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 2048;

-- A person's first view and first comment on an item on each day.
CREATE TABLE IF NOT EXISTS daily_firsts (
  org LowCardinality(String),
  day Date,
  item String,
  person String,
  type Enum8('view' = 1, 'comment' = 4),
  first_at SimpleAggregateFunction(min, DateTime('UTC')),
  comment_ids SimpleAggregateFunction(groupUniqArrayArray, Array(UInt64))
)
ENGINE = AggregatingMergeTree
PARTITION BY toYYYYMM(day)
ORDER BY (org, day, item, person, type)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

CREATE MATERIALIZED VIEW IF NOT EXISTS daily_firsts_feed TO daily_firsts AS
SELECT org, toDate(at) AS day, item, person, type, at AS first_at,
  if(type = 'comment', [cityHash64(id)], []) AS comment_ids
FROM events
WHERE type IN ('view', 'comment');

-- A person's latest like or unlike of an item. At the same instant, the unlike wins.
CREATE TABLE IF NOT EXISTS latest_likes (
  org LowCardinality(String),
  item String,
  person String,
  liked Bool,
  at DateTime('UTC'),
  recency UInt64
)
ENGINE = ReplacingMergeTree(recency)
ORDER BY (org, item, person)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

CREATE MATERIALIZED VIEW IF NOT EXISTS latest_likes_feed TO latest_likes AS
SELECT org, item, person, type = 'like' AS liked, at, toUInt64(micros * 2 + (type = 'unlike')) AS recency
FROM events
WHERE type IN ('like', 'unlike');

-- Copies of the catalog, so that ranking can join it. PostgreSQL stays the source of truth.
CREATE TABLE IF NOT EXISTS catalog_people (
  org LowCardinality(String),
  id String,
  -- False for bots and deleted people.
  counts Bool,
  version UInt64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (org, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

CREATE TABLE IF NOT EXISTS catalog_items (
  org LowCardinality(String),
  ref String,
  space String,
  topics Array(String),
  -- False for drafts and for archived and deleted items.
  current Bool,
  version UInt64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (org, ref)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- A group's own members. Those of the groups within it are not repeated.
CREATE TABLE IF NOT EXISTS catalog_members (
  org LowCardinality(String),
  group_id String,
  person String,
  -- False once they have left.
  present Bool,
  version UInt64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (org, group_id, person)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- How far each copy is complete. It lives beside the copies, so an empty warehouse fills itself again.
CREATE TABLE IF NOT EXISTS catalog_progress (
  org String,
  copy LowCardinality(String),
  version UInt64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (org, copy);

-- One row for each viewer, commenter and like, in the hour in which it counts.
CREATE VIEW IF NOT EXISTS contributions AS
SELECT org, day, hour, at, item, person, viewer, liker, commenter, comments
FROM (
  SELECT org, day, toStartOfHour(first_at) AS hour, toDateTime(first_at) AS at, item, person,
    type = 'view' AS viewer, 0 AS liker, type = 'comment' AS commenter, length(comment_ids) AS comments
  FROM daily_firsts FINAL
  WHERE org IN {orgs:Array(String)} AND day >= toDate({since:DateTime('UTC')})
  UNION ALL
  SELECT org, toDate(at) AS day, toStartOfHour(at) AS hour, at, item, person, 0, 1, 0, toUInt64(0)
  FROM latest_likes FINAL
  WHERE org IN {orgs:Array(String)} AND liked
)
WHERE hour >= {since:DateTime('UTC')}
  AND (org, person) IN (SELECT org, id FROM catalog_people FINAL WHERE org IN {orgs:Array(String)} AND counts);

-- `views` and `comments` count events. `viewers` and `commenters` count people, in their first hour of the day.
CREATE VIEW IF NOT EXISTS hourly_buckets AS
SELECT org, item, hour,
  sum(view_count) AS views, sum(viewer) AS viewers, sum(liker) AS likes,
  sum(commenter) AS commenters, sum(comment_count) AS comments
FROM (
  SELECT org, item, hour, 0 AS view_count, viewer, liker, commenter, 0 AS comment_count
  FROM contributions(orgs = {orgs:Array(String)}, since = {since:DateTime('UTC')})
  UNION ALL
  SELECT org, item, toStartOfHour(at) AS hour, type = 'view', 0, 0, 0, type = 'comment'
  FROM events FINAL
  WHERE org IN {orgs:Array(String)} AND at >= {since:DateTime('UTC')} AND type IN ('view', 'comment')
    AND (org, person) IN (SELECT org, id FROM catalog_people FINAL WHERE org IN {orgs:Array(String)} AND counts)
)
GROUP BY org, item, hour;
