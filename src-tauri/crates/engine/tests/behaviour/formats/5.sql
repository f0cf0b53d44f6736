-- A data folder in format 5. Never edited.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE state (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
) STRICT;
INSERT INTO state VALUES('folderId','"1dc23c87ca61aec4"');
INSERT INTO state VALUES('preferences','{"retentionDays":99,"retentionCount":250000,"retentionMegabytes":20000,"quietHours":null,"hideText":false,"lastQuietHours":null,"urgentPassesMute":false,"urgentPassesQuietHours":false,"clickOpens":"perch","sounds":{"urgent":"alarm","high":"message","normal":"off"},"incidentReminderMinutes":null,"trayLabel":"nothing"}');
INSERT INTO state VALUES('settingsRevision','5');
INSERT INTO state VALUES('retentionClock','{"trusted":"2030-01-15T12:00:02Z","lastReading":"2030-01-15T12:00:02Z","jumpedTo":null,"newestMessage":1}');
INSERT INTO state VALUES('indexStamps','[914273549171297747,2036137158558022102]');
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
, group_path TEXT, handling TEXT NOT NULL DEFAULT '{}') STRICT;
INSERT INTO connectors VALUES(1,'098c02fb6e864f82859c37e115876649','work','model','{"interval":77}','{"token":"keyring"}',1894708800000,0,0,1,0,'{"state":"disconnected","message":"Loop stopped","failures":3,"failingSince":"2030-01-15T12:02:00.011Z","lastSuccess":"2030-01-15T12:01:00.007Z","nextPoll":null,"hosted":false,"failure":{"kind":"remote","message":"It is down.","field":null,"detail":null,"retryAt":null,"unreachable":false},"warning":null,"unchecked":false,"waitingSince":null,"waitReported":false,"recent":7,"alertedFor":"It is down.","recovered":null}','Work/Clients','{}');
CREATE TABLE cursors (
    connector INTEGER PRIMARY KEY REFERENCES connectors ON DELETE CASCADE,
    cursor TEXT NOT NULL -- JSON
) STRICT;
INSERT INTO cursors VALUES(1,'2');
CREATE TABLE kept (
    connector INTEGER NOT NULL REFERENCES connectors ON DELETE CASCADE,
    secret INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT, -- JSON
    PRIMARY KEY (connector, secret, key)
) STRICT;
CREATE TABLE delivered (
    connector INTEGER NOT NULL REFERENCES connectors ON DELETE CASCADE,
    source TEXT NOT NULL,
    PRIMARY KEY (connector, source)
) STRICT, WITHOUT ROWID;
INSERT INTO delivered VALUES(1,'Crème');
INSERT INTO delivered VALUES(1,'Snoozed');
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    connector INTEGER REFERENCES connectors ON DELETE CASCADE,
    read INTEGER NOT NULL,
    announce INTEGER NOT NULL, -- its notification is still to come
    mirrored INTEGER NOT NULL, -- its service has a read mark for it, last seen unread
    starred INTEGER NOT NULL DEFAULT 0,
    archived INTEGER NOT NULL DEFAULT 0,
    snoozed INTEGER, -- until when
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
, priority INTEGER NOT NULL DEFAULT 0) STRICT;
INSERT INTO messages VALUES(1,1,0,0,0,1,0,NULL,1894708800005,1894708800005,1894708800005,'model','t','work','Crème','',NULL,'{"id":"","name":"Ada"}','Crème',NULL,'','[{"name":"a.txt","mimeType":"text/plain"}]',0);
INSERT INTO messages VALUES(2,1,1,0,0,0,0,1894712520009,1894708860007,1894708860007,1894708860007,'model',NULL,'work','Snoozed','',NULL,NULL,'Snoozed',NULL,'',NULL,0);
CREATE TABLE tallies (
    connector INTEGER NOT NULL, -- 0 for none
    channel TEXT NOT NULL,
    classification TEXT NOT NULL, -- empty for none
    total INTEGER NOT NULL,
    unread INTEGER NOT NULL,
    PRIMARY KEY (connector, channel, classification)
) STRICT, WITHOUT ROWID;
INSERT INTO tallies VALUES(1,'model','work',2,1);
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    connector INTEGER REFERENCES connectors ON DELETE CASCADE,
    type TEXT NOT NULL,
    at INTEGER NOT NULL,
    message INTEGER, -- the message that it came with
    payload TEXT -- JSON; null when the payload is that message
) STRICT;
INSERT INTO events VALUES(1,1,'message.received',1894708800005,1,NULL);
INSERT INTO events VALUES(2,1,'model.item_updated',1894708800005,1,'null');
INSERT INTO events VALUES(3,1,'message.received',1894708860007,2,NULL);
INSERT INTO events VALUES(4,1,'model.item_updated',1894708860007,2,'null');
CREATE TABLE polls (
    connector INTEGER NOT NULL REFERENCES connectors ON DELETE CASCADE,
    number INTEGER NOT NULL,
    entry TEXT NOT NULL, -- JSON
    PRIMARY KEY (connector, number)
) STRICT, WITHOUT ROWID;
INSERT INTO polls VALUES(1,1,'{"at":"2030-01-15T12:00:00Z","outcome":"ok","millis":0,"items":0}');
INSERT INTO polls VALUES(1,2,'{"at":"2030-01-15T12:00:00.005Z","outcome":"ok","millis":0,"items":1}');
INSERT INTO polls VALUES(1,3,'{"at":"2030-01-15T12:01:00.007Z","outcome":"ok","millis":0,"items":1}');
INSERT INTO polls VALUES(1,4,'{"at":"2030-01-15T12:02:00.011Z","outcome":"failed","millis":0,"items":0}');
INSERT INTO polls VALUES(1,5,'{"at":"2030-01-15T12:02:00.012Z","outcome":"failed","millis":0,"items":0}');
INSERT INTO polls VALUES(1,6,'{"at":"2030-01-15T12:02:00.013Z","outcome":"failed","millis":0,"items":0}');
CREATE TABLE log (
    connector INTEGER NOT NULL REFERENCES connectors ON DELETE CASCADE,
    number INTEGER NOT NULL,
    entry TEXT NOT NULL, -- JSON
    PRIMARY KEY (connector, number)
) STRICT, WITHOUT ROWID;
INSERT INTO log VALUES(1,1,'{"at":"2030-01-15T12:00:00Z","level":"info","text":"Synced 0 items at 12:00:00"}');
INSERT INTO log VALUES(1,2,'{"at":"2030-01-15T12:00:00.005Z","level":"info","text":"Synced 1 items at 12:00:00"}');
INSERT INTO log VALUES(1,3,'{"at":"2030-01-15T12:01:00.007Z","level":"info","text":"Synced 1 items at 12:01:00"}');
INSERT INTO log VALUES(1,4,'{"at":"2030-01-15T12:02:00.011Z","level":"error","text":"Sync failed (attempt 1): It is down."}');
INSERT INTO log VALUES(1,5,'{"at":"2030-01-15T12:02:00.012Z","level":"error","text":"Sync failed (attempt 2): It is down."}');
INSERT INTO log VALUES(1,6,'{"at":"2030-01-15T12:02:00.013Z","level":"error","text":"Sync failed (attempt 3): It is down."}');
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tag TEXT NOT NULL UNIQUE, -- a later row with the same tag takes its place
    screen INTEGER NOT NULL, -- it shows or withdraws a notification
    due INTEGER NOT NULL,
    retry INTEGER NOT NULL DEFAULT 0, -- it has been tried, if only to meet a wait
    attempts INTEGER NOT NULL DEFAULT 0,
    parked INTEGER NOT NULL DEFAULT 0, -- logged, and waiting for a desktop
    act TEXT NOT NULL -- JSON
) STRICT;
INSERT INTO outbox VALUES(1,'rule:1:1:2',0,1894708942541,1,4,0,'{"act":"fire","firing":2}');
INSERT INTO outbox VALUES(5,'snooze',0,1894712520009,0,0,0,'{"act":"endSnoozes"}');
INSERT INTO outbox VALUES(6,'alert:1',1,1894708929641,1,1,0,'{"act":"notify","title":"Sync Error","body":"work: Failed to sync after 3 attempts: It is down.","page":"/settings/plugins/work","lasting":true,"connector":1,"hidden":null,"syncError":{"name":"work","text":"Failed to sync after 3 attempts: It is down."}}');
CREATE TABLE rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    rule TEXT NOT NULL, -- JSON
    enabled INTEGER NOT NULL DEFAULT 1,
    alerted INTEGER NOT NULL DEFAULT 0,
    removed INTEGER NOT NULL DEFAULT 0
