-- What keeps everyday commands flat as history and the board grow.

-- With the state first, present and lost work are found without passing over the past.
DROP INDEX changes_by_path;
CREATE INDEX changes_by_path ON changes (state, worktree, path);

CREATE INDEX items_by_list ON items (lower(list), lane, priority, id) WHERE list IS NOT NULL;
CREATE INDEX items_last_done ON items (lane, (item ->> 'updated_at'), id) WHERE lane = 'done';

-- How many rows of `items` have these columns. Empty text stands for null.
CREATE TABLE item_counts (
  lane TEXT, audience TEXT, list TEXT, size BIGINT, PRIMARY KEY (lane, audience, list)
) WITHOUT ROWID;
INSERT INTO item_counts SELECT lane, coalesce(audience, ''), coalesce(list, ''), count(*) FROM items GROUP BY 1, 2, 3;

-- The expression is `SURE_UNTIL` of `claim/census.rs`, which counts live claims from this index alone.
DROP INDEX claims_by_session;
CREATE INDEX claims_by_session ON claims (
  session,
  (CASE WHEN process IS NULL AND lapsed_at IS NULL AND ttl IS NULL THEN 9000000000000000
        WHEN process IS NULL AND ttl BETWEEN 1 AND 604800000 AND renewed_at < 9000000000000 THEN renewed_at + ttl
        ELSE 0 END),
  renewed_at, ttl, lapsed_at, process, automatic
);
