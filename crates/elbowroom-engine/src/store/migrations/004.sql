-- Each subagent and each run passes its changes on as it ends. A repair takes an index of one text for the items' keys.
CREATE INDEX changes_by_session ON changes (session, state);
CREATE INDEX changes_by_actor ON changes (actor, state) WHERE actor IS NOT NULL;
CREATE INDEX changes_by_replaced ON changes (replaces, state) WHERE replaces IS NOT NULL;
