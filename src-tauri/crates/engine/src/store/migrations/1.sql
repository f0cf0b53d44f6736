-- Times are milliseconds since 1970. Ids are never used twice, since notifications and links hold them.

CREATE TABLE state (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
) STRICT, WITHOUT ROWID;

INSERT INTO state VALUES ('folderId', json_quote(lower(hex(randomblob(8)))));

CREATE TABLE connectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid TEXT NOT NULL, -- names its keyring entries
    name TEXT NOT NULL,
    plugin TEXT NOT NULL,
    settings TEXT NOT NULL, -- JSON
    secrets TEXT NOT NULL, -- JSON: where each is kept, never its value
    added INTEGER NOT NULL,
    paused INTEGER NOT NULL DEFAULT 0,
    removed INTEGER NOT NULL DEFAULT 0, -- hidden while its removal can be undone
    primed INTEGER NOT NULL DEFAULT 0, -- the first sync is over
    acknowledged INTEGER NOT NULL DEFAULT 0,
    health TEXT NOT NULL DEFAULT '{}' -- JSON
) STRICT;
CREATE UNIQUE INDEX connectors_by_name ON connectors (name) WHERE NOT removed;

CREATE TABLE cursors (
    connector INTEGER PRIMARY KEY REFERENCES connectors ON DELETE CASCADE,
    cursor TEXT NOT NULL -- JSON
) STRICT;

-- What an installed plugin stores, and the names of its secrets, whose values are in the keyring.
CREATE TABLE kept (
    connector INTEGER NOT NULL REFERENCES connectors ON DELETE CASCADE,
    secret INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT, -- JSON
    PRIMARY KEY (connector, secret, key)
) STRICT;

-- Dedup keys. They outlive their messages.
CREATE TABLE delivered (
    connector INTEGER NOT NULL REFERENCES connectors ON DELETE CASCADE,
    source TEXT NOT NULL,
    PRIMARY KEY (connector, source)
) STRICT, WITHOUT ROWID;

-- Large columns come last, so that a list reads none of their pages.
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    connector INTEGER REFERENCES connectors ON DELETE CASCADE,
    read INTEGER NOT NULL,
    announce INTEGER NOT NULL, -- its notification is still to come
    received INTEGER NOT NULL,
    timestamp INTEGER NOT NULL,
    position INTEGER NOT NULL, -- the earlier of those two, so that a wrong date pins nothing on top
    channel TEXT NOT NULL,
    thread TEXT,
    classification TEXT,
    title TEXT NOT NULL,
    snippet TEXT NOT NULL,
    url TEXT,
    sender TEXT, -- JSON
    source TEXT NOT NULL,
    metadata TEXT, -- JSON
    content TEXT NOT NULL,
    attachments TEXT -- JSON
) STRICT;
CREATE INDEX messages_in_order ON messages (position);
CREATE INDEX messages_by_connector ON messages (connector, position);
CREATE INDEX messages_unread ON messages (connector) WHERE NOT read;
CREATE INDEX messages_to_announce ON messages (connector) WHERE announce;

-- Perch folds case and accents and splits words itself, for every script.
CREATE VIRTUAL TABLE search USING fts5 (text, content = '', contentless_delete = 1, tokenize = 'ascii');
CREATE TRIGGER forget_text AFTER DELETE ON messages BEGIN
    DELETE FROM search WHERE rowid = old.id;
END;

CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    connector INTEGER REFERENCES connectors ON DELETE CASCADE,
    type TEXT NOT NULL,
    at INTEGER NOT NULL,
    message INTEGER, -- the message that it came with
    payload TEXT -- JSON; null when the payload is that message
) STRICT;

CREATE TABLE polls (
    connector INTEGER NOT NULL REFERENCES connectors ON DELETE CASCADE,
    number INTEGER NOT NULL,
    entry TEXT NOT NULL, -- JSON
    PRIMARY KEY (connector, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE log (
    connector INTEGER NOT NULL REFERENCES connectors ON DELETE CASCADE,
    number INTEGER NOT NULL,
    entry TEXT NOT NULL, -- JSON
    PRIMARY KEY (connector, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tag TEXT NOT NULL UNIQUE, -- a later row with the same tag takes its place
    due INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    parked INTEGER NOT NULL DEFAULT 0, -- logged, and waiting for a desktop
    act TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX outbox_by_due ON outbox (due);

CREATE TABLE watches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid TEXT NOT NULL,
    name TEXT NOT NULL,
    connector INTEGER REFERENCES connectors ON DELETE SET NULL,
    plan TEXT NOT NULL, -- JSON
    created INTEGER NOT NULL,
    finished INTEGER,
    round INTEGER NOT NULL DEFAULT 0, -- how often its failed runs were retried
    cancelling INTEGER NOT NULL DEFAULT 0,
    removed INTEGER NOT NULL DEFAULT 0,
    delivery TEXT -- JSON: how its callback is doing
) STRICT;

CREATE TABLE runs (
    watch INTEGER NOT NULL REFERENCES watches ON DELETE CASCADE,
    position INTEGER NOT NULL,
    phase TEXT NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0,
    progress TEXT NOT NULL, -- JSON
    input TEXT, -- JSON; null for a run that is only followed
    data TEXT, -- JSON
    PRIMARY KEY (watch, position)
) STRICT;
CREATE INDEX runs_by_phase ON runs (watch, phase, failures);