, rank INTEGER) STRICT;
INSERT INTO rules VALUES(1,'{"name":"Star","when":{"event":null,"connector":null,"channel":null,"sender":null,"classification":null,"priority":null,"text":"crème","where":null},"then":[{"action":"star","title":null,"body":null,"classification":null,"priority":null,"url":null,"private":null,"headers":null,"header":null,"secret":null,"secretEnv":null,"saved":null,"argv":null,"folder":null,"timeout":null},{"action":"webhook","title":null,"body":null,"classification":null,"priority":null,"url":"https://hooks.test/","private":false,"headers":null,"header":null,"secret":null,"secretEnv":"NOT_SET","saved":{"owner":"0bcaaac3565f4ab2b75793691a7eb47e","url":"https://hooks.test/","host":"hooks.test","header":"authorization","secret":{"env":"NOT_SET"}},"argv":null,"folder":null,"timeout":null}]}',1,1,0,NULL);
CREATE TABLE firings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    rule INTEGER NOT NULL REFERENCES rules ON DELETE CASCADE,
    step INTEGER NOT NULL,
    action TEXT NOT NULL,
    at INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'done',
    attempts INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    title TEXT NOT NULL,
    key TEXT NOT NULL, -- for idempotency
    occasion TEXT -- JSON; only for a webhook or a command
