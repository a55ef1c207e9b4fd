-- Times are milliseconds since 1970. Every hook process parses this schema, so each table and index must earn its place.

CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;

CREATE TABLE sessions (
  id TEXT PRIMARY KEY, name TEXT, agent TEXT, parent TEXT, worktree TEXT, intent TEXT,
  started_at BIGINT, seen_at BIGINT, quiet_at BIGINT, ended_at BIGINT,
  hooked BIGINT, in_turn BIGINT, shared_process BIGINT, process TEXT, shell_words TEXT, turn BIGINT, pad TEXT
) WITHOUT ROWID;

-- `anchor` is where `filing.rs` files a claim, so that a look-up visits only those along one path.
CREATE TABLE claims (
  anchor TEXT, kind TEXT, key TEXT, worktree TEXT, session TEXT,
  needle TEXT, subject TEXT, reason TEXT, automatic BIGINT,
  claimed_at BIGINT, renewed_at BIGINT, ttl BIGINT, lapsed_at BIGINT, process TEXT,
  PRIMARY KEY (anchor, kind, key, worktree, session)
) WITHOUT ROWID;
CREATE INDEX claims_by_session ON claims (session, automatic);

CREATE TABLE edits (
  path TEXT, worktree TEXT, session TEXT, at BIGINT, PRIMARY KEY (path, worktree, session)
) WITHOUT ROWID;

CREATE TABLE told (
  session TEXT, topic BIGINT, picture BIGINT, call TEXT, at BIGINT, PRIMARY KEY (session, topic)
) WITHOUT ROWID;

CREATE TABLE notices (session TEXT, id BIGINT, topic TEXT, body TEXT, PRIMARY KEY (session, id)) WITHOUT ROWID;

CREATE TABLE events (id INTEGER PRIMARY KEY, at BIGINT, session TEXT, kind TEXT, path TEXT, summary TEXT);

-- Small facts that need no table of their own: each topic is a type that implements `Memo`.
CREATE TABLE memos (
  topic TEXT, key TEXT, session TEXT, at BIGINT, body TEXT, PRIMARY KEY (topic, key, session)
) WITHOUT ROWID;

-- `id` is a hash of path and content. `data` is zstd, made against the version `basis` if there is one.
CREATE TABLE versions (id INTEGER PRIMARY KEY, path TEXT, at BIGINT, size BIGINT, basis BIGINT, data BLOB);

CREATE TABLE tracks (
  worktree TEXT, path TEXT, content BIGINT, stamp BIGINT, blob TEXT, anchored BIGINT, announced TEXT, at BIGINT,
  base BIGINT, script TEXT, PRIMARY KEY (worktree, path)
) WITHOUT ROWID;

CREATE TABLE changes (
  id INTEGER PRIMARY KEY, worktree TEXT, path TEXT, state TEXT, session TEXT, certainty TEXT, turn BIGINT, at BIGINT,
  added BIGINT, deleted BIGINT, replaces TEXT, call TEXT, actor TEXT, actor_turn BIGINT, remains TEXT
);
CREATE INDEX changes_by_path ON changes (worktree, path, state);

-- `key` is in lower case. `item` is the item as JSON; the columns before it repeat what queries choose by.
CREATE TABLE items (
  id INTEGER PRIMARY KEY, key TEXT UNIQUE, lane TEXT, priority BIGINT, audience TEXT, list TEXT,
  item TEXT, body TEXT, notes TEXT
);
CREATE INDEX items_in_turn ON items (lane, priority, id, audience, list);

-- An item names its parent and what it comes after. These rows lead the other way.
CREATE TABLE links (key TEXT, relation TEXT, other TEXT, PRIMARY KEY (key, relation, other)) WITHOUT ROWID;

CREATE TABLE messages (id INTEGER PRIMARY KEY, at BIGINT, message TEXT, deliveries TEXT);

-- A pad's revisions. `data` is zstd: the whole text, or else made against the revision after it.
CREATE TABLE revisions (pad TEXT, number BIGINT, about TEXT, size BIGINT, whole BIGINT, data BLOB, UNIQUE (pad, number));
