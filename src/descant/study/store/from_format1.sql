-- Runs after schema.sql. Format 1 had one sitting for each person and one question, which is now called labels.

INSERT INTO annotators (annotator, id) SELECT person, id FROM people;

INSERT INTO batches (batch, length, real_items)
SELECT '', json_extract(value, '$.questions'), json_extract(value, '$."real questions"') FROM facts WHERE name = 'form';
UPDATE facts SET name = 'story layout', value = json_type(value, '$."story layout"') WHERE name = 'form';
UPDATE facts SET name = 'questions', value = json_object('labels', json(value)) WHERE name = 'question';

INSERT INTO sittings (
    sitting, annotator, status, submission, browser, consent_version, consented_at, active_at, finished_at, step,
    mistakes, page, left_out, last_turn
)
SELECT
    person, person, status, submission, browser, consent_version, consented_at, active_at, finished_at, step,
    mistakes, page, left_out, (SELECT length FROM batches WHERE EXISTS (SELECT 1 FROM questions WHERE person = people.person))
FROM people;

INSERT INTO payments (sitting, kind) SELECT person, 'approval' FROM people WHERE approved;
INSERT INTO payments (sitting, kind, amount) SELECT person, 'top-up', topped_up FROM people WHERE topped_up > 0;

-- The two large tables. These views hide the empty ones of schema.sql, and are enough for reading.
CREATE TEMP VIEW assignments AS
SELECT
    person AS annotator, turn, person AS sitting, item, control, even_round, page,
    '{"labels":[' || replace(nullif(json_quote(options), 'null'), '|', '","') || ']}' AS options,
    shown_at, seconds, outcome
FROM questions;

CREATE TEMP VIEW responses AS
SELECT person AS annotator, turn, 'labels' AS question, marks(labels, ratings) AS marks
FROM questions WHERE outcome = 'answered';
