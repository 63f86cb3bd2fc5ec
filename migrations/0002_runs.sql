-- The stored unit becomes a run with a kind. A trial is one kind, and keeps in `trials` what only a
-- trial has. Each trial's run gets the trial's own number, so no test is rewritten.

-- A run gets its row when it is planned, and its `sequence` when it has finished.
ALTER TABLE trials RENAME TO runs;
ALTER TABLE runs ADD COLUMN kind TEXT NOT NULL DEFAULT '"trial"' /* JSON RunKind */;

CREATE TABLE trials (
    campaign      INTEGER NOT NULL,
    id            INTEGER NOT NULL,           -- counts trials alone
    run           INTEGER NOT NULL,
    baseline      INTEGER NOT NULL,
    seed_test     INTEGER,
    time          REAL,                       -- KLEE's seconds, where the tuner set them
    exploring     REAL,                       -- and those from its first fork on
    stated_acc    INTEGER,
    beyond_seed   INTEGER,
    configuration TEXT NOT NULL,              -- JSON Configuration
    PRIMARY KEY (campaign, id),
    UNIQUE (campaign, run),
    FOREIGN KEY (campaign, run) REFERENCES runs ON DELETE CASCADE
) STRICT;

INSERT INTO trials
SELECT campaign, id, id, baseline, seed_test, time, exploring, stated_acc, beyond_seed, configuration FROM runs;

ALTER TABLE runs DROP COLUMN configuration;
ALTER TABLE runs DROP COLUMN baseline;
ALTER TABLE runs DROP COLUMN seed_test;
ALTER TABLE runs DROP COLUMN time;
ALTER TABLE runs DROP COLUMN exploring;
ALTER TABLE runs DROP COLUMN stated_acc;
ALTER TABLE runs DROP COLUMN beyond_seed;

DROP INDEX trials_by_sequence;
CREATE UNIQUE INDEX runs_by_sequence ON runs (campaign, sequence);

ALTER TABLE trial_details RENAME TO run_details;
ALTER TABLE run_details RENAME COLUMN trial TO run;

ALTER TABLE tests RENAME COLUMN trial TO run;
DROP INDEX tests_by_trial;
CREATE INDEX tests_by_run ON tests (campaign, run);

-- Every listing of trials has their times and their solver's figures, without reading their details.
ALTER TABLE trials ADD COLUMN times TEXT /* JSON TimeSplit */;
ALTER TABLE trials ADD COLUMN solver TEXT /* JSON SolverStats */;

UPDATE trials
SET times = iif(details ->> '$.times.exploring' + details ->> '$.times.startup' > 0, details -> '$.times', NULL),
    solver = iif(details ->> '$.stats' IS NULL, NULL, json_object(
        'share', details -> '$.stats.solver_share', 'states', details -> '$.stats.states'))
FROM run_details WHERE run_details.campaign = trials.campaign AND run_details.run = trials.run;

-- Why a campaign has paused or finished becomes a value, in place of a sentence.
UPDATE campaigns
SET state = json_object('name', 'paused', 'cause', CASE state ->> 'reason'
    WHEN 'paused by the user' THEN 'user'
    ELSE json_object('error', state ->> 'reason')
END)
WHERE state ->> 'name' = 'paused';

UPDATE campaigns
SET state = json_object('name', 'finished', 'cause', CASE state ->> 'reason'
    WHEN 'stopped by the user' THEN 'stopped'
    WHEN 'imported' THEN 'imported'
    WHEN 'all iterations are done' THEN 'iterations_done'
    WHEN 'its schedule has ended' THEN 'schedule_ended'
    WHEN 'the total time is used' THEN json_object('limit', 'total_time')
    WHEN 'the CPU time is used' THEN json_object('limit', 'cpu_time')
    ELSE json_object('limit', json_object('plateau', replace(state ->> 'reason', 'Acc has not risen for ', '')))
END)
WHERE state ->> 'name' = 'finished';

-- The part of `elapsed` that came with an import which was then given a target.
ALTER TABLE campaigns ADD COLUMN imported_seconds REAL NOT NULL DEFAULT 0;

