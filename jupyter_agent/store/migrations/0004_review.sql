-- What each turn did to each cell, net, for marks and review.
CREATE TABLE changes (
    id TEXT PRIMARY KEY,
    session TEXT NOT NULL,
    turn TEXT NOT NULL REFERENCES turns ON DELETE CASCADE,
    notebook TEXT NOT NULL,
    cell TEXT NOT NULL,
    before TEXT NOT NULL,
    after TEXT NOT NULL,
    execution_count INTEGER,
    moved INTEGER NOT NULL,
    above TEXT NOT NULL,
    state TEXT NOT NULL,
    earlier_cell TEXT NOT NULL,
    UNIQUE (turn, notebook, cell)
);
CREATE INDEX changes_by_notebook ON changes (notebook, state);
