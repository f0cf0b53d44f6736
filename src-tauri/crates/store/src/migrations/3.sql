-- The path of its group.
ALTER TABLE connectors ADD COLUMN group_path TEXT;
-- JSON: its own noise, quiet times and classification. What it lacks, it takes from its groups.
ALTER TABLE connectors ADD COLUMN handling TEXT NOT NULL DEFAULT '{}';
UPDATE connectors SET handling = json_object('noise', noise) WHERE noise != 'notify';
ALTER TABLE connectors DROP COLUMN noise;

-- A row outlives its group's last connector, so that a move can be undone.
CREATE TABLE group_settings (
    path TEXT PRIMARY KEY,
    handling TEXT NOT NULL -- JSON
) STRICT;

-- Rules apply by rank. One that was never moved has none, and comes after those that have.
ALTER TABLE rules ADD COLUMN rank INTEGER;

CREATE INDEX messages_starred_threads ON messages (thread, connector) WHERE starred;

-- The markup that a message came as. It is not safe to show.
CREATE TABLE rich_texts (
    message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    format TEXT NOT NULL,
    base TEXT,
    text TEXT NOT NULL
) STRICT;

-- A cache of the pictures that the reader has shown.
CREATE TABLE pictures (
    id INTEGER PRIMARY KEY,
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    url TEXT NOT NULL,
    mime_type TEXT NOT NULL,
    content BLOB NOT NULL,
    UNIQUE (message, url)
) STRICT;
