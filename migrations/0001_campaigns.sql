-- Times are RFC 3339 texts in UTC. A branch set is a roaring bitmap of branch ids, in roaring's
-- portable format. Columns marked JSON hold the serde form of the type they name.

CREATE TABLE campaigns (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    name           TEXT NOT NULL UNIQUE,
    created_at     TEXT NOT NULL,
    seed           INTEGER NOT NULL,
    setup          TEXT,                      -- JSON Setup; null for an import without a target
    state          TEXT NOT NULL,             -- JSON State
    elapsed        REAL NOT NULL,             -- seconds of running, less pauses and reviews
    source_dir     TEXT,                      -- where an import's sources are
    notices        TEXT NOT NULL,             -- JSON list of texts
    draft_revision INTEGER NOT NULL DEFAULT 0,
    generation     INTEGER NOT NULL DEFAULT 0 -- raised whenever finished trials are rewritten
) STRICT;

CREATE TABLE branches (
    campaign INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    id       INTEGER NOT NULL,
    file     TEXT NOT NULL,
    line     INTEGER NOT NULL,
    function TEXT NOT NULL,
    ordinal  INTEGER NOT NULL,
    PRIMARY KEY (campaign, id)
) STRICT, WITHOUT ROWID;

-- An iteration and its version of the space.
CREATE TABLE iterations (
    campaign      INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    number        INTEGER NOT NULL,
    space         TEXT NOT NULL,              -- JSON Space
    started_at    TEXT NOT NULL,
    started_after REAL NOT NULL,              -- on the campaign's clock
    cut_short     INTEGER NOT NULL DEFAULT 0, -- the user asked for the next one
    PRIMARY KEY (campaign, number)
) STRICT;

CREATE TABLE edits (
    campaign  INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    id        INTEGER NOT NULL,
    iteration INTEGER NOT NULL,               -- the iteration it is for; the draft's has not started
    batch     INTEGER NOT NULL,               -- edits made together are undone together
    edit      TEXT NOT NULL,                  -- JSON Edit
    reason    TEXT,
    autopilot INTEGER NOT NULL,
    made_at   TEXT NOT NULL,
    undone_at TEXT,
    PRIMARY KEY (campaign, id)
) STRICT;

-- A trial gets its row when it is proposed, and its `sequence` when it has finished.
CREATE TABLE trials (
    campaign       INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    id             INTEGER NOT NULL,
    iteration      INTEGER NOT NULL,
    baseline       INTEGER NOT NULL,
    seed_test      INTEGER,
    time           REAL,                      -- KLEE's seconds, where the tuner set them
    exploring      REAL,                      -- and those from its first fork on
    attempt        INTEGER NOT NULL DEFAULT 0,
    sequence       INTEGER,                   -- the order of finishing, from 1
    outcome        TEXT,                      -- JSON Outcome
    coverage       INTEGER,
    stated_acc     INTEGER,
    beyond_seed    INTEGER,
    finished_after REAL,
    seconds        REAL,
    configuration  TEXT NOT NULL,             -- JSON Configuration
    branches       BLOB,
    PRIMARY KEY (campaign, id),
    FOREIGN KEY (campaign, iteration) REFERENCES iterations ON DELETE CASCADE
) STRICT;

CREATE UNIQUE INDEX trials_by_sequence ON trials (campaign, sequence);

-- What is read only when someone opens a trial.
CREATE TABLE trial_details (
    campaign INTEGER NOT NULL,
    trial    INTEGER NOT NULL,
    details  TEXT NOT NULL,                   -- JSON TrialDetails
    PRIMARY KEY (campaign, trial),
    FOREIGN KEY (campaign, trial) REFERENCES trials ON DELETE CASCADE
) STRICT;

CREATE TABLE tests (
    campaign INTEGER NOT NULL,
    id       INTEGER NOT NULL,
    trial    INTEGER NOT NULL,
    name     TEXT NOT NULL,
    bug      INTEGER,
    branches BLOB NOT NULL,
    ktest    BLOB NOT NULL,
    PRIMARY KEY (campaign, id),
    FOREIGN KEY (campaign, trial) REFERENCES trials ON DELETE CASCADE
) STRICT;

CREATE INDEX tests_by_trial ON tests (campaign, trial);
CREATE INDEX tests_by_bug ON tests (campaign, bug) WHERE bug IS NOT NULL;

CREATE TABLE bugs (
    campaign   INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    id         INTEGER NOT NULL,
    kind       TEXT NOT NULL,
    file       TEXT NOT NULL,
    line       INTEGER NOT NULL,
    function   TEXT NOT NULL,
    message    TEXT NOT NULL,
    first_test INTEGER NOT NULL,
    reproducer INTEGER,                       -- the first test that crashes the gcov binary too
    PRIMARY KEY (campaign, id),
    UNIQUE (campaign, kind, file, line)
) STRICT;

-- The groups that users made. An id is never used again, since links hold them.
CREATE TABLE trial_groups (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    campaign INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    name     TEXT NOT NULL COLLATE NOCASE,
    rule     TEXT NOT NULL,                   -- JSON GroupRule
    UNIQUE (campaign, name)
) STRICT;

-- Kept so that a map looks the same after a restart.
CREATE TABLE map_layouts (
    campaign INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    style    TEXT NOT NULL,                   -- JSON MapStyle
    layout   TEXT NOT NULL,                   -- JSON Layout
    PRIMARY KEY (campaign, style)
) STRICT;

-- Written in the transaction that they announce, so that a client can resume from any id.
CREATE TABLE events (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    campaign INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    event    TEXT NOT NULL                    -- JSON Event
) STRICT;

CREATE INDEX events_by_campaign ON events (campaign);
