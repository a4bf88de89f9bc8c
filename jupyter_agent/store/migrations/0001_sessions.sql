CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL,
    turn TEXT,
    type TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX events_by_session ON events (session, seq);
CREATE INDEX events_by_type ON events (session, type);
CREATE INDEX events_by_turn ON events (turn, seq);

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    notebook TEXT,
    runtime TEXT,
    model TEXT,
    mode TEXT NOT NULL,
    status TEXT NOT NULL,
    picked INTEGER NOT NULL,
    history_after INTEGER NOT NULL,
    context_after INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL
);
CREATE INDEX sessions_by_notebook ON sessions (notebook);

CREATE TABLE turns (
    id TEXT PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    thread TEXT NOT NULL,
    origin TEXT NOT NULL,
    text TEXT NOT NULL,
    status TEXT NOT NULL,
    attachments TEXT NOT NULL,
    mode TEXT,
    switch TEXT NOT NULL,
    anchor TEXT,
    resumes TEXT,
    answer TEXT NOT NULL,
    error TEXT,
    created_at TEXT NOT NULL
);
CREATE INDEX turns_by_session ON turns (session, status);
CREATE INDEX turns_by_thread ON turns (thread);

CREATE TABLE images (
    turn TEXT NOT NULL REFERENCES turns ON DELETE CASCADE,
    place INTEGER NOT NULL,
    media_type TEXT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (turn, place)
);

CREATE TABLE transcripts (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    runtime TEXT NOT NULL,
    record TEXT NOT NULL
);
CREATE INDEX transcripts_by_session ON transcripts (session);
