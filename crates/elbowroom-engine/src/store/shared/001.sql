-- What a team's database holds beside its projects' stores. `elbow_format` counts the files like this that it has had.

-- `format` is the version of the project's store.
CREATE TABLE elbow_projects (id INTEGER PRIMARY KEY, name TEXT UNIQUE, format BIGINT);

-- `hash` is the token's SHA-256.
CREATE TABLE elbow_tokens (hash BLOB PRIMARY KEY, project BIGINT, person TEXT, writes BIGINT, created_at BIGINT);

-- The replies to recent writes, so that one which is sent again is applied once.
CREATE TABLE elbow_replies (project BIGINT, id TEXT, at BIGINT, body TEXT, PRIMARY KEY (project, id));
CREATE INDEX elbow_replies_by_age ON elbow_replies (project, at);

-- What clones keep a copy of, each thing as it last stood. `reader` is a clone, or empty for all of them.
CREATE TABLE elbow_feed (project BIGINT, key TEXT, position BIGINT, reader TEXT, body TEXT, PRIMARY KEY (project, key));
CREATE INDEX elbow_feed_in_order ON elbow_feed (project, position);
