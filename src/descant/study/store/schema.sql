-- Format 2. Times are seconds since 1970, UTC. Whatever concerns a person goes with their row in annotators.
-- The first three tables are as in format 1, so its migration finds them there.

CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE IF NOT EXISTS consents (version TEXT PRIMARY KEY, text TEXT NOT NULL);

-- The items and controls as they are served, so that later edits can be noticed.
CREATE TABLE IF NOT EXISTS items (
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

-- A round of recruiting, such as a pilot. Its submissions are equally long.
CREATE TABLE batches (
    batch TEXT PRIMARY KEY,
    length INTEGER NOT NULL,
    real_items INTEGER NOT NULL,
    reward REAL,  -- and the advertised minutes, as they were when it was last served
    minutes REAL
);

CREATE TABLE annotators (
    annotator INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT UNIQUE,  -- null once erased
    erased_hash TEXT UNIQUE,  -- then a keyed hash of it, so that they cannot be paid again
    role TEXT NOT NULL DEFAULT 'participant',  -- or, for those invited, member or adjudicator
    invitation TEXT UNIQUE,  -- the secret in their private link
    revoked_at REAL
);

-- One person's way from consent to the last page: on a panel, a submission.
CREATE TABLE sittings (
    sitting INTEGER PRIMARY KEY AUTOINCREMENT,
    annotator INTEGER NOT NULL REFERENCES annotators ON DELETE CASCADE,
    batch TEXT NOT NULL DEFAULT '',
    status TEXT NOT NULL,  -- active, finished, abandoned or failed (comprehension)
    submission TEXT,  -- from their link
    browser TEXT,  -- the SHA-256 of their cookie
    consent_version TEXT REFERENCES consents,
    signs_disclosed INTEGER NOT NULL DEFAULT 0,  -- by that consent
    consented_at REAL,
    active_at REAL,
    finished_at REAL,
    step INTEGER NOT NULL DEFAULT 0,  -- pages of instructions and training passed
    mistakes INTEGER NOT NULL DEFAULT 0,  -- on the present comprehension question
    first_turn INTEGER NOT NULL DEFAULT 1,
    last_turn INTEGER,  -- null until their items are dealt
    page INTEGER,  -- the first turn of the page that is open
    left_out TEXT,  -- why
    reinstated INTEGER NOT NULL DEFAULT 0,  -- by the owner, whatever the panel says
    duplicate INTEGER NOT NULL DEFAULT 0,  -- its submission id was used up by someone since erased
    -- From the newest export that listed it, and that export's date.
    panel_status TEXT,
    panel_submission TEXT,
    panel_seconds REAL,
    panel_date REAL
);
CREATE INDEX sittings_by_annotator ON sittings (annotator);

-- Rises whenever the work that items can count on may have changed, so that a server knows when to count it again.
INSERT INTO facts VALUES ('work version', 0);
CREATE TRIGGER sitting_changed AFTER UPDATE OF status, left_out, active_at ON sittings
BEGIN UPDATE facts SET value = value + 1 WHERE name = 'work version'; END;
CREATE TRIGGER sitting_erased AFTER DELETE ON sittings
BEGIN UPDATE facts SET value = value + 1 WHERE name = 'work version'; END;

-- An item handed to a person.
CREATE TABLE assignments (
    annotator INTEGER NOT NULL REFERENCES annotators ON DELETE CASCADE,
    turn INTEGER NOT NULL,  -- counts the person's items from 1, through all of their sittings
    sitting INTEGER NOT NULL,
    item TEXT NOT NULL,
    control INTEGER NOT NULL,
    even_round INTEGER NOT NULL,
    page INTEGER,
    options TEXT,  -- JSON: each question's options in the order shown
    shown_at REAL,
    seconds REAL,
    outcome TEXT,  -- answered, skipped, can't tell, timed out or media failed
    PRIMARY KEY (annotator, turn)
) WITHOUT ROWID;
CREATE UNIQUE INDEX items_once ON assignments (annotator, item) WHERE NOT control;
CREATE INDEX failed_media ON assignments (item) WHERE outcome = 'media failed';

-- The answer to one question about an assignment. Every kind of answer is a JSON list of marks:
-- {label} is a choice, {label, value} a rating, {start, end, label} a highlight, {item, label} a tuple's best or
-- worst, and {text} free text. An empty list is "none of these".
CREATE TABLE responses (
    annotator INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    question TEXT NOT NULL,
    marks TEXT NOT NULL,
    PRIMARY KEY (annotator, turn, question),
    FOREIGN KEY (annotator, turn) REFERENCES assignments ON DELETE CASCADE
) WITHOUT ROWID;

-- What an assignment's outcome and responses were before the person changed them.
CREATE TABLE revisions (
    annotator INTEGER NOT NULL REFERENCES annotators ON DELETE CASCADE,
    turn INTEGER NOT NULL,
    replaced_at REAL NOT NULL,
    outcome TEXT NOT NULL,
    responses TEXT NOT NULL  -- JSON: each question's marks
);

-- What people said about themselves. Null marks are "prefer not to say".
CREATE TABLE questionnaire (
    annotator INTEGER NOT NULL REFERENCES annotators ON DELETE CASCADE,
    question TEXT NOT NULL,
    marks TEXT,
    PRIMARY KEY (annotator, question)
) WITHOUT ROWID;

CREATE TABLE flags (
    annotator INTEGER NOT NULL REFERENCES annotators ON DELETE CASCADE,
    item TEXT NOT NULL,
    note TEXT NOT NULL,
    flagged_at REAL NOT NULL,
    PRIMARY KEY (annotator, item)
);

-- Adjudication. An item's latest decision stands, beside its answers.
CREATE TABLE decisions (
    decision INTEGER PRIMARY KEY,
    item TEXT NOT NULL,
    question TEXT NOT NULL,
    marks TEXT,  -- null takes the last decision back
    annotator INTEGER REFERENCES annotators ON DELETE CASCADE,  -- null for the owner
    reason TEXT NOT NULL,
    decided_at REAL NOT NULL
);

-- Signs of a script or agent, counted for each page.
CREATE TABLE signs (
    annotator INTEGER NOT NULL REFERENCES annotators ON DELETE CASCADE,
    page INTEGER NOT NULL,
    sign TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (annotator, page, sign)
) WITHOUT ROWID;

-- Who may take part. These people need not have come.
CREATE TABLE lists (list TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (list, id)) WITHOUT ROWID;  -- allow or block

CREATE TABLE payments (
    payment INTEGER PRIMARY KEY,
    sitting INTEGER NOT NULL REFERENCES sittings ON DELETE CASCADE,
    kind TEXT NOT NULL,  -- approval or top-up
    amount REAL NOT NULL DEFAULT 0,  -- of a top-up
    state TEXT NOT NULL DEFAULT 'recorded',  -- for the owner to send; through the panel's API, sending and then sent
    reference TEXT,  -- the panel's own id for it
    recorded_at REAL
);
CREATE INDEX payments_by_sitting ON payments (sitting, kind);

-- What the owner did. A person is named only through `annotator`, so that erasing them cleans the log.
CREATE TABLE log (
    entry INTEGER PRIMARY KEY,
    at REAL NOT NULL,
    action TEXT NOT NULL,
    annotator INTEGER REFERENCES annotators ON DELETE SET NULL
);
