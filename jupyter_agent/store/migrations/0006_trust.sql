ALTER TABLE turns ADD COLUMN sender TEXT NOT NULL DEFAULT '';
UPDATE turns SET sender = json_object('id', 'owner', 'where', origin, 'is_owner', json('true'));

ALTER TABLE approvals ADD COLUMN asker TEXT NOT NULL DEFAULT '';
ALTER TABLE approvals ADD COLUMN expires_at TEXT NOT NULL DEFAULT '';
ALTER TABLE approvals ADD COLUMN editable INTEGER NOT NULL DEFAULT 0;
ALTER TABLE approvals ADD COLUMN edited TEXT;
ALTER TABLE approvals ADD COLUMN always INTEGER NOT NULL DEFAULT 0;
UPDATE approvals SET
    asker = json_object(
        'session_name', '',
        'model', NULL,
        'person', json_object('id', 'owner', 'where', 'rest', 'is_owner', json('true'))
    ),
    expires_at = strftime('%Y-%m-%dT%H:%M:%S.000000+00:00', 'now', '+1 day');
UPDATE approvals SET by = json_object('id', by, 'where', 'rest', 'is_owner', json('true'))
WHERE by IS NOT NULL;
CREATE INDEX approvals_by_status ON approvals (status, expires_at);

CREATE TABLE rules (
    id TEXT PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    kind TEXT NOT NULL,
    target TEXT NOT NULL,
    guest TEXT,
    by TEXT NOT NULL,
    created_at TEXT NOT NULL
);
CREATE INDEX rules_by_session ON rules (session);

-- It outlives its sessions, so it refers to none.
CREATE TABLE audit (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    time TEXT NOT NULL,
    session TEXT NOT NULL,
    turn TEXT,
    action TEXT NOT NULL,
    by TEXT,
    surface TEXT,
    reason TEXT,
    approval TEXT,
    tool TEXT,
    title TEXT NOT NULL,
    target TEXT,
    code TEXT
);
CREATE INDEX audit_by_session ON audit (session, seq);
