"""Items that are shown together, in a study of comparisons.

A tuple's `options` are its members, joined: their ids or, in a control, their texts.
"""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from random import Random

import polars as pl

from descant.core.dataset import SEPARATOR
from descant.core.errors import InputError
from descant.core.scheme import fold
from descant.io.files import Loader
from descant.io.side_tables import parse_items
from descant.study.settings import Settings
from descant.study.stimuli.balancing import balanced_tuples
from descant.study.stimuli.base import Line, Stimuli
from descant.study.stimuli.control_texts import CONTROL_COLUMNS, DULL, VALENCE_NAMES, ControlTexts, no_controls

MEMBERS = pl.col(r"^item\d$")
WRITTEN_CONTROLS = 20


class Tuples(Stimuli):
    tuples: pl.DataFrame  # item, which is the tuple's own id, then item1 to itemK

    control_column = "options"

    @classmethod
    def design(cls, items: pl.DataFrame, settings: Settings, tuples_per_item: int | None = None) -> Stimuli:
        size = settings.question.tuple_size
        tuples = balanced_tuples(items.filter("ask")["item"], size, tuples_per_item, settings.seed)
        return cls(items, tuples=tuples, size=size)

    @classmethod
    def read(cls, items: pl.DataFrame, settings: Settings, folder: Path) -> Stimuli:
        size = settings.question.tuple_size
        return cls(items, tuples=read_tuples(folder / "tuples.csv", size, items), size=size)

    @cached_property
    def rows(self) -> pl.DataFrame:
        """A retired item retires its tuples."""
        if len(joined := self.items.filter(pl.col("item").str.contains(SEPARATOR, literal=True))):
            raise InputError(f"The id {joined['item'][0]!r} holds {SEPARATOR!r}, which joins a tuple's ids. Change it.")
        is_asked = pl.all_horizontal(MEMBERS.is_in(self.items.filter("ask")["item"].implode()))
        return self.tuples.select("item", options=pl.concat_str(MEMBERS, separator=SEPARATOR), ask=is_asked)

    @property
    def members(self) -> pl.DataFrame:
        return self.items.with_columns(ask=False)

    def facts(self) -> dict[str, int]:
        return super().facts() | {"tuples": len(self.tuples)}

    def describe(self) -> str:
        return f"{super().describe()} in {len(self.tuples):,} tuples of {self.size}"

    def on_page(self, line: Line, member_line: Callable[[str], Line]) -> Line:
        """A practice item, or a tuple that is known only by its id, names its members in its text."""
        joined = line.options or line.text or ""
        return Line(options=joined, members=tuple(map(member_line, joined.split(SEPARATOR))))

    def sequence_columns(self, shown: pl.DataFrame) -> pl.DataFrame:
        """item1 to itemK, and their texts or media. A control's members are their own ids."""
        members = [pl.col("options").str.split(SEPARATOR).list.get(n).str.strip_chars() for n in range(self.size)]
        columns = {f"item{n}": member for n, member in enumerate(members, 1)}
        for name in self.items.select("^text$", "^media$").columns:
            for n, member in enumerate(members, 1):
                default = member if name == "text" else None
                columns[f"{name}{n}"] = member.replace_strict(self.items["item"], self.items[name], default=default)
        return shown.select("item", **columns)

    def shown_ids(self, handed: pl.DataFrame) -> pl.Series:
        """A tuple that was composed while serving has no `options`: its id lists its members."""
        members = handed["options"].fill_null(handed["item"]).str.split(SEPARATOR).explode()
        return pl.concat([handed["item"], members])

    def check_can_grow(self) -> None:
        raise InputError("New items would be in no tuple. Add them to items.csv and tuples.csv, then apply the edits.")

    def check_control(self, key: str, options: str | None, where: str) -> None:
        shown, chosen = ([fold(text) for text in joined.split(SEPARATOR)] for joined in (options or "", key))
        if not len(set(shown)) == len(shown) == self.size or not set(chosen) <= set(shown):
            raise InputError(
                f"{where}: a control needs {self.size} different options, and in labels its BEST|WORST. Correct it."
            )

    def full_key(self, key: str, options: str | None, where: str) -> str:
        """A pair's worst goes without saying."""
        shown, chosen = [text.strip() for text in (options or "").split(SEPARATOR)], key.split(SEPARATOR)
        if self.size == 2 and len(chosen) == 1:
            chosen += [text for text in shown if text != key]
        if not len(set(chosen)) == len(chosen) == 2:
            raise InputError(f"{where}: a control needs its BEST|WORST in labels. Correct it.")
        return SEPARATOR.join(chosen)

    def written_controls(self, settings: Settings) -> pl.DataFrame:
        """Each has one obvious best among dull things. Any of those may be the worst, unless one is obviously that."""
        name, texts, random = settings.question.name, ControlTexts(self.items, "en"), Random(settings.seed)
        is_valence, dull = fold(name) in VALENCE_NAMES, texts.unused(DULL[texts.kind])
        bests, worsts = (
            (texts.meaning("positive"), texts.meaning("negative")) if is_valence else (texts.meaning(name), [])
        )
        if not bests or len(dull) < self.size or settings.language != "en":
            raise no_controls(f"comparisons of {name!r}", "options and labels (BEST|WORST)")
        rows: list[tuple[str | None, ...]] = []
        for number in range(WRITTEN_CONTROLS):
            best, worst = bests[number % len(bests)], random.sample(worsts, min(len(worsts), 1))
            others = random.sample(dull, self.size - 1 - len(worst))
            shown = SEPARATOR.join(random.sample([best, *worst, *others], self.size))
            rows += [(shown, f"{best}{SEPARATOR}{least}", None, texts.kind, shown) for least in worst or others]
        return pl.DataFrame(list(dict.fromkeys(rows)), CONTROL_COLUMNS | {"options": pl.String}, orient="row")


def read_tuples(path: Path, size: int, items: pl.DataFrame) -> pl.DataFrame:
    sheet = Loader().load(path, "tuples")
    if sheet.has(f"item{size + 1}") or not sheet.has(f"item{size}"):
        raise InputError(f"{path} does not hold tuples of {size}, as study.toml says. Design the study again.")
    tuples, known = parse_items(sheet).select("item"), items["item"].implode()
    sheet.refuse(tuples["item"].is_in(known), sheet.require("item"), "is also in items.csv. Give the tuple another id.")
    for number in range(1, size + 1):
        column = sheet.require(f"item{number}")
        member = sheet.text(column).fill_null("")
        sheet.refuse(~member.is_in(known), column, "is not in items.csv. Put it back; `ask` = false retires an item.")
        is_twice = tuples.select(pl.any_horizontal(pl.repeat(False, pl.len()), member == MEMBERS)).to_series()
        sheet.refuse(is_twice, column, "is twice in its tuple. Replace one.")
        tuples = tuples.with_columns(member.alias(f"item{number}"))
    return tuples
