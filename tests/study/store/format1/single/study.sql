PRAGMA journal_mode = WAL;
PRAGMA application_id = 1685283700;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE consents (version TEXT PRIMARY KEY, text TEXT NOT NULL);
INSERT INTO "consents" VALUES('ce51355d3074','Some of the material may describe strong emotions or upsetting events. You can stop at any time.

You are invited to give your own impression of some short items, for research. There are 4 questions.

- We record your participant ID, your answers and how long they take.
- Some questions check that you are reading carefully.
- Taking part is voluntary. You can stop at any time by closing this page.
- To have your answers erased, send your participant ID to the researcher who invited you.');
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('form','{"questions": 4, "real questions": 3, "story layout": false}');
INSERT INTO "facts" VALUES('question','{"kind": "single", "labels": ["\"fear\"", "joy", "怒り"]}');
INSERT INTO "facts" VALUES('catalogue','"d09bbfc363be9cee8445c17a2db678a4c1a17fc017d75c16cf2083d9a140fd41"');
INSERT INTO "facts" VALUES('secret','"a-secret"');
INSERT INTO "facts" VALUES('code','"C8374DCF5"');
CREATE TABLE items (
    item TEXT PRIMARY KEY,
    document TEXT,
    line INTEGER,  -- in a story, its place in the document
    speaker TEXT,
    text TEXT,
    media TEXT,
    options TEXT,
    control INTEGER NOT NULL,
    media_sha256 TEXT
) WITHOUT ROWID;
INSERT INTO "items" VALUES('i1',NULL,NULL,NULL,'one',NULL,NULL,0,NULL);
INSERT INTO "items" VALUES('i2',NULL,NULL,NULL,'two',NULL,NULL,0,NULL);
INSERT INTO "items" VALUES('i3',NULL,NULL,NULL,'three',NULL,NULL,0,NULL);
INSERT INTO "items" VALUES('k1',NULL,NULL,NULL,'Choose blue.',NULL,'red|blue',1,NULL);
CREATE TABLE people (
    person INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT UNIQUE,  -- null once erased: the row then only keeps a paid place spent
    submission TEXT,
    browser TEXT,  -- the SHA-256 of their cookie
    status TEXT NOT NULL,  -- active, finished, abandoned or failed (comprehension)
    left_out TEXT,  -- why, according to the panel's export
    consent_version TEXT REFERENCES consents,
    consented_at REAL,
    active_at REAL,
    finished_at REAL,
    step INTEGER NOT NULL DEFAULT 0,  -- pages of instructions and training passed
    mistakes INTEGER NOT NULL DEFAULT 0,  -- on the present comprehension question
    page INTEGER,  -- the first turn of the page that is open
    approved INTEGER NOT NULL DEFAULT 0,
    topped_up REAL NOT NULL DEFAULT 0
);
INSERT INTO "people" VALUES(1,'ann','s-ann','f278c20813e82f0a4d9bdc96c313a72f4e6655803bea154748540949c63be0b1','finished',NULL,'ce51355d3074',1.79890084491481256484e+09,1.79890084494087171555e+09,1.79890084494087076189e+09,1,0,NULL,1,0.5);
INSERT INTO "people" VALUES(3,'returned','s-returned','4001ba2802383a752f28093f9a9780194d18a989ebf217469347694bab9450c8','finished','returned','ce51355d3074',1.79890084495959234238e+09,1.79890084497044730189e+09,1.79890084497044610983e+09,1,0,NULL,0,0.0);
INSERT INTO "people" VALUES(4,'bob','s-bob','9fe6b57b4474eb32d56c67bff60bccba48e77691e3abe0e1cf92c49b460900ea','active',NULL,'ce51355d3074',1.79890084497360754015e+09,1.79890084498111200335e+09,NULL,1,0,3,0,0.0);
INSERT INTO "people" VALUES(5,'cy','s-cy','e4ee9c13ddb43bff7277992324678a8de725d8dbdf173071f16567808cc2cf69','active',NULL,'ce51355d3074',1.79890084498561763758e+09,1.79890084498561763758e+09,NULL,0,0,NULL,0,0.0);
INSERT INTO "people" VALUES(6,NULL,NULL,NULL,'finished',NULL,NULL,NULL,NULL,NULL,0,0,NULL,0,0.5);
CREATE TABLE questions (
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    turn INTEGER NOT NULL,  -- counts the person's questions from 1
    item TEXT NOT NULL,
    control INTEGER NOT NULL,
    even_round INTEGER NOT NULL,
    page INTEGER,
    options TEXT,  -- in the order shown
    shown_at REAL,
    seconds REAL,
    outcome TEXT,  -- answered, skipped, can't tell or timed out
    labels TEXT,
    ratings TEXT,  -- one for each of labels
    PRIMARY KEY (person, turn)
) WITHOUT ROWID;
INSERT INTO "questions" VALUES(1,1,'i3',0,1,1,'joy|怒り|"fear"',1.79890084492217755315e+09,0.01,'answered','',NULL);
INSERT INTO "questions" VALUES(1,2,'i1',0,1,2,'joy|怒り|"fear"',1.7989008449328091144e+09,0.003,'answered','"fear"',NULL);
INSERT INTO "questions" VALUES(1,3,'k1',1,0,3,'red|blue',1.79890084493557548522e+09,0.003,'answered','blue',NULL);
INSERT INTO "questions" VALUES(1,4,'i2',0,1,4,'joy|怒り|"fear"',1.79890084493871927262e+09,0.002,'skipped',NULL,NULL);
INSERT INTO "questions" VALUES(3,1,'i2',0,1,1,'"fear"|joy|怒り',1.79890084496113801006e+09,0.001,'answered','"fear"',NULL);
INSERT INTO "questions" VALUES(3,2,'i1',0,1,2,'"fear"|joy|怒り',1.79890084496263408667e+09,0.003,'answered','"fear"',NULL);
INSERT INTO "questions" VALUES(3,3,'k1',1,0,3,'blue|red',1.79890084496550226207e+09,0.002,'answered','blue',NULL);
INSERT INTO "questions" VALUES(3,4,'i3',0,1,4,'"fear"|joy|怒り',1.79890084496765184402e+09,0.003,'answered','',NULL);
INSERT INTO "questions" VALUES(4,1,'i2',0,1,1,'joy|"fear"|怒り',1.7989008449763104916e+09,0.002,'answered','"fear"',NULL);
INSERT INTO "questions" VALUES(4,2,'i1',0,1,2,'joy|"fear"|怒り',1.79890084497883057587e+09,0.002,'answered','"fear"',NULL);
INSERT INTO "questions" VALUES(4,3,'k1',1,0,3,'red|blue',1.79890084498109316824e+09,NULL,NULL,NULL,NULL);
INSERT INTO "questions" VALUES(4,4,'i3',0,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE UNIQUE INDEX real_items_once ON questions (person, item) WHERE NOT control;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('people',6);
COMMIT;
