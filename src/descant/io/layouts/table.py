"""The parts that a general table's columns play: item, annotator, details, question and answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from descant.core.scheme import SCHEMES
from descant.io.files.cells import clock_as_seconds
from descant.io.files.sheet import Column, Sheet, plain
from descant.io.files.titles import ANNOTATOR, ANSWER, BOOKKEEPING, ITEM, JUDGED, PEOPLE, QUESTION, TEXT, VALUE, words
from descant.io.layouts.columns import (
    MEDIA_LINK,
    PROSE,
    annotator_column,
    by_stem,
    item_columns,
    item_key,
    select,
    without,
)
from descant.io.layouts.evidence import (
    MOST_CLASSES,
    REPEATS_TO_BE_SURE,
    agreement,
    distinct,
    is_crossed,
    is_nested,
    joint,
    mostly,
    repeats,
    sampled,
    tells_apart,
    varies,
)
from descant.io.layouts.fields import Field, closed
from descant.io.layouts.rows import Part, row_names
from descant.io.options import Request

# Not answers, unless the user says so.
ASIDE = re.compile(
    r"|unnamed:0|index|notes?|comments?|remarks?|timestamp|date|(gold|majority|final|consensus)(label|vote)?|truth"
)
RATER = re.compile(
    rf"(?:label)?(?:(?:{'|'.join(map(plain, ANNOTATOR))})(?:\d+|[a-z])|(?:ann|anno|annot)\d+)(?:{'|'.join(ANSWER)})?"
)
# Within a title, as in 'Toxic (Expert 2)'.
NUMBERED_PERSON = re.compile(rf"\b({'|'.join(PEOPLE)}|anotator|expert|reviewer|reader|human) (\d+|[a-z])\b")
PERSON_ID = re.compile(rf"(\w+ )?({'|'.join(PEOPLE)}) (\w+ )?(ids?|code|number|nr|no)")
TRIAL = re.compile(r"\b(trial|rt|stimulus)\b")
ITEM_ID = re.compile(
    r"(pair|post|doc|document|article|image|img|clip|audio|video|file|sample|sent|utterance|message|record|review|unit"
    r"|headline|story|segment|stim|instance|example|object)(id|name|url|file|path)?|uid|guid|idx|key|word|term|premise"
)
ENDS_AS_ITEM = re.compile(r"\b(item|text|sentence|tweet|task|stimulus) id$")
DOCUMENT = (
    "document",
    "document id",
    "doc",
    "doc id",
    "story",
    "story id",
    "chapter",
    "dialogue id",
    "conversation id",
)
# The same source may be shown as each system rendered it.
SYSTEM = ("system", "system id", "system name", "model", "model id", "model name")
SECOND_HALF = {"premise": "hypothesis", "sentence1": "sentence2", "word1": "word2", "text1": "text2"}
EMOTIONS = frozenset(label for scheme in SCHEMES.values() for label in scheme.meanings)
# A sentence, which is not inside JSON, or a file.
CONTENT = rf"^[^\[{{].*{PROSE}|^{PROSE}|{MEDIA_LINK}"
MOST_QUESTIONS = 200
ROW = "(row number)"


@dataclass(frozen=True, eq=False)
class Table:
    """A sheet, and the parts that its columns play."""

    sheet: Sheet
    request: Request

    @cached_property
    def item(self) -> list[Column]:
        """Where ids start again in each document or system, that is part of the item."""
        sheet = self.sheet
        if self.request.item:
            return item_columns(sheet, self.request)
        first = sheet.find(*ITEM, *TEXT) or self.likely_item()
        if first is None:
            return []
        first = self.true_item(first) or first
        if second := first.plain in SECOND_HALF and sheet.find(SECOND_HALF[first.plain]):
            return [first, second]
        ids = sheet[first]
        groups = (None if first.plain in map(plain, TEXT) else sheet.find(*DOCUMENT), self.system)
        groups_seen = [group for group in groups if group and group != first and varies(ids, sheet[group])]
        return [*(group for group in groups_seen if 20 * distinct(ids, sheet[group]) > 21 * ids.n_unique()), first]

    def true_item(self, titled: Column) -> Column | None:
        """Another column, where 'question' says what was asked, 'task' names a source, or 'id' numbers the rows."""
        sheet, cells = self.sheet, self.sheet[titled]
        if titled.plain.startswith("question") and (other := sheet.find("id", *TEXT) or self.likely_item()):
            is_asked = cells.n_unique() <= MOST_QUESTIONS and is_crossed(cells, sheet[other])
            return other if is_asked and sheet[other].n_unique() < len(sheet) and other != self.annotator else None
        if titled.plain == "task" and (text := sheet.find(*TEXT, "premise")):
            is_source = cells.n_unique() <= MOST_CLASSES and varies(cells, sheet[text])
            return sheet.find("id") or text if is_source else None
        if titled.plain == "id" and self.annotator and (other := self.named_item()) and cells.is_unique().all():
            is_shared = repeats(sheet[other]) >= REPEATS_TO_BE_SURE
            return other if is_shared and tells_apart(sheet[self.annotator], sheet[other]) else None
        return None

    def named_item(self) -> Column | None:
        others = [column for column in self.sheet.columns if column != self.annotator]
        named = [c for c in others if ITEM_ID.fullmatch(c.plain) or ENDS_AS_ITEM.search(words(c.title))]
        named = named or [c for c in others if c.plain in SECOND_HALF and not self.numbered(ANSWER)]
        return max(named, key=lambda column: self.sheet[column].n_unique(), default=None)

    def likely_item(self) -> Column | None:
        """Without a usual title: the column that a less usual one names, or the only one of sentences or files."""
        others = [column for column in self.sheet.columns if column != self.annotator]
        ids = [column for column in others if words(column.title).endswith(" id")]
        if named := self.named_item():
            return next((column for column in ids if self.is_finer(column, named)), named)
        if self.request.format == "column-per-item" or (self.annotator and not repeats(self.sheet[self.annotator])):
            return None
        if self.annotator and len(ids := [c for c in ids if not self.sheet[c].is_unique().all()]) == 1:
            asked = [self.sheet[column] for column in (self.annotator, self.sheet.find(*QUESTION)) if column]
            return ids[0] if tells_apart(self.sheet[ids[0]], *asked) else None
        has_raters = sum(bool(NUMBERED_PERSON.search(words(column.title))) for column in others) > 1
        if not self.annotator and has_raters and (own := [c for c in ids if self.sheet[c].is_unique().all()]):
            return own[0]
        top = self.sheet.head(100)
        shown = [column for column in others if mostly(top.text(column), CONTENT)]
        return shown[0] if len(shown) == 1 and shown[0].plain not in ANSWER else None

    def is_finer(self, ids: Column, named: Column) -> bool:
        """Whether people share these ids, and the named column only sorts them into kinds."""
        own, kinds = self.sheet[ids], self.sheet[named]
        if own.is_unique().all() or varies(own, kinds):
            return False
        if not self.annotator:
            return kinds.n_unique() < own.n_unique() <= len(own) - REPEATS_TO_BE_SURE
        return tells_apart(own, kinds, self.sheet[self.annotator])

    @property
    def system(self) -> Column | None:
        """Beside a single answer from nobody, a model may be who answered."""
        is_answerer = not self.annotator and self.sheet.find(*ANSWER, *VALUE, "score")
        return None if is_answerer else self.sheet.find(*SYSTEM)

    @cached_property
    def annotator(self) -> Column | None:
        if self.request.annotator or self.sheet.find(*ANNOTATOR):
            return annotator_column(self.sheet, self.request, *ANNOTATOR)
        is_trial_log = any(TRIAL.search(words(column.title)) for column in self.sheet.columns)
        if is_trial_log and (subject := self.sheet.find("subject", "subj", "sub")):
            return subject
        return next((column for column in self.sheet.columns if PERSON_ID.fullmatch(words(column.title))), None)

    @cached_property
    def details(self) -> dict[str, Column]:
        names = ("seconds", "order", "media", "document", "position", "speaker")
        found = {name: self.sheet.find(name) for name in names} | {"text": self.sheet.find(*TEXT)}
        return {role: column for role, column in found.items() if column and column not in self.chosen}

    @cached_property
    def chosen(self) -> list[Column]:
        free = without(self.sheet.columns, [*self.item, self.annotator])
        return select(self.sheet, self.request.answer, "answer", dict.fromkeys(free, ()))

    @cached_property
    def unclaimed(self) -> list[Column]:
        taken, people = {*self.item, self.annotator, *self.details.values()}, set(map(plain, ANNOTATOR))
        columns = [column for column in self.sheet.columns if column not in taken and column.plain not in people]
        return [column for column in columns if not ASIDE.fullmatch(column.plain) or not self.sheet.has_header]

    @cached_property
    def spare(self) -> list[Column]:
        return [column for column in self.unclaimed if column != self.question]

    @cached_property
    def sample(self) -> Sheet:
        chosen = sampled(self.sheet[self.item[-1]]) if self.item else None
        return self.sheet if chosen is None else self.sheet.filter(chosen)

    @cached_property
    def sample_item(self) -> pl.Series:
        return item_key(self.sample, self.item)

    @cached_property
    def question(self) -> Column | None:
        """The column that says what a row's answer is about."""
        if self.request.question:
            return select(self.sheet, [self.request.question], "question")[0]
        free = without(self.unclaimed, self.chosen)
        if not self.item or len(free) + len(self.chosen) < 2:
            return None
        named = (column for name in QUESTION for column in free if column.plain == plain(name))
        return next(filter(self.is_question, named), None)

    def is_question(self, column: Column) -> bool:
        cells, item = self.sample[column], self.sample_item
        if not 1 < cells.n_unique() <= MOST_QUESTIONS:
            return False
        if column.plain == "question":
            return varies(item, cells) or 2 * cells.n_unique() <= min(item.n_unique(), 2 * MOST_CLASSES)
        answers = self.chosen or [other for other in self.unclaimed if other != column]
        if any(RATER.fullmatch(other.plain) for other in answers):
            return tells_apart(cells, item)
        is_titled = any(JUDGED.search(words(other.title)) for other in answers)
        if not self.annotator:
            return is_crossed(cells, item) and (is_titled or tells_apart(cells, item)) and column.plain != "label"
        person = self.sample[self.annotator]
        if not tells_apart(cells, item, person):
            return False
        return is_titled or column.plain not in ANSWER or is_crossed(cells, joint(item, person))

    @cached_property
    def named_answer(self) -> Column | None:
        names = ANSWER if self.question is None else (*ANSWER, *VALUE, "score")
        return next((found for name in names if (found := self.sheet.find(name)) in self.spare), None)

    @cached_property
    def answers(self) -> list[Column]:
        """Of a long table: the columns that the user chose, or else all that look like answers."""
        if self.chosen:
            return self.chosen
        named = self.named_answer
        if named and len(self.spare) == 1:
            return [named]
        fields = list(self.verdicts)
        found = [f.column for f in fields if f.column != named and self.verdicts[f] is not False]
        if named and found and self.is_condition(named):
            return found
        if not named and not found:
            likely = [f for f in fields if not BOOKKEEPING.search(words(f.name)) and not f.is_prose] or fields
            found = [field.column for field in likely if varies(self.sample_item, field.cells)]
            found = found or (self.boxes if len(self.boxes) > 1 else [field.column for field in likely])
        return sorted({*found, *filter(None, [named])}, key=lambda column: column.position)

    @cached_property
    def verdicts(self) -> dict[Field, bool | None]:
        fields = closed(Field.plain(self.sample, column) for column in self.spare)
        return {field: field.column == self.named_answer or self.is_answer(field) for field in fields}

    @cached_property
    def asked(self) -> pl.Series:
        """For each row of the sample, a key to its item and question."""
        return joint(self.sample_item, self.sample[self.question]) if self.question else self.sample_item

    def is_condition(self, column: Column) -> bool:
        """The same in all of a person's many rows."""
        if not self.annotator:
            return False
        people = self.sample[self.annotator]
        return repeats(people) >= 2 * REPEATS_TO_BE_SURE and not varies(people, self.sample[column])

    def is_answer(self, field: Field) -> bool | None:
        """An answer is a property neither of the item nor of the person, and people agree on it beyond chance.

        None if it could be one, and the rows are too few to tell.
        """
        title, item = words(field.name), self.asked
        keys = [item, self.sample[self.annotator]] if self.annotator else [item]
        repeated = [key for key in keys if not key.is_unique().all()]
        if BOOKKEEPING.search(title) or not all(varies(key, field.cells) for key in repeated):
            return False
        if JUDGED.search(title) or title in EMOTIONS:
            is_plain_title = JUDGED.fullmatch(title) or title in EMOTIONS or field.column.plain in VALUE
            return True if is_plain_title or not item.is_unique().all() else None
        if not self.annotator or item.is_unique().all() or (is_nested(field.cells, item) and not field.numbers):
            return False
        if repeats(*keys) >= min(len(item) / 2, 2 * REPEATS_TO_BE_SURE) and tells_apart(field.cells, *keys):
            return False  # a condition, or a kind of event
        agrees = agreement(item, field.cells)
        if agrees and field.has_sentences:  # stock reasons, or what was shown
            return None
        is_plain_form = self.named_answer is not None and self.named_answer.plain == "labels"
        return False if agrees is None and (is_plain_form or len(field.choices) > MOST_CLASSES) else agrees

    @cached_property
    def fields(self) -> list[Field]:
        fields = [Field.plain(self.sheet, column) for column in self.chosen or self.spare]
        return fields if self.chosen else closed(fields)

    @cached_property
    def boxes(self) -> list[Column]:
        """Here and below most cells decide, so that a slip is pointed out and its column is not passed over."""
        return [field.column for field in self.kept_fields if field.ticks > 0.5]

    @cached_property
    def numeric(self) -> list[Column]:
        return [field.column for field in self.kept_fields if field.numbers > 0.5]

    @cached_property
    def kept_fields(self) -> list[Field]:
        return [field for field in self.fields if self.chosen or not BOOKKEEPING.search(words(field.name))]

    @cached_property
    def raters(self) -> list[Column]:
        """Columns such as 'rater 1' and 'Coder B', or those of one question such as 'score (expert 1)'."""
        free = self.chosen or self.spare
        by_question: dict[str, list[Column]] = {}
        for column in free:
            asked, n = NUMBERED_PERSON.subn("", words(column.title))
            if n and not BOOKKEEPING.search(asked):
                by_question.setdefault(asked, []).append(column)
        shared = [own for own in by_question.values() if len(own) > 1]
        columns = [column for column in free if RATER.fullmatch(column.plain)]
        columns = shared[0] if len(shared) == 1 and not columns else columns
        return columns if len(columns) > 1 and len(columns) >= len(self.chosen) else []

    def numbered(self, stems: Sequence[str]) -> dict[str, Column]:
        """Columns such as label1 and label2, by their numbers."""
        found = by_stem(self.sheet.columns, lambda column: column.plain)
        return next((found[plain(stem)] for stem in stems if plain(stem) in found), {})

    @cached_property
    def pairs(self) -> list[tuple[Column, Column]]:
        """Columns such as item1 and label1."""

        def stems(patterns: Sequence[str]) -> list[str]:
            return [pattern.rstrip("*?") for pattern in patterns if pattern.endswith(("*", "?"))]

        items = self.numbered(stems(self.request.item) if self.request.item else (*ITEM, *TEXT))
        answers = self.numbered(stems(self.request.answer) if self.request.answer else ANSWER)
        return [(items[number], answers[number]) for number in items] if items.keys() == answers.keys() else []

    def who(self) -> Part:
        return {"annotator": self.sheet[self.annotator] if self.annotator else None}

    def what(self) -> Part:
        """The item, and the details that the sheet has."""
        sheet, item = self.sheet, item_key(self.sheet, self.item)
        found: Part = {"item": item}
        for role, column in self.details.items():
            if role not in ("seconds", "order") and (role in ("text", "media") or not varies(item, sheet[column])):
                found[role] = sheet.text(column)
        return found | self.timing()

    def question_names(self) -> pl.Series | None:
        """The rows of controls may name none."""
        return self.sheet.text(self.question).str.strip_chars() if self.question else None

    def timing(self) -> Part:
        sheet, found = self.sheet, Part()
        if column := self.details.get("seconds"):
            found["seconds"] = replace(sheet, cells=clock_as_seconds(sheet[column]).to_frame()).numbers(column)
        if column := self.details.get("order"):
            found["order"] = numbers = sheet.numbers(column)
            sheet.refuse((numbers % 1 != 0) | (numbers.abs() >= 2**31), column, "is not a question's number.")
        return found

    def with_items(self) -> "Table":
        """A table with no item column: its first column names the items if it can, or else its rows do."""
        if self.item:
            return self
        sheet, first = self.sheet, Field.plain(self.sheet, self.sheet.columns[0])
        others = (field.choices.keys() for field in self.fields if field.columns != first.columns)
        is_apart = not first.numbers and all(choices.isdisjoint(first.choices) for choices in others)
        # A list of words may hold a few twice.
        is_distinct = first.cells.n_unique() >= (0.9 if is_apart else 1) * len(sheet)
        is_key = not first.cells.has_nulls() and is_distinct and first.column not in self.chosen
        is_titled = sheet.has_header and (ASIDE.fullmatch(first.column.plain) or "id" in words(first.name).split())
        if is_key and (is_apart or is_titled):
            return Table(sheet, replace(self.request, item=(first.column.name,)))
        # Among other files, an empty row must not move the items under it.
        in_file = "row" + (sheet.rows - sheet.first_row + 1).cast(pl.String)
        cells = sheet.cells.with_columns((in_file if self.request.among_others else row_names(sheet)).alias(ROW))
        numbered = replace(sheet, columns=(*sheet.columns, Column(ROW, ROW * sheet.has_header, 0)), cells=cells)
        return Table(numbered, replace(self.request, item=("col0",)))
