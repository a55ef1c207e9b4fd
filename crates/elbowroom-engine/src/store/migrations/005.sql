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

-- A session itself says whether a hook of it has fired, and a memo when one of its agent last did.
UPDATE sessions SET shared_process = NULL WHERE id NOT IN (
  SELECT session FROM memos WHERE topic = 'fired'
  UNION SELECT substr(session, 1, instr(session || '/', '/') - 1) FROM memos WHERE topic = 'fired'
);
INSERT INTO memos SELECT 'fired-in', key, replace(body, '"', ''), max(at), 'null' FROM memos WHERE topic = 'fired'
GROUP BY key, body;
DELETE FROM memos WHERE topic = 'fired';

-- Names are filed as `session/lookup.rs` has it. A store with a link is a clone's, and has copies of teammates' sessions.
INSERT INTO memos SELECT 'handle', substr(handle, 1, instr(handle || '@', '@') - 1), id, seen_at, 'null' FROM (
  SELECT id, seen_at, substr(name, instr(name, '#') + 1) AS handle FROM sessions
  WHERE name <> id AND (id NOT LIKE '@%:%:%' OR NOT EXISTS (SELECT 1 FROM memos WHERE topic = 'link'))
) AS named;