, message INTEGER, connector INTEGER) STRICT;
INSERT INTO firings VALUES(1,1,0,'star',1894708800005,'done',0,NULL,'Crème','perch-7f432a72b75b47709671f7ead8373a4b',NULL,NULL,NULL);
INSERT INTO firings VALUES(2,1,1,'webhook',1894708800005,'failing',4,'The variable NOT_SET is not set where Perch runs. Set it and restart Perch.','Crème','perch-b8622c5741f2435386b36f2fb333c825','{"event":{"type":"message.received","payload":{"id":1,"connector":"work","source":"Crème","channel":"model","title":"Crème","content":"","url":null,"sender":{"id":"","name":"Ada"},"metadata":null,"threadId":"t","classification":"work","priority":"normal","timestamp":"2030-01-15T12:00:00.005Z","attachments":[{"name":"a.txt","mimeType":"text/plain"}],"read":false,"starred":true,"archived":false,"snoozedUntil":null},"connector":"work","timestamp":"2030-01-15T12:00:00.005Z"},"facts":null}',1,1);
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
INSERT INTO watches VALUES(1,'9f17959f774c4a89a4bad2e71ab1cb91','Render',1,'{"target":null,"batchSize":1,"intervalMillis":10000,"deadlineMillis":2100000,"threadId":null,"callback":null,"command":null}',1894708920010,NULL,0,0,0,NULL);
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
INSERT INTO runs VALUES(1,2,'queued',0,'{"runId":null,"serviceStatus":null,"url":null,"error":null,"started":null,"ended":null,"failure":null,"attempt":0,"uncertain":false,"abandoned":false}','3','null');
INSERT INTO runs VALUES(1,0,'completed',0,'{"runId":"r1","serviceStatus":"WORKING","url":null,"error":null,"started":"2030-01-15T12:02:00.010Z","ended":"2030-01-15T12:02:00.010Z","failure":null,"attempt":0,"uncertain":false,"abandoned":false}','1','{"video":1}');
INSERT INTO runs VALUES(1,1,'running',0,'{"runId":"r2","serviceStatus":"WORKING","url":null,"error":null,"started":"2030-01-15T12:02:00.010Z","ended":null,"failure":null,"attempt":0,"uncertain":false,"abandoned":false}','2','null');
CREATE TABLE attachments (
    message INTEGER NOT NULL,
    position INTEGER NOT NULL, -- in the message's list
    content ANY NOT NULL, -- bytes; or text, if it came as base64 in any but the standard form
    PRIMARY KEY (message, position)
) STRICT;
INSERT INTO attachments VALUES(1,0,X'6869');
CREATE TABLE incidents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    connector INTEGER NOT NULL REFERENCES connectors ON DELETE CASCADE,
    key TEXT NOT NULL,
    title TEXT NOT NULL,
    detail TEXT NOT NULL,
    url TEXT,
    since INTEGER NOT NULL,
    thread TEXT NOT NULL,
    message INTEGER, -- the one that told of it, which retention may have deleted
    acknowledged INTEGER NOT NULL DEFAULT 0,
    remind_minutes INTEGER,
    UNIQUE (connector, key)
) STRICT;
CREATE TABLE agenda (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    connector INTEGER NOT NULL REFERENCES connectors ON DELETE CASCADE,
    source TEXT NOT NULL, -- of its reminder's message
    starts INTEGER NOT NULL,
    ends INTEGER NOT NULL,
    all_day INTEGER NOT NULL,
    title TEXT NOT NULL,
    place TEXT NOT NULL,
    url TEXT,
    is_call INTEGER NOT NULL,
    joined INTEGER NOT NULL DEFAULT 0,
    UNIQUE (connector, source)
) STRICT;
CREATE TABLE group_settings (
    path TEXT PRIMARY KEY,
    handling TEXT NOT NULL -- JSON
) STRICT;
INSERT INTO group_settings VALUES('Work','{"noise":null,"quiet":null,"classification":"work"}');
CREATE TABLE rich_texts (
    message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    format TEXT NOT NULL,
    base TEXT,
    text TEXT NOT NULL
, content_at INTEGER) STRICT;
INSERT INTO rich_texts VALUES(2,'markdown',NULL,'*Soon*',NULL);
CREATE TABLE pictures (
    id INTEGER PRIMARY KEY,
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    url TEXT NOT NULL,
    mime_type TEXT NOT NULL,
    content BLOB NOT NULL,
    UNIQUE (message, url)
) STRICT;
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('incidents',0);
INSERT INTO sqlite_sequence VALUES('agenda',0);
INSERT INTO sqlite_sequence VALUES('connectors',1);
INSERT INTO sqlite_sequence VALUES('rules',1);
INSERT INTO sqlite_sequence VALUES('messages',2);
INSERT INTO sqlite_sequence VALUES('events',4);
INSERT INTO sqlite_sequence VALUES('firings',2);
INSERT INTO sqlite_sequence VALUES('outbox',6);
INSERT INTO sqlite_sequence VALUES('watches',1);
CREATE UNIQUE INDEX connectors_by_name ON connectors (name) WHERE NOT removed;
CREATE INDEX messages_by_connector ON messages (connector);
CREATE INDEX messages_by_thread ON messages (thread, connector, position, id, read) WHERE thread NOT NULL;
CREATE INDEX messages_mirrored ON messages (connector) WHERE mirrored;
CREATE INDEX messages_starred ON messages (connector) WHERE starred;
CREATE INDEX messages_snoozed ON messages (snoozed, connector) WHERE snoozed NOT NULL;
CREATE TRIGGER tally_changed AFTER UPDATE OF read, classification ON messages BEGIN
    UPDATE tallies SET total = total - 1, unread = unread - (NOT old.read)
    WHERE (connector, channel, classification) = (coalesce(old.connector, 0), old.channel, coalesce(old.classification, ''));
    INSERT INTO tallies VALUES (coalesce(new.connector, 0), new.channel, coalesce(new.classification, ''), 1, NOT new.read)
    ON CONFLICT DO UPDATE SET total = total + 1, unread = unread + (NOT new.read);
