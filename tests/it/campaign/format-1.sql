PRAGMA foreign_keys = OFF;
BEGIN TRANSACTION;
CREATE TABLE _sqlx_migrations (
    version BIGINT PRIMARY KEY,
    description TEXT NOT NULL,
    installed_on TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,
    success BOOLEAN NOT NULL,
    checksum BLOB NOT NULL,
    execution_time BIGINT NOT NULL
);
INSERT INTO "_sqlx_migrations" VALUES(1,'campaigns','2026-12-25 11:00:45',1,X'D64405EEE78F41173147E9F0B9FC2EAA4B09383520BA17CD88EEE70BF33A53A4BEAC9DFB611783510BCE637E132412EC',4849373);
CREATE TABLE branches (
    campaign INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    id       INTEGER NOT NULL,
    file     TEXT NOT NULL,
    line     INTEGER NOT NULL,
    function TEXT NOT NULL,
    ordinal  INTEGER NOT NULL,
    PRIMARY KEY (campaign, id)
) STRICT, WITHOUT ROWID;
INSERT INTO "branches" VALUES(1,0,'/tmp/fixture/sample.c',17,'say',0);
INSERT INTO "branches" VALUES(1,1,'/tmp/fixture/sample.c',17,'say',1);
INSERT INTO "branches" VALUES(1,2,'/tmp/fixture/sample.c',17,'say',2);
INSERT INTO "branches" VALUES(1,3,'/tmp/fixture/sample.c',17,'say',3);
INSERT INTO "branches" VALUES(1,4,'/tmp/fixture/sample.c',25,'is_digit',0);
INSERT INTO "branches" VALUES(1,5,'/tmp/fixture/sample.c',25,'is_digit',1);
INSERT INTO "branches" VALUES(1,6,'/tmp/fixture/sample.c',25,'is_digit',2);
INSERT INTO "branches" VALUES(1,7,'/tmp/fixture/sample.c',25,'is_digit',3);
INSERT INTO "branches" VALUES(1,8,'/tmp/fixture/sample.c',28,'read_limit',0);
INSERT INTO "branches" VALUES(1,9,'/tmp/fixture/sample.c',28,'read_limit',1);
INSERT INTO "branches" VALUES(1,10,'/tmp/fixture/sample.c',28,'read_limit',2);
INSERT INTO "branches" VALUES(1,11,'/tmp/fixture/sample.c',28,'read_limit',3);
INSERT INTO "branches" VALUES(1,12,'/tmp/fixture/sample.c',30,'read_limit',0);
INSERT INTO "branches" VALUES(1,13,'/tmp/fixture/sample.c',30,'read_limit',1);
INSERT INTO "branches" VALUES(1,14,'/tmp/fixture/sample.c',32,'read_limit',0);
INSERT INTO "branches" VALUES(1,15,'/tmp/fixture/sample.c',32,'read_limit',1);
INSERT INTO "branches" VALUES(1,16,'/tmp/fixture/sample.c',37,'read_long_option',0);
INSERT INTO "branches" VALUES(1,17,'/tmp/fixture/sample.c',37,'read_long_option',1);
INSERT INTO "branches" VALUES(1,18,'/tmp/fixture/sample.c',39,'read_long_option',0);
INSERT INTO "branches" VALUES(1,19,'/tmp/fixture/sample.c',39,'read_long_option',1);
INSERT INTO "branches" VALUES(1,20,'/tmp/fixture/sample.c',46,'read_option',0);
INSERT INTO "branches" VALUES(1,21,'/tmp/fixture/sample.c',46,'read_option',1);
INSERT INTO "branches" VALUES(1,22,'/tmp/fixture/sample.c',46,'read_option',2);
INSERT INTO "branches" VALUES(1,23,'/tmp/fixture/sample.c',46,'read_option',3);
INSERT INTO "branches" VALUES(1,24,'/tmp/fixture/sample.c',46,'read_option',4);
INSERT INTO "branches" VALUES(1,25,'/tmp/fixture/sample.c',46,'read_option',5);
INSERT INTO "branches" VALUES(1,26,'/tmp/fixture/sample.c',46,'read_option',6);
INSERT INTO "branches" VALUES(1,27,'/tmp/fixture/sample.c',46,'read_option',7);
INSERT INTO "branches" VALUES(1,28,'/tmp/fixture/sample.c',46,'read_option',8);
INSERT INTO "branches" VALUES(1,29,'/tmp/fixture/sample.c',55,'read_option',0);
INSERT INTO "branches" VALUES(1,30,'/tmp/fixture/sample.c',55,'read_option',1);
INSERT INTO "branches" VALUES(1,31,'/tmp/fixture/sample.c',55,'read_option',2);
INSERT INTO "branches" VALUES(1,32,'/tmp/fixture/sample.c',55,'read_option',3);
INSERT INTO "branches" VALUES(1,33,'/tmp/fixture/sample.c',65,'push',0);
INSERT INTO "branches" VALUES(1,34,'/tmp/fixture/sample.c',65,'push',1);
INSERT INTO "branches" VALUES(1,35,'/tmp/fixture/sample.c',65,'push',2);
INSERT INTO "branches" VALUES(1,36,'/tmp/fixture/sample.c',65,'push',3);
INSERT INTO "branches" VALUES(1,37,'/tmp/fixture/sample.c',67,'push',0);
INSERT INTO "branches" VALUES(1,38,'/tmp/fixture/sample.c',67,'push',1);
INSERT INTO "branches" VALUES(1,39,'/tmp/fixture/sample.c',69,'push',0);
INSERT INTO "branches" VALUES(1,40,'/tmp/fixture/sample.c',69,'push',1);
INSERT INTO "branches" VALUES(1,41,'/tmp/fixture/sample.c',76,'apply',0);
INSERT INTO "branches" VALUES(1,42,'/tmp/fixture/sample.c',76,'apply',1);
INSERT INTO "branches" VALUES(1,43,'/tmp/fixture/sample.c',81,'apply',0);
INSERT INTO "branches" VALUES(1,44,'/tmp/fixture/sample.c',81,'apply',1);
INSERT INTO "branches" VALUES(1,45,'/tmp/fixture/sample.c',83,'apply',0);
INSERT INTO "branches" VALUES(1,46,'/tmp/fixture/sample.c',83,'apply',1);
INSERT INTO "branches" VALUES(1,47,'/tmp/fixture/sample.c',85,'apply',0);
INSERT INTO "branches" VALUES(1,48,'/tmp/fixture/sample.c',85,'apply',1);
INSERT INTO "branches" VALUES(1,49,'/tmp/fixture/sample.c',87,'apply',0);
INSERT INTO "branches" VALUES(1,50,'/tmp/fixture/sample.c',87,'apply',1);
INSERT INTO "branches" VALUES(1,51,'/tmp/fixture/sample.c',96,'parse',0);
INSERT INTO "branches" VALUES(1,52,'/tmp/fixture/sample.c',96,'parse',1);
INSERT INTO "branches" VALUES(1,53,'/tmp/fixture/sample.c',96,'parse',2);
INSERT INTO "branches" VALUES(1,54,'/tmp/fixture/sample.c',96,'parse',3);
INSERT INTO "branches" VALUES(1,55,'/tmp/fixture/sample.c',97,'parse',0);
INSERT INTO "branches" VALUES(1,56,'/tmp/fixture/sample.c',97,'parse',1);
INSERT INTO "branches" VALUES(1,57,'/tmp/fixture/sample.c',99,'parse',0);
INSERT INTO "branches" VALUES(1,58,'/tmp/fixture/sample.c',99,'parse',1);
INSERT INTO "branches" VALUES(1,59,'/tmp/fixture/sample.c',101,'parse',0);
INSERT INTO "branches" VALUES(1,60,'/tmp/fixture/sample.c',101,'parse',1);
INSERT INTO "branches" VALUES(1,61,'/tmp/fixture/sample.c',103,'parse',0);
INSERT INTO "branches" VALUES(1,62,'/tmp/fixture/sample.c',103,'parse',1);
INSERT INTO "branches" VALUES(1,63,'/tmp/fixture/sample.c',103,'parse',2);
INSERT INTO "branches" VALUES(1,64,'/tmp/fixture/sample.c',103,'parse',3);
INSERT INTO "branches" VALUES(1,65,'/tmp/fixture/sample.c',103,'parse',4);
INSERT INTO "branches" VALUES(1,66,'/tmp/fixture/sample.c',103,'parse',5);
INSERT INTO "branches" VALUES(1,67,'/tmp/fixture/sample.c',103,'parse',6);
INSERT INTO "branches" VALUES(1,68,'/tmp/fixture/sample.c',103,'parse',7);
INSERT INTO "branches" VALUES(1,69,'/tmp/fixture/sample.c',105,'parse',0);
INSERT INTO "branches" VALUES(1,70,'/tmp/fixture/sample.c',105,'parse',1);
INSERT INTO "branches" VALUES(1,71,'/tmp/fixture/sample.c',105,'parse',2);
INSERT INTO "branches" VALUES(1,72,'/tmp/fixture/sample.c',105,'parse',3);
INSERT INTO "branches" VALUES(1,73,'/tmp/fixture/sample.c',107,'parse',0);
INSERT INTO "branches" VALUES(1,74,'/tmp/fixture/sample.c',107,'parse',1);
INSERT INTO "branches" VALUES(1,75,'/tmp/fixture/sample.c',114,'report',0);
INSERT INTO "branches" VALUES(1,76,'/tmp/fixture/sample.c',114,'report',1);
INSERT INTO "branches" VALUES(1,77,'/tmp/fixture/sample.c',115,'report',0);
INSERT INTO "branches" VALUES(1,78,'/tmp/fixture/sample.c',115,'report',1);
INSERT INTO "branches" VALUES(1,79,'/tmp/fixture/sample.c',117,'report',0);
INSERT INTO "branches" VALUES(1,80,'/tmp/fixture/sample.c',117,'report',1);
INSERT INTO "branches" VALUES(1,81,'/tmp/fixture/sample.c',117,'report',2);
INSERT INTO "branches" VALUES(1,82,'/tmp/fixture/sample.c',117,'report',3);
INSERT INTO "branches" VALUES(1,83,'/tmp/fixture/sample.c',119,'report',0);
INSERT INTO "branches" VALUES(1,84,'/tmp/fixture/sample.c',119,'report',1);
INSERT INTO "branches" VALUES(1,85,'/tmp/fixture/sample.c',120,'report',0);
INSERT INTO "branches" VALUES(1,86,'/tmp/fixture/sample.c',120,'report',1);
INSERT INTO "branches" VALUES(1,87,'/tmp/fixture/sample.c',121,'report',0);
INSERT INTO "branches" VALUES(1,88,'/tmp/fixture/sample.c',121,'report',1);
INSERT INTO "branches" VALUES(1,89,'/tmp/fixture/sample.c',122,'report',0);
INSERT INTO "branches" VALUES(1,90,'/tmp/fixture/sample.c',122,'report',1);
INSERT INTO "branches" VALUES(1,91,'/tmp/fixture/sample.c',124,'report',0);
INSERT INTO "branches" VALUES(1,92,'/tmp/fixture/sample.c',124,'report',1);
INSERT INTO "branches" VALUES(1,93,'/tmp/fixture/sample.c',129,'main',0);
INSERT INTO "branches" VALUES(1,94,'/tmp/fixture/sample.c',129,'main',1);
INSERT INTO "branches" VALUES(1,95,'/tmp/fixture/sample.c',130,'main',0);
INSERT INTO "branches" VALUES(1,96,'/tmp/fixture/sample.c',130,'main',1);
INSERT INTO "branches" VALUES(1,97,'/tmp/fixture/sample.c',130,'main',2);
INSERT INTO "branches" VALUES(1,98,'/tmp/fixture/sample.c',130,'main',3);
INSERT INTO "branches" VALUES(1,99,'/tmp/fixture/sample.c',134,'main',0);
INSERT INTO "branches" VALUES(1,100,'/tmp/fixture/sample.c',134,'main',1);
INSERT INTO "branches" VALUES(1,101,'/tmp/fixture/sample.c',136,'main',0);
INSERT INTO "branches" VALUES(1,102,'/tmp/fixture/sample.c',136,'main',1);
INSERT INTO "branches" VALUES(1,103,'/tmp/fixture/sample.c',141,'main',0);
INSERT INTO "branches" VALUES(1,104,'/tmp/fixture/sample.c',141,'main',1);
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
INSERT INTO "bugs" VALUES(1,1,'ptr','/tmp/fixture/sample.c',22,'crash','memory error: null page access',4,4);
INSERT INTO "bugs" VALUES(1,2,'SIGSEGV','/tmp/fixture/sample.c',22,'crash','the gcov binary crashed with SIGSEGV',7,7);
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
INSERT INTO "campaigns" VALUES(1,'c','2026-12-25T11:00:45.479435417Z',1,'{"settings":{"target":{"bitcode":"/tmp/fixture/sample.bc","binary":"/tmp/fixture/sample","args":[],"files":[],"env":{}},"engine":{"klee":["/tmp/fixture/klee"],"klee_replay":null,"gcov":null,"replay":"direct","replay_timeout":3,"sandbox":"none"},"tuner":{"choice":{"kind":"frontier"},"seed":1,"fresh_iterations":false},"budget":{"trial_time":30,"trials_per_iteration":2,"iterations":2,"total_time":null,"cpu_time":null,"plateau":null,"workers":null,"memory":6442450944,"disk_reserve":209715200,"startup_time":300,"grace_time":60},"review":{"mode":"wait","timeout":null,"on_timeout":"continue"},"schedule":{"time_zone":"UTC","start":null,"stop":null,"windows":[{"from":"0 0 * * *","until":"0 0 * * *"}],"every":null,"priority":0},"notify":{"webhook":null,"command":null,"on":["review","finished","paused","bug"]},"executor":{"kind":"local"}},"file_budget":{"trial_time":30,"trials_per_iteration":2,"iterations":1,"total_time":null,"cpu_time":null,"plateau":null,"workers":null,"memory":6442450944,"disk_reserve":209715200,"startup_time":300,"grace_time":60},"fingerprint":{"bitcode_hash":"b2905054ec47209d857c407137b8593f84506171df1a6b3387ce333e32317e77","binary_hash":"755419d1b80ac565acc821eab82b6ea638b46d53566f0ae9d9569babf684f0d4","klee":"KLEE 3.2, LLVM 14.0.6, sha256 b04ce9b3c98a6d6c","protection":"none"}}','{"name":"finished","reason":"all iterations are done"}',0.567036137,NULL,'["the space has symbolic inputs, so every trial gets --posix-runtime --libc=uclibc"]',3,0);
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
INSERT INTO "edits" VALUES(1,1,2,1,'{"action":"remove","parameter":"search","value":"dfs"}','never helps',0,'2026-12-25T11:00:46.198828303Z',NULL);
INSERT INTO "edits" VALUES(1,2,3,2,'{"action":"focus","place":"main"}',NULL,0,'2026-12-25T11:00:47.152440843Z',NULL);
CREATE TABLE events (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    campaign INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    event    TEXT NOT NULL                    -- JSON Event
) STRICT;
INSERT INTO "events" VALUES(1,1,'{"kind":"state","state":"running","reason":null}');
INSERT INTO "events" VALUES(2,1,'{"kind":"iteration","iteration":1}');
INSERT INTO "events" VALUES(3,1,'{"kind":"started","trial":1}');
INSERT INTO "events" VALUES(4,1,'{"kind":"started","trial":2}');
INSERT INTO "events" VALUES(5,1,'{"kind":"trial","trial":1,"iteration":1,"coverage":25,"outcome":"finished","trials":1,"acc":25,"acc_30":25,"n_failed":0}');
INSERT INTO "events" VALUES(6,1,'{"kind":"trial","trial":2,"iteration":1,"coverage":20,"outcome":"finished","trials":2,"acc":25,"acc_30":25,"n_failed":0}');
INSERT INTO "events" VALUES(7,1,'{"kind":"state","state":"finished","reason":"all iterations are done"}');
INSERT INTO "events" VALUES(8,1,'{"kind":"draft","revision":1}');
INSERT INTO "events" VALUES(9,1,'{"kind":"settings"}');
INSERT INTO "events" VALUES(10,1,'{"kind":"state","state":"running","reason":null}');
INSERT INTO "events" VALUES(11,1,'{"kind":"draft","revision":2}');
INSERT INTO "events" VALUES(12,1,'{"kind":"iteration","iteration":2}');
INSERT INTO "events" VALUES(13,1,'{"kind":"settings"}');
INSERT INTO "events" VALUES(14,1,'{"kind":"started","trial":3}');
INSERT INTO "events" VALUES(15,1,'{"kind":"started","trial":4}');
INSERT INTO "events" VALUES(16,1,'{"kind":"trial","trial":3,"iteration":2,"coverage":25,"outcome":"finished","trials":3,"acc":25,"acc_30":25,"n_failed":0}');
INSERT INTO "events" VALUES(17,1,'{"kind":"trial","trial":4,"iteration":2,"coverage":16,"outcome":"finished","trials":4,"acc":26,"acc_30":26,"n_failed":0}');
INSERT INTO "events" VALUES(18,1,'{"kind":"state","state":"finished","reason":"all iterations are done"}');
INSERT INTO "events" VALUES(19,1,'{"kind":"draft","revision":3}');
INSERT INTO "events" VALUES(20,1,'{"kind":"groups"}');
CREATE TABLE iterations (
    campaign      INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    number        INTEGER NOT NULL,
    space         TEXT NOT NULL,              -- JSON Space
    started_at    TEXT NOT NULL,
    started_after REAL NOT NULL,              -- on the campaign's clock
    cut_short     INTEGER NOT NULL DEFAULT 0, -- the user asked for the next one
    PRIMARY KEY (campaign, number)
) STRICT;
INSERT INTO "iterations" VALUES(1,1,'{"parameters":[{"name":"search","kind":"categorical","domain":{"form":"values","values":["dfs","bfs","random-path"]},"repeat":null,"default":"bfs","removed":[],"excluded":null,"description":""},{"name":"sym-arg","kind":"integer","domain":{"form":"range","min":2.0,"max":6.0,"scale":"linear","optional":false},"repeat":{"min":1,"max":2},"default":[4],"removed":[],"excluded":null,"description":""},{"name":"seed-file","kind":"integer","domain":{"form":"values","values":[1,2]},"repeat":null,"default":null,"removed":[],"excluded":null,"description":""}],"fixed":{"libc":"uclibc","posix-runtime":true,"stand-in":"bug"},"forbidden":[]}','2026-12-25T11:00:45.482201213Z',0.0,1);
INSERT INTO "iterations" VALUES(1,2,'{"parameters":[{"name":"search","kind":"categorical","domain":{"form":"values","values":["bfs","random-path"]},"repeat":null,"default":"bfs","removed":["dfs"],"excluded":null,"description":""},{"name":"sym-arg","kind":"integer","domain":{"form":"range","min":2.0,"max":6.0,"scale":"linear","optional":false},"repeat":{"min":1,"max":2},"default":[4],"removed":[],"excluded":null,"description":""},{"name":"seed-file","kind":"integer","domain":{"form":"values","values":[1,2]},"repeat":null,"default":null,"removed":[],"excluded":null,"description":""}],"fixed":{"libc":"uclibc","posix-runtime":true,"stand-in":"bug"},"forbidden":[]}','2026-12-25T11:00:46.340615513Z',0.304000881,0);
CREATE TABLE map_layouts (
    campaign INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    style    TEXT NOT NULL,                   -- JSON MapStyle
    layout   TEXT NOT NULL,                   -- JSON Layout
    PRIMARY KEY (campaign, style)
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
INSERT INTO "tests" VALUES(1,1,1,'test000001.ktest',NULL,X'3A300000010000000000100010000000000003000400070009000C00180034004C00540058005C005D005E005F0061006700',X'4B544553540000000300000003000000162F746D702F666978747572652F73616D706C652E6263000000092D2D73796D2D6172670000000134000000000000000000000001000000056172673030000000052D6E7A0000');
INSERT INTO "tests" VALUES(1,2,1,'test000003.ktest',NULL,X'3A3000000100000000000E0010000000000003001B001D001F0034004C00540057005A005D005E005F0061006700',X'4B544553540000000300000003000000162F746D702F666978747572652F73616D706C652E6263000000092D2D73796D2D6172670000000134000000000000000000000001000000056172673030000000052D6D6F0000');
INSERT INTO "tests" VALUES(1,3,1,'test000004.ktest',NULL,X'3A3000000100000000000E00100000000000030011001300190034004C00540058005C005D005E005F0061006700',X'4B544553540000000300000003000000162F746D702F666978747572652F73616D706C652E6263000000092D2D73796D2D6172670000000134000000000000000000000001000000056172673030000000052D2D6D6100');
INSERT INTO "tests" VALUES(1,4,1,'test000002.ktest',1,X'3A30000000000000',X'4B544553540000000300000003000000162F746D702F666978747572652F73616D706C652E6263000000092D2D73796D2D6172670000000134000000000000000000000001000000056172673030000000052D21000000');
INSERT INTO "tests" VALUES(1,5,2,'test000004.ktest',NULL,X'3A300000010000000000130010000000000003000400070009000C00110013001800190034004C00540058005C005D005E005F0061006700',X'4B544553540000000300000005000000162F746D702F666978747572652F73616D706C652E6263000000092D2D73796D2D6172670000000135000000092D2D73796D2D6172670000000132000000000000000000000002000000056172673030000000062D6E7A000000000000056172673031000000032D2D00');
INSERT INTO "tests" VALUES(1,6,2,'test000001.ktest',1,X'3A30000000000000',X'4B544553540000000300000005000000162F746D702F666978747572652F73616D706C652E6263000000092D2D73796D2D6172670000000135000000092D2D73796D2D6172670000000132000000000000000000000002000000056172673030000000062D2100000000000000056172673031000000032D6E00');
INSERT INTO "tests" VALUES(1,7,2,'test000002.ktest',2,X'3A30000000000000',X'4B544553540000000300000005000000162F746D702F666978747572652F73616D706C652E6263000000092D2D73796D2D6172670000000135000000092D2D73796D2D6172670000000132000000000000000000000002000000056172673030000000062D2100000000000000056172673031000000032D2100');
INSERT INTO "tests" VALUES(1,8,3,'test000001.ktest',NULL,X'3A300000010000000000100010000000000003000400070009000C00180034004C00540058005C005D005E005F0061006700',X'4B544553540000000300000003000000162F746D702F666978747572652F73616D706C652E6263000000092D2D73796D2D6172670000000134000000000000000000000001000000056172673030000000052D6E7A0000');
INSERT INTO "tests" VALUES(1,9,3,'test000003.ktest',NULL,X'3A3000000100000000000E0010000000000003001B001D001F0034004C00540057005A005D005E005F0061006700',X'4B544553540000000300000003000000162F746D702F666978747572652F73616D706C652E6263000000092D2D73796D2D6172670000000134000000000000000000000001000000056172673030000000052D6D6F0000');
INSERT INTO "tests" VALUES(1,10,3,'test000004.ktest',NULL,X'3A3000000100000000000E00100000000000030011001300190034004C00540058005C005D005E005F0061006700',X'4B544553540000000300000003000000162F746D702F666978747572652F73616D706C652E6263000000092D2D73796D2D6172670000000134000000000000000000000001000000056172673030000000052D2D6D6100');
INSERT INTO "tests" VALUES(1,11,3,'test000002.ktest',1,X'3A30000000000000',X'4B544553540000000300000003000000162F746D702F666978747572652F73616D706C652E6263000000092D2D73796D2D6172670000000134000000000000000000000001000000056172673030000000052D21000000');
INSERT INTO "tests" VALUES(1,12,4,'test000001.ktest',NULL,X'3A3000000100000000000E00100000000000030011001300190034004C00540058005C005D005E005F0061006700',X'4B544553540000000300000003000000162F746D702F666978747572652F73616D706C652E6263000000092D2D73796D2D6172670000000134000000000000000000000001000000056172673030000000052D2D6D6100');
INSERT INTO "tests" VALUES(1,13,4,'test000003.ktest',NULL,X'3A3000000100000000000C001000000000000300170034004C00540058005C005D005E005F0061006700',X'4B544553540000000300000003000000162F746D702F666978747572652F73616D706C652E6263000000092D2D73796D2D6172670000000134000000000000000000000001000000056172673030000000052D68000000');
INSERT INTO "tests" VALUES(1,14,4,'test000002.ktest',1,X'3A30000000000000',X'4B544553540000000300000003000000162F746D702F666978747572652F73616D706C652E6263000000092D2D73796D2D6172670000000134000000000000000000000001000000056172673030000000052D21000000');
CREATE TABLE trial_details (
    campaign INTEGER NOT NULL,
    trial    INTEGER NOT NULL,
    details  TEXT NOT NULL,                   -- JSON TrialDetails
    PRIMARY KEY (campaign, trial),
    FOREIGN KEY (campaign, trial) REFERENCES trials ON DELETE CASCADE
) STRICT;
INSERT INTO "trial_details" VALUES(1,1,'{"finished_at":"2026-12-25T11:00:45.942300009Z","klee":"KLEE 3.2, LLVM 14.0.6, sha256 b04ce9b3c98a6d6c","protection":"none","command":["/tmp/fixture/klee","--output-dir=/tmp/fixture/data/campaigns/c/trials/1-1/klee/out","--max-time=30s","--output-stats=true","--output-istats=true","--libc=uclibc","--posix-runtime=true","--stand-in=bug","--search=bfs","/tmp/fixture/sample.bc","--sym-arg","4"],"times":{"startup":0.001397651,"exploring":0.000711163,"halting":0.0,"measuring":0.061186002},"log_tail":"stand-in: stack 18446744073709551615, addresses 18446744073709551615\nKLEE: ERROR: sample.c:22: memory error: null page access\nKLEE: NOTE: now ignoring this error at this location\nKLEE: HaltTimer invoked\n\nKLEE: done: generated tests = 4","stats":{"solver_share":0.75,"states":12,"forks":[{"file":"/tmp/fixture/sample.c","line":95,"forks":30},{"file":"/tmp/fixture/sample.c","line":45,"forks":9}]},"replays":{"tests":4,"crashed":1,"timed_out":0,"no_counters":0,"unreadable":0,"approximated":0}}');
INSERT INTO "trial_details" VALUES(1,2,'{"finished_at":"2026-12-25T11:00:46.036851896Z","klee":"KLEE 3.2, LLVM 14.0.6, sha256 b04ce9b3c98a6d6c","protection":"none","command":["/tmp/fixture/klee","--output-dir=/tmp/fixture/data/campaigns/c/trials/2-1/klee/out","--max-time=30s","--output-stats=true","--output-istats=true","--libc=uclibc","--posix-runtime=true","--stand-in=bug","--search=dfs","/tmp/fixture/sample.bc","--sym-arg","5","--sym-arg","2"],"times":{"startup":0.000745257,"exploring":0.001075588,"halting":0.0,"measuring":0.064745396},"log_tail":"stand-in: stack 18446744073709551615, addresses 18446744073709551615\nKLEE: ERROR: sample.c:22: memory error: null page access\nKLEE: NOTE: now ignoring this error at this location\nKLEE: HaltTimer invoked\n\nKLEE: done: generated tests = 4","stats":{"solver_share":0.75,"states":12,"forks":[{"file":"/tmp/fixture/sample.c","line":95,"forks":30},{"file":"/tmp/fixture/sample.c","line":45,"forks":9}]},"replays":{"tests":4,"crashed":3,"timed_out":0,"no_counters":0,"unreadable":0,"approximated":0}}');
INSERT INTO "trial_details" VALUES(1,3,'{"finished_at":"2026-12-25T11:00:46.894294785Z","klee":"KLEE 3.2, LLVM 14.0.6, sha256 b04ce9b3c98a6d6c","protection":"none","command":["/tmp/fixture/klee","--output-dir=/tmp/fixture/data/campaigns/c/trials/3-1/klee/out","--max-time=30s","--output-stats=true","--output-istats=true","--libc=uclibc","--posix-runtime=true","--stand-in=bug","--search=bfs","/tmp/fixture/sample.bc","--sym-arg","4"],"times":{"startup":0.000245881,"exploring":0.000122239,"halting":0.0,"measuring":0.055056779},"log_tail":"stand-in: stack 18446744073709551615, addresses 18446744073709551615\nKLEE: ERROR: sample.c:22: memory error: null page access\nKLEE: NOTE: now ignoring this error at this location\nKLEE: HaltTimer invoked\n\nKLEE: done: generated tests = 4","stats":{"solver_share":0.75,"states":12,"forks":[{"file":"/tmp/fixture/sample.c","line":95,"forks":30},{"file":"/tmp/fixture/sample.c","line":45,"forks":9}]},"replays":{"tests":4,"crashed":1,"timed_out":0,"no_counters":0,"unreadable":0,"approximated":0}}');
INSERT INTO "trial_details" VALUES(1,4,'{"finished_at":"2026-12-25T11:00:46.986938955Z","klee":"KLEE 3.2, LLVM 14.0.6, sha256 b04ce9b3c98a6d6c","protection":"none","command":["/tmp/fixture/klee","--output-dir=/tmp/fixture/data/campaigns/c/trials/4-1/klee/out","--max-time=30s","--output-stats=true","--output-istats=true","--libc=uclibc","--posix-runtime=true","--stand-in=bug","--search=random-path","/tmp/fixture/sample.bc","--sym-arg","4"],"times":{"startup":0.000258324,"exploring":0.000802445,"halting":0.0,"measuring":0.051127671},"log_tail":"stand-in: stack 18446744073709551615, addresses 18446744073709551615\nKLEE: ERROR: sample.c:22: memory error: null page access\nKLEE: NOTE: now ignoring this error at this location\nKLEE: HaltTimer invoked\n\nKLEE: done: generated tests = 4","stats":{"solver_share":0.75,"states":12,"forks":[{"file":"/tmp/fixture/sample.c","line":95,"forks":30},{"file":"/tmp/fixture/sample.c","line":45,"forks":9}]},"replays":{"tests":4,"crashed":1,"timed_out":0,"no_counters":0,"unreadable":0,"approximated":0}}');
CREATE TABLE trial_groups (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    campaign INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    name     TEXT NOT NULL COLLATE NOCASE,
    rule     TEXT NOT NULL,                   -- JSON GroupRule
    UNIQUE (campaign, name)
) STRICT;
INSERT INTO "trial_groups" VALUES(1,1,'chosen','{"kind":"trials","trials":[1,3]}');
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
INSERT INTO "trials" VALUES(1,1,1,1,NULL,NULL,2.0,1,1,'{"kind":"finished"}',25,NULL,NULL,0.183417291,0.063294816,'{"search":"bfs","seed-file":null,"sym-arg":[4]}',X'3A300000010000000000180010000000000003000400070009000C0011001300180019001B001D001F0034004C005400570058005A005C005D005E005F0061006700');
INSERT INTO "trials" VALUES(1,2,1,0,NULL,NULL,1.0,1,2,'{"kind":"finished"}',20,NULL,NULL,0.27799125,0.066566241,'{"search":"dfs","seed-file":null,"sym-arg":[5,2]}',X'3A300000010000000000130010000000000003000400070009000C00110013001800190034004C00540058005C005D005E005F0061006700');
INSERT INTO "trials" VALUES(1,3,2,1,NULL,NULL,1.0,1,3,'{"kind":"finished"}',25,NULL,NULL,0.444379619,0.055424899,'{"search":"bfs","seed-file":null,"sym-arg":[4]}',X'3A300000010000000000180010000000000003000400070009000C0011001300180019001B001D001F0034004C005400570058005A005C005D005E005F0061006700');
INSERT INTO "trials" VALUES(1,4,2,0,NULL,NULL,1.0,1,4,'{"kind":"finished"}',16,NULL,NULL,0.536973515,0.05218844,'{"search":"random-path","seed-file":null,"sym-arg":[4]}',X'3A3000000100000000000F001000000000000300110013001700190034004C00540058005C005D005E005F0061006700');
CREATE UNIQUE INDEX trials_by_sequence ON trials (campaign, sequence);
CREATE INDEX tests_by_trial ON tests (campaign, trial);
CREATE INDEX tests_by_bug ON tests (campaign, bug) WHERE bug IS NOT NULL;
CREATE INDEX events_by_campaign ON events (campaign);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('campaigns',1);
INSERT INTO "sqlite_sequence" VALUES('events',20);
INSERT INTO "sqlite_sequence" VALUES('trial_groups',1);
COMMIT;
