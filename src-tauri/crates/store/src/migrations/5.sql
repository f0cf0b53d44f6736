-- The search index moves to a file of its own, and is built anew there.
DROP TRIGGER forget_text;
DROP TABLE search;
DELETE FROM state WHERE key = 'indexed';

-- From here on, an empty `events.payload` stands for the metadata of the event's message.
