-- Each notebook's file as we last read or wrote it.
CREATE TABLE notebooks (
    path TEXT PRIMARY KEY,
    hash TEXT NOT NULL,
    ids TEXT NOT NULL
);

-- Changes that the file does not have yet: one row a cell, and one each for order and metadata.
CREATE TABLE unwritten (
    path TEXT NOT NULL,
    part TEXT NOT NULL,
    revision INTEGER NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (path, part)
);

-- Digests of each cell's source: as the agent last heard of it, and as it last read it.
CREATE TABLE seen_cells (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    path TEXT NOT NULL,
    cell TEXT NOT NULL,
    told TEXT NOT NULL,
    read TEXT NOT NULL,
    PRIMARY KEY (session, path, cell)
) WITHOUT ROWID;

CREATE TABLE seen_notebooks (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    path TEXT NOT NULL,
    cell_order TEXT NOT NULL,
    PRIMARY KEY (session, path)
);

-- The %%agent cell that started a thread of turns.
CREATE TABLE prompts (
    thread TEXT PRIMARY KEY REFERENCES turns ON DELETE CASCADE,
    cell TEXT NOT NULL,
    hash TEXT NOT NULL
);
CREATE INDEX prompts_by_cell ON prompts (cell, hash);