END;
CREATE TRIGGER tally_gone AFTER DELETE ON messages BEGIN
    UPDATE tallies SET total = total - 1, unread = unread - (NOT old.read)
    WHERE (connector, channel, classification) = (coalesce(old.connector, 0), old.channel, coalesce(old.classification, ''));
END;
CREATE INDEX events_by_message ON events (message);
CREATE INDEX outbox_by_due ON outbox (screen, due);
CREATE INDEX firings_by_rule ON firings (rule, state, at);
CREATE INDEX runs_by_phase ON runs (watch, phase, failures);
CREATE INDEX firings_by_message ON firings (message) WHERE message NOT NULL;
CREATE INDEX firings_by_connector ON firings (connector) WHERE connector NOT NULL;
CREATE TRIGGER message_deleted AFTER DELETE ON messages
WHEN EXISTS (SELECT 1 FROM attachments WHERE message = old.id) BEGIN
    UPDATE firings SET occasion = NULL, message = NULL
    WHERE message = old.id AND state IN ('done', 'dropped');
    DELETE FROM attachments
    WHERE message = old.id AND NOT EXISTS (SELECT 1 FROM firings WHERE message = old.id);
END;
CREATE TRIGGER connector_deleted AFTER DELETE ON connectors BEGIN
    UPDATE firings SET occasion = NULL, message = NULL
    WHERE connector = old.id AND state IN ('done', 'dropped');