UPDATE campaigns
SET imported_seconds = coalesce(
    (SELECT min(started_after) FROM iterations WHERE iterations.campaign = campaigns.id
     AND number IN (SELECT iteration FROM runs WHERE runs.campaign = campaigns.id AND attempt > 0)),
    elapsed)
WHERE generation > 0;

-- The demo's recording used to pose as a KLEE command.
UPDATE campaigns
SET setup = json_set(setup,
    '$.settings.engine.klee', json_array('klee'),
    '$.settings.engine.playback',
    iif(setup ->> '$.settings.engine.klee[2]' = '--unhurried', 'real-time', 'instant'))
WHERE setup ->> '$.settings.engine.klee[1]' = 'play-recording';

-- How many of the first trials to finish are beyond suspicion of having run on a broken machine.
ALTER TABLE campaigns ADD COLUMN cleared_trials INTEGER NOT NULL DEFAULT 0;

UPDATE campaigns SET cleared_trials = (SELECT count(sequence) FROM runs WHERE campaign = campaigns.id);

-- A deleted campaign's events go with it, but for the one that announces the deletion.
CREATE TABLE deletions (
    id       INTEGER PRIMARY KEY,             -- taken from the sequence of `events`
    campaign INTEGER NOT NULL,
    name     TEXT NOT NULL,
    event    TEXT NOT NULL                    -- JSON Event
) STRICT;

CREATE VIEW named_events AS
SELECT events.id, campaign, name, event FROM events JOIN campaigns ON campaigns.id = campaign
UNION ALL
SELECT id, campaign, name, event FROM deletions;

-- What an import was measured on, and in which scope. A campaign with a target has its own in `setup`.
ALTER TABLE campaigns ADD COLUMN imported_target TEXT /* JSON ReplayedTarget */;
ALTER TABLE campaigns ADD COLUMN imported_scope TEXT NOT NULL DEFAULT '{}' /* JSON CoverageScope */;

-- The name that stands for a campaign and its fellow repeats; null if it is no repeat.
ALTER TABLE campaigns ADD COLUMN series TEXT;

-- Format 1 took NAME.1, NAME.2 and so on for repeats of NAME. Where NAME ends in a digit they may be
-- versions instead. They then stay repeats only beside another that is known to have as many branches
-- and, unless one of the two is an import, has the same build and a seed of its own.
WITH known AS (
    SELECT id, name, seed, setup ->> '$.fingerprint.binary_hash' AS build,
           nullif((SELECT count(*) FROM branches WHERE campaign = campaigns.id), 0) AS branches,
           rtrim(name, '0123456789') AS stem
    FROM campaigns
), numbered AS (
    SELECT * FROM known WHERE stem GLOB '*.' AND stem != name AND stem || '1' IN (SELECT name FROM campaigns)
)
UPDATE campaigns
SET series = substr(this.stem, 1, length(this.stem) - 1)
FROM numbered AS this
WHERE this.id = campaigns.id AND (this.stem NOT GLOB '*[0-9].' OR EXISTS (
    SELECT * FROM numbered AS other
    WHERE other.stem = this.stem AND other.id != this.id
      AND other.branches = this.branches
      AND (other.build IS NULL OR this.build IS NULL OR (other.build = this.build AND other.seed != this.seed))));

-- NAME itself was one of them. If it ends in a digit, it must have as many branches too.
UPDATE campaigns SET series = name WHERE series IS NULL AND EXISTS (
    SELECT * FROM campaigns AS repeat
    WHERE repeat.series = campaigns.name AND (campaigns.name NOT GLOB '*[0-9]' OR
        (SELECT count(*) FROM branches WHERE campaign = repeat.id) =
        (SELECT count(*) FROM branches WHERE campaign = campaigns.id)));

