-- All that was sent before `until` has been heard.
CREATE TABLE chat_marks (channel TEXT PRIMARY KEY, until REAL NOT NULL);

-- `body` is kept only until the message has been dealt with.
CREATE TABLE chat_messages (
    channel TEXT NOT NULL,
    chat TEXT NOT NULL,
    thread TEXT NOT NULL,
    id TEXT NOT NULL,
    sent REAL NOT NULL,
    body TEXT,
    PRIMARY KEY (channel, chat, id)
);
CREATE INDEX chat_messages_waiting ON chat_messages (channel, chat, thread, sent)
    WHERE body IS NOT NULL;

CREATE TABLE chat_threads (
    channel TEXT NOT NULL,
    chat TEXT NOT NULL,
    thread TEXT NOT NULL,
    session TEXT REFERENCES sessions ON DELETE SET NULL,
    direct_with TEXT,
    engaged INTEGER NOT NULL,
    read_to REAL NOT NULL,
    link TEXT,
    used_at REAL NOT NULL,
    PRIMARY KEY (channel, chat, thread)
);
CREATE INDEX chat_threads_by_session ON chat_threads (session);

-- The turns that answer in a thread. Their events up to `relayed` are in the outbox.
CREATE TABLE chat_turns (
    id TEXT PRIMARY KEY REFERENCES turns ON DELETE CASCADE,
    channel TEXT NOT NULL,
    chat TEXT NOT NULL,
    thread TEXT NOT NULL,
    message TEXT,
    context TEXT NOT NULL,
    relayed INTEGER NOT NULL,
    answered INTEGER NOT NULL,
    ended INTEGER NOT NULL
);
CREATE INDEX chat_turns_open ON chat_turns (id) WHERE NOT ended;

CREATE TABLE chat_outbox (
    id TEXT PRIMARY KEY,
    channel TEXT NOT NULL,
    chat TEXT NOT NULL,
    thread TEXT NOT NULL,
    lane TEXT NOT NULL,
    kind TEXT NOT NULL,
    about TEXT,
    body TEXT NOT NULL,
    state TEXT NOT NULL,
    messages TEXT NOT NULL,
    doubt TEXT,
    problem TEXT,
    changed_at REAL NOT NULL
);
CREATE INDEX chat_outbox_waiting ON chat_outbox (channel, chat, thread, lane)
    WHERE state = 'waiting';
CREATE INDEX chat_outbox_by_place ON chat_outbox (channel, chat, thread, kind);
CREATE INDEX chat_outbox_by_subject ON chat_outbox (about);

-- A request's or a turn's id, of which the owner is told at `due`.
CREATE TABLE chat_reminders (
    id TEXT NOT NULL,
    channel TEXT NOT NULL,
    kind TEXT NOT NULL,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    due REAL NOT NULL,
    PRIMARY KEY (id, channel)
);
