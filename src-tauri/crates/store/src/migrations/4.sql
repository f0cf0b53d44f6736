-- With a trigger, SQLite copies aside each page that an insert changes. `messages::insert` counts instead.
DROP TRIGGER tally_new;
