-- A database as release 0.1 writes it. Never edit this folder: every later release must open it.
PRAGMA journal_mode = WAL;
PRAGMA application_id = 1685283700;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE consents (version TEXT PRIMARY KEY, text TEXT NOT NULL);
INSERT INTO "consents" VALUES('3c1344b4a09f','None.

Do you agree?');
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('form','{"questions": 4, "real questions": 3, "story layout": true}');
INSERT INTO "facts" VALUES('question','{"kind": "multi", "labels": ["fear", "joy"]}');
INSERT INTO "facts" VALUES('catalogue','"d8828a30667207af4d27fd4ad2ce988fa407f8887eb2f5e01210128fc44342be"');
INSERT INTO "facts" VALUES('secret','"not-a-secret"');
INSERT INTO "facts" VALUES('code','"CC52C31B3"');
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
INSERT INTO "items" VALUES('k1',NULL,NULL,NULL,'Choose fear.',NULL,NULL,1,NULL);
INSERT INTO "items" VALUES('l1','ferry',2,'Mara','Oh no.',NULL,NULL,0,NULL);
INSERT INTO "items" VALUES('l2','ferry',3,'Tobias','Take my boat.',NULL,NULL,0,NULL);
INSERT INTO "items" VALUES('l3','ferry',4,'Mara','Thank you!',NULL,NULL,0,NULL);
INSERT INTO "items" VALUES('n1','ferry',1,NULL,'The ferry had left.',NULL,NULL,0,NULL);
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
INSERT INTO "people" VALUES(1,'ann','s1','4a3005140d5b6f9ea6f090212c8c1caa655bfba70c900a89268e3309e617f2ae','finished',NULL,'3c1344b4a09f',1.79887633679015493393e+09,1.79887633681077194211e+09,1.79887633681077027322e+09,1,0,NULL,0,0.0);
INSERT INTO "people" VALUES(2,'bob','s2','9fe6b57b4474eb32d56c67bff60bccba48e77691e3abe0e1cf92c49b460900ea','active',NULL,'3c1344b4a09f',1.79887633681610131265e+09,1.79887633682139539718e+09,NULL,1,0,3,0,0.0);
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
INSERT INTO "questions" VALUES(1,1,'l1',0,1,1,'joy|fear',1.79887633679504203802e+09,0.006,'answered','fear',NULL);
INSERT INTO "questions" VALUES(1,2,'l2',0,1,1,'joy|fear',1.79887633679504966733e+09,0.006,'answered','',NULL);
INSERT INTO "questions" VALUES(1,3,'k1',1,0,3,'joy|fear',1.79887633680782508855e+09,0.001,'answered','fear',NULL);
INSERT INTO "questions" VALUES(1,4,'l3',0,1,3,'joy|fear',1.79887633680783081053e+09,0.001,'answered','fear|joy',NULL);
INSERT INTO "questions" VALUES(2,1,'l1',0,1,1,'joy|fear',1.79887633681873917576e+09,0.001,'skipped',NULL,NULL);
INSERT INTO "questions" VALUES(2,2,'k1',1,0,1,'joy|fear',1.79887633681875777243e+09,0.001,'skipped',NULL,NULL);
INSERT INTO "questions" VALUES(2,3,'l2',0,1,3,'joy|fear',1.79887633682137751574e+09,NULL,NULL,NULL,NULL);
INSERT INTO "questions" VALUES(2,4,'l3',0,1,3,'joy|fear',1.79887633682138228415e+09,NULL,NULL,NULL,NULL);
CREATE UNIQUE INDEX real_items_once ON questions (person, item) WHERE NOT control;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('people',2);
COMMIT;
