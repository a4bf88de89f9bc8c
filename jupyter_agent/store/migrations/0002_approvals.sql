CREATE TABLE approvals (
    id TEXT PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    turn TEXT NOT NULL,
    call TEXT,
    kind TEXT NOT NULL,
    tool TEXT,
    proposal TEXT NOT NULL,
    status TEXT NOT NULL,
    rest_of_turn INTEGER NOT NULL,
    note TEXT,
    by TEXT,
    created_at TEXT NOT NULL,
    decided_at TEXT
);
CREATE INDEX approvals_by_session ON approvals (session, status);

CREATE TABLE accepted_providers (provider TEXT PRIMARY KEY);
