-- Format 1. Times are seconds since 1970, UTC; lists are joined by "|".

CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE consents (version TEXT PRIMARY KEY, text TEXT NOT NULL);

-- The items and controls as they are served, so that later edits can be noticed.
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
    outcome TEXT,  -- answered, skipped, can't tell, timed out or media failed
    labels TEXT,
    ratings TEXT,  -- one for each of labels
    PRIMARY KEY (person, turn)
) WITHOUT ROWID;

CREATE UNIQUE INDEX real_items_once ON questions (person, item) WHERE NOT control;