-- The user's examples. Each is a test of a run of the kind `examples`. A removed one keeps its row
-- here, so that a campaign file does not bring it back, and its test only if a trial started from it.
CREATE TABLE examples (
    campaign INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    test     INTEGER NOT NULL,
    hash     TEXT NOT NULL,                   -- of the test's bytes
    added_at TEXT NOT NULL,
    removed  INTEGER NOT NULL DEFAULT 0,
    facts    TEXT NOT NULL,                   -- JSON ExampleFacts
    PRIMARY KEY (campaign, test)
) STRICT;

CREATE UNIQUE INDEX examples_by_hash ON examples (campaign, hash) WHERE NOT removed;

-- The branches that a trial's seed had from an example.
ALTER TABLE trials ADD COLUMN inherited BLOB;

-- What users have done about gaps, with the branches that each was meant to open.
CREATE TABLE gap_actions (
    id       INTEGER PRIMARY KEY,
    campaign INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    action   TEXT NOT NULL,                   -- JSON StoredGapAction
    branches BLOB NOT NULL
) STRICT;

-- What a clone has from its source; null for any other campaign. A fresh clone also keeps the space
-- from before its edits, as an iteration with the number 0.
ALTER TABLE campaigns ADD COLUMN provenance TEXT /* JSON Provenance */;

-- A draft beside a control. Its runs are clones, which outlast the campaign that they were made of.
CREATE TABLE experiments (
    campaign INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    number   INTEGER NOT NULL,
    plan     TEXT NOT NULL,                   -- JSON ExperimentPlan
    PRIMARY KEY (campaign, number)
) STRICT;

CREATE TABLE experiment_runs (
    campaign   INTEGER PRIMARY KEY REFERENCES campaigns ON DELETE CASCADE,
    source     INTEGER NOT NULL,
    experiment INTEGER NOT NULL,
    side       TEXT NOT NULL,                 -- JSON ExperimentSide
    FOREIGN KEY (source, experiment) REFERENCES experiments ON DELETE CASCADE
) STRICT;

-- What only a mutation run has.
ALTER TABLE runs ADD COLUMN mutation TEXT /* JSON MutationStats */;

-- A request to reach some lines. Its runs are those of the kind `reach`.
CREATE TABLE searches (
    campaign INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    number   INTEGER NOT NULL,
    request  TEXT NOT NULL,                   -- JSON ReachOrder
    progress TEXT NOT NULL,                   -- JSON SearchProgress
    goals    TEXT NOT NULL,                   -- JSON list of ReachGoal
    PRIMARY KEY (campaign, number)
) STRICT;

CREATE TABLE search_goals (
    campaign INTEGER NOT NULL,
    search   INTEGER NOT NULL,
    goal     INTEGER NOT NULL,                -- its position in that list
    standing TEXT NOT NULL,                   -- JSON GoalStanding
    PRIMARY KEY (campaign, search, goal),
    FOREIGN KEY (campaign, search) REFERENCES searches ON DELETE CASCADE
) STRICT;

CREATE TABLE search_files (
    campaign INTEGER NOT NULL,
    search   INTEGER NOT NULL,
    sarif    TEXT NOT NULL,
    PRIMARY KEY (campaign, search),
    FOREIGN KEY (campaign, search) REFERENCES searches ON DELETE CASCADE
) STRICT;

CREATE TABLE studies (
    id    INTEGER PRIMARY KEY AUTOINCREMENT,
    name  TEXT NOT NULL UNIQUE,
    state TEXT NOT NULL,                      -- JSON State
    plan  TEXT NOT NULL                       -- JSON StudyPlan
) STRICT;

-- A run gets its campaign when its turn comes.
CREATE TABLE study_runs (
    study    INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    program  TEXT NOT NULL,
    arm      TEXT NOT NULL,
    repeat   INTEGER NOT NULL,
    position INTEGER NOT NULL,                -- in the order of starting
    campaign INTEGER UNIQUE REFERENCES campaigns ON DELETE SET NULL,
    due      INTEGER NOT NULL,                -- it has yet to be started on the present plan
    fault    TEXT,                            -- why it could not be
    PRIMARY KEY (study, program, arm, repeat)
) STRICT;
