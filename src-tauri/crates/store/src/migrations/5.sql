-- The search index moves to a file of its own, and is built anew there.
DROP TRIGGER forget_text;
DROP TABLE search;
DELETE FROM state WHERE key = 'indexed';

-- An empty `events.payload` stands for the metadata of the event's message, until that changes.
CREATE TRIGGER metadata_changed AFTER UPDATE OF metadata ON messages BEGIN
    UPDATE events SET payload = old.metadata WHERE message = old.id AND payload = '';
END;

-- Where the message's content was cut out of the markup, in bytes.
ALTER TABLE rich_texts ADD COLUMN content_at INTEGER;
