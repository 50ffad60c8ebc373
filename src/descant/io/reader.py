"""The one reader. It gives a study's rows at once, or a long table's in batches, and encodes them alike."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from filecmp import cmp
from functools import cached_property
from itertools import combinations, islice
from os import PathLike
from typing import Any

import polars as pl

from descant.core.dataset import Account, Dataset
from descant.core.errors import InputError, collected_warnings, option, warn
from descant.core.paths import user_path
from descant.io.ambiguity import Ambiguous, Changes
from descant.io.combining import are_floats, combine
from descant.io.encode import Vocabularies, encode, learn
from descant.io.encode.controls import one_row_each, platform_controls
from descant.io.encode.marks import holds_marks
from descant.io.encode.tally import tally_rows
from descant.io.files import Loader
from descant.io.files.cells import as_text
from descant.io.files.frames import is_packed_text
from descant.io.files.sheet import Sheet
from descant.io.files.unpacking import SeveralParts
from descant.io.layouts.rows import Rows
from descant.io.options import ReadOptions, Request, Source, Sources, as_list, conditions
from descant.io.participants import left_out
from descant.io.recognition import read_rows
from descant.io.side_tables import Setting, parse_items, parse_keys, under_own_ids
from descant.io.stored import Stored

# A reading that raises a question of its own is followed this many questions deep.
MOST_QUESTIONS_IN_A_ROW = 2
MOST_TRIALS = 40


class Reader:
    def __init__(self, answers: Sources | Stored, items: Source | None, controls: Source | None, options: ReadOptions):
        self.sources, self.items, self.controls, self.options = as_list(answers), items, controls, options
        self.loader, self.request = Loader(options.get("encoding")), Request.from_options(options)
        if not self.sources:
            raise InputError("No answers were given. Name a file, a frame or a study folder.")
        self.sheets: dict[object, Sheet] = {}  # opened once, however many readings are tried
        self.stored = answers if isinstance(answers, Stored) else None
        self.loader.files.update(self.stored.files if self.stored else {})

    def read(self) -> Dataset:
        return self.encode_all(self.rows())

    def encode_all(self, rows: Rows) -> Dataset:
        setting = self.setting
        if setting.controls is None and (gold := platform_controls(rows)) is not None:
            self.setting = setting = replace(setting, controls=one_row_each(gold))
        return self.encode(rows, setting, learn(tally_rows(rows, setting.controls), rows, self.request, setting))

    def encode(self, rows: Rows, setting: Setting, vocabularies: Vocabularies) -> Dataset:
        return encode(replace(rows, digests=self.loader.files), setting, vocabularies)

    @cached_property
    def opened_study(self) -> tuple[Rows, Setting] | None:
        return self.stored.opened(self.request.scheme) if self.stored else None

    @cached_property
    def setting(self) -> Setting:
        """The user's own tables take the place of a study folder's."""
        setting = self.opened_study[1] if self.opened_study else Setting()
        if self.items is not None:
            sheet = self.loader.load(self.items, "items")
            setting = replace(setting, items=parse_items(sheet), items_name=sheet.name.replace("The ", "the ", 1))
        if self.controls is not None:
            sheet = self.loader.load(self.controls, "controls")
            setting = replace(setting, controls=parse_keys(sheet), controls_name=sheet.name)
        controls, known = setting.controls, self.options.get("known")
        return replace(
            setting,
            controls=None if controls is None or controls.is_empty() else one_row_each(controls),
            known=None if known is None else self.loader.load(known, "known"),
        )

    def rows(self) -> Rows:
        """All at once."""
        rows = self.opened_study[0] if self.opened_study else self.only_reading()
        self.sheets = {}
        return self.finished(rows)

    def finished(self, rows: Rows) -> Rows:
        """Without those who left the panel, and under the items' own ids."""
        if (participants := self.options.get("participants")) is not None:
            if self.stored:  # a study has applied the export itself, since it knows who arrived when
                self.loader.load(participants, "participants")
            else:
                rows = without_leavers(rows, participants, self.loader)
        (rows,) = self.prepared([rows])
        return rows

    def only_reading(self) -> Rows:
        """Where the input is ambiguous, each reading is tried in full. If one alone works, it is taken."""
        try:
            with collected_warnings() as messages:
                rows = self.read_files()
        except Ambiguous as doubt:
            faults: list[InputError] = []
            working = dict(islice(self.working_readings(doubt, {}, faults, MOST_QUESTIONS_IN_A_ROW), MOST_TRIALS))
            if not working:
                lines = [doubt.cause, *(f"  {fault}" for fault in faults[:1]), doubt.advice]
                raise InputError("\n".join(filter(None, lines))) from None
            if len(working) > 1:
                raise Ambiguous(doubt.cause, working, doubt.advice) from None
            ((meaning, changes),) = working.items()
            warn(f"{doubt.cause} Only one reading works, and was taken: {meaning}.")
            chosen = self.changed(changes)
            self.request = chosen.request
            return chosen.read_files()
        for message in messages:
            warn(message)
        return rows

    def working_readings(
        self, doubt: Ambiguous, earlier: Changes, faults: list[InputError], depth: int
    ) -> Iterator[tuple[str, Changes]]:
        for meaning, own in doubt.readings.items():
            changes = {**earlier, **own}
            try:
                with collected_warnings():
                    trial = self.changed(changes)
                    trial.encode_all(trial.finished(trial.read_files()))
            except Ambiguous as further:
                deeper = self.working_readings(further, changes, faults, depth - 1) if depth > 1 else ()
                yield from ((f"{meaning}; {more}", both) for more, both in deeper)
            except InputError as fault:
                faults.append(fault)
            else:
                yield meaning, changes

    def changed(self, changes: Changes) -> "Reader":
        options: Any = {**self.options, **changes}
        options["where"] = (*self.request.where, *conditions(changes.get("where")))
        replaced = {changes["instead"]: changes["answers"]} if "instead" in changes else {}
        sources = [new for old in self.sources for new in replaced.get(identity(old), [old])]
        other = Reader(sources, self.items, self.controls, options)
        other.loader, other.sheets, other.setting = self.loader, self.sheets, self.setting
        return other

    def opened(self, source: Source) -> list[Sheet]:
        """A zip of several files, or a workbook of sheets that are alike, is read as several files."""
        key = identity(source)
        try:
            if key not in self.sheets:
                self.sheets[key] = self.loader.load(source, "answers")
        except SeveralParts as several:
            return [sheet for part in several.parts for sheet in self.opened(f"{source}#{part}")]
        return [self.sheets[key]]

    def read_files(self) -> Rows:
        files, identities = [], []
        sheets = without_bare_headers([sheet for source in self.sources for sheet in self.opened(source)])
        for sheet in sheets:
            files.append(self.read_sheet(sheet, replace(self.request, among_others=len(sheets) > 1)))
            # Two people may agree on everything, so files that are known to be one each are told apart by their paths.
            path = user_path(sheet.name)
            digest = self.loader.files.get(str(path))
            identities.append(digest and str(path.resolve()) if self.request.annotator == "file" else digest)
        return combine(files, identities, self.request.annotator)

    def read_sheet(self, sheet: Sheet, request: Request) -> Rows:
        if not sheet.columns or (not len(sheet) and not request.among_others):
            raise InputError(f"{sheet.name} is empty: it has no answers. Check what was exported.")
        rows = read_rows(sheet, request)
        id_types = {role: dtype for role, dtype in rows.id_types.items() if not is_packed_text(dtype)}
        return replace(rows, pattern=request.pattern or rows.pattern, id_types=id_types)

    def batch_request(self, size: int) -> Request | None:
        """What reads every batch as the first is read. None if the input has to be seen whole."""
        request, paths = self.request, [source for source in self.sources if isinstance(source, str | PathLike)]
        if self.stored or len(paths) < len(self.sources) or self.options.get("known") is not None or request.panel:
            return None
        try:
            first, *others = without_bare_headers([next(self.loader.batches(path, "answers", size)) for path in paths])
            among = replace(request, among_others=bool(others))
            rows, *more = (self.read_sheet(sheet, among) for sheet in (first, *others))
        except (Ambiguous, SeveralParts):
            return None
        is_by_file = request.annotator == "file" or (others and not request.annotator and "annotator" not in rows.table)
        ids = [own.table[name] for own in (rows, *more) for name in ("item", "annotator") if name in own.table]
        if holds_marks(rows.table) or (more and any(map(are_floats, ids))):
            return None
        if is_by_file or any(sheet.columns != first.columns for sheet in others):
            return None
        files = [file for path in paths if (file := user_path(path)).is_file()]
        return None if any(cmp(*pair, shallow=False) for pair in combinations(files, 2)) else rows.repeatable

    def batches(self, request: Request, size: int) -> Iterator[Rows]:
        """`request` is from `batch_request`."""

        def each() -> Iterator[Rows]:
            names = tuple(map(str, self.sources))
            for n, source in enumerate(self.sources):
                for sheet in filter(len, self.loader.batches(source, "answers", size)):
                    with collected_warnings():  # the first batch has given them
                        rows = self.read_sheet(sheet, request)
                    table = rows.table.drop("^(text|media)$").with_columns(file=pl.lit(n, pl.UInt32))
                    yield replace(rows, table=table, names=names)

        return self.prepared(each())

    def prepared(self, batches: Iterable[Rows]) -> Iterator[Rows]:
        """Gives items their own ids, and refuses input in which no row counts."""
        lost: Account | None = Account(0, 0)
        for rows in batches:
            if lost:
                lost = None if rows.has_answers else lost + rows.settle()[1]
            yield under_own_ids(rows, self.setting.items)
        if lost:
            raise InputError(
                f"{rows.name}: {lost}, so there are no answers. Check the file, and what {option('answer')} chose."
            )


def identity(source: Source) -> str | int:
    return str(source) if isinstance(source, str | PathLike) else id(source)


def without_leavers(rows: Rows, participants: Source, loader: Loader) -> Rows:
    if "annotator" not in rows.table:
        raise InputError(
            f"{rows.name} has no annotators to look up in {option('participants')}. "
            f"Name their column with {option('annotator')}."
        )
    people = as_text(rows.table["annotator"])
    reasons = left_out(participants, people.drop_nulls().unique(), loader)
    return rows.set_aside(pl.lit(people.replace_strict(reasons, default=None, return_dtype=pl.String)))


def without_bare_headers(sheets: list[Sheet]) -> list[Sheet]:
    """A header without rows shows no layout and adds no answer, so it counts only if there is nothing else."""
    return [sheet for sheet in sheets if len(sheet) or not sheet.columns] or sheets
