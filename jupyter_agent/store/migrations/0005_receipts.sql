-- Tabs' latest writes, so that one whose answer was lost can learn whether it arrived.
CREATE TABLE receipts (
    id TEXT PRIMARY KEY,
    arrived INTEGER NOT NULL
);

-- The version of a live notebook that was written as this version of its file.
CREATE TABLE written_versions (
    path TEXT PRIMARY KEY,
    file TEXT NOT NULL,
    live TEXT NOT NULL
);