END;
CREATE TRIGGER firing_ended AFTER UPDATE OF state ON firings
WHEN new.state IN ('done', 'dropped') AND (
    (new.message NOT NULL AND NOT EXISTS (SELECT 1 FROM messages WHERE id = new.message))
    OR (new.connector NOT NULL AND NOT EXISTS (SELECT 1 FROM connectors WHERE id = new.connector))
) BEGIN
    UPDATE firings SET occasion = NULL, message = NULL WHERE id = new.id;
END;
CREATE TRIGGER firing_detached AFTER UPDATE OF message ON firings WHEN old.message NOT NULL BEGIN
    DELETE FROM attachments WHERE message = old.message
    AND NOT EXISTS (SELECT 1 FROM messages WHERE id = old.message)
    AND NOT EXISTS (SELECT 1 FROM firings WHERE message = old.message);
END;
CREATE TRIGGER firing_deleted AFTER DELETE ON firings WHEN old.message NOT NULL BEGIN
    DELETE FROM attachments WHERE message = old.message
    AND NOT EXISTS (SELECT 1 FROM messages WHERE id = old.message)
    AND NOT EXISTS (SELECT 1 FROM firings WHERE message = old.message);
END;
CREATE INDEX connectors_about_to_alert ON connectors (unixepoch(health ->> 'nextPoll'))
WHERE health ->> 'failures' = 2;
CREATE INDEX messages_in_order ON messages (
    position, id, connector, read, starred, archived, snoozed, classification, channel, thread, priority
);
CREATE INDEX messages_to_announce ON messages (priority, id, connector) WHERE announce;
CREATE INDEX messages_important ON messages (position, id, connector, thread, priority, read)
WHERE priority AND NOT read;
CREATE INDEX agenda_by_start ON agenda (starts);
CREATE INDEX messages_starred_threads ON messages (thread, connector) WHERE starred;
CREATE TRIGGER metadata_changed AFTER UPDATE OF metadata ON messages BEGIN
    UPDATE events SET payload = old.metadata WHERE message = old.id AND payload = '';
END;
COMMIT;
PRAGMA user_version = 5;
