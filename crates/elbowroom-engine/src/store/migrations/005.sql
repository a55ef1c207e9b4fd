-- Wildcards are filed by their ending and needle, as `filing.rs` and `Pattern::ending` have it.
UPDATE claims SET anchor = CASE WHEN anchor = '' THEN './' ELSE anchor || '/./' END
  || CASE WHEN instr(key, '//') = 0
           AND instr('*?]\/', substr(key, length(key) - 1, 1)) = 0 AND instr('*?]\/', substr(key, length(key), 1)) = 0
          THEN substr(key, length(key) - 1) ELSE '' END
  || '/' || needle
WHERE needle <> '';

INSERT INTO memos SELECT 'facts-on', anchor, '', max(at), '[' || string_agg(pointer, ',') || ']' FROM (
  SELECT at, pointer, CASE WHEN needle = '' THEN head ELSE CASE WHEN head = '' THEN './' ELSE head || '/./' END
    || CASE WHEN instr(key, '//') = 0
             AND instr('*?]\/', substr(key, length(key) - 1, 1)) = 0 AND instr('*?]\/', substr(key, length(key), 1)) = 0
            THEN substr(key, length(key) - 1) ELSE '' END
    || '/' || needle END AS anchor
  FROM (
    SELECT at, memos.key AS head, value ->> 1 AS needle, value ->> 2 AS key,
      '[' || (value -> 0) || ',' || (value -> 2) || ']' AS pointer
    FROM memos, json_each(json(CASE WHEN topic = 'facts-at' THEN body ELSE '[]' END)) WHERE topic = 'facts-at'
  ) AS pointers
) AS filed GROUP BY anchor;
DELETE FROM memos WHERE topic = 'facts-at';

-- A joined clone looks only at the cards that are marked.
INSERT INTO memos SELECT 'review', '', session, at, '"now"' FROM memos WHERE topic = 'published';
