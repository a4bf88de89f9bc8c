-- The session that a thread only reports on, and does not drive.
ALTER TABLE chat_threads ADD COLUMN about TEXT REFERENCES sessions ON DELETE SET NULL;

-- A line that has yet to go out, under the turn's first message.
ALTER TABLE chat_turns ADD COLUMN footer TEXT NOT NULL DEFAULT '';
