"""Items that are asked one at a time. `Tuples` overrides what differs when several are shown together."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import ClassVar, NamedTuple

import polars as pl

from descant.core.errors import option
from descant.core.keywords import refuse_given
from descant.core.phrases import quoted
from descant.core.scheme import fold
from descant.study.items import is_story
from descant.study.plan import SubmissionPlan, control_groups, longest_plan
from descant.study.settings import Settings
from descant.study.stimuli.control_texts import CONTROL_COLUMNS, ControlTexts, no_controls

CONTROLS_PER_LABEL = 3


class Line(NamedTuple):
    """A row on a page. It has no id, and a control's row is like any other."""

    document: str | None = None
    speaker: str | None = None
    text: str | None = None
    media: str | None = None
    options: str | None = None
    turn: int | None = None  # None for what is only there to be read
    opens_passage: bool = False
    members: tuple["Line", ...] = ()  # of a tuple

    @property
    def has_media(self) -> bool:
        return any(line.media for line in (self, *self.members))


@dataclass(frozen=True, eq=False)
class Stimuli:
    items: pl.DataFrame
    is_story: bool = False
    tuples: pl.DataFrame | None = None  # tuples.csv
    size: int = 1  # how many items are shown at each turn

    # The column of controls.csv that holds the words that a control shows.
    control_column: ClassVar[str] = "text"

    @classmethod
    def design(cls, items: pl.DataFrame, settings: Settings, tuples_per_item: int | None = None) -> "Stimuli":
        """The stimuli of a new study."""
        refuse_given(
            f"is for comparisons. Leave it out, or give {option('tuple_size')}.", tuples_per_item=tuples_per_item
        )
        return cls(items, is_story(items) if settings.pages.layout == "auto" else settings.pages.layout == "story")

    @classmethod
    def read(cls, items: pl.DataFrame, settings: Settings, folder: Path) -> "Stimuli":
        """The stimuli of a study folder. Single items need no file beside items.csv."""
        return cls.design(items, settings)

    @property
    def rows(self) -> pl.DataFrame:
        """The table whose rows are handed out, where `ask` is true."""
        return self.items

    @property
    def members(self) -> pl.DataFrame:
        """The items that are shown only as parts of `rows`."""
        return self.items.clear()

    @property
    def n_asked(self) -> int:
        return int(self.rows["ask"].sum())

    def plan(self, settings: Settings, controls: pl.DataFrame | None) -> SubmissionPlan:
        groups = () if controls is None else control_groups(controls.to_dicts())
        ratio = settings.controls.ratio if groups else 0
        return longest_plan(settings.budget.questions_per_person, ratio, self.n_asked, groups)

    def facts(self) -> dict[str, int]:
        return {"items": int(self.items["ask"].sum())}

    def describe(self) -> str:
        return f"{self.facts()['items']:,} {'lines' if self.is_story else 'items'}"

    def on_page(self, line: Line, member_line: Callable[[str], Line]) -> Line:
        """The line as a page shows it. `member_line` gives that of each member that it names."""
        return line

    def sequence_columns(self, shown: pl.DataFrame) -> pl.DataFrame:
        """What sequence.csv says of each of these rows and controls."""
        return shown.select(name for name in ("item", "speaker", "text", "media", "options") if name in shown)

    def shown_ids(self, handed: pl.DataFrame) -> pl.Series:
        """What people have been shown, from the `item` and `options` of what they were handed."""
        return handed["item"]

    def check_can_grow(self) -> None:
        """Refuses if a row added to items.csv would never be asked."""

    def check_control(self, key: str, options: str | None, where: str) -> None:
        """Refuses a row of controls that cannot be shown in place of one of `rows`."""

    def full_key(self, key: str, options: str | None, where: str) -> str:
        """A control's key, with whatever goes without saying."""
        return key

    def written_controls(self, settings: Settings) -> pl.DataFrame:
        """A few for each label. A word is passed over if it is another label, or another label has taken it."""
        labels, texts, rows = settings.question.labels, ControlTexts(self.items, settings.language), []
        if not labels:
            raise no_controls("a first question without labels", "labels, text and options")
        taken: set[str] = set()
        for turn, label in enumerate(labels):
            others = taken | {fold(other) for other in labels if other != label}
            unused = (text for text in texts.meaning(label, turn) if fold(text) not in others)
            for text in islice(unused, CONTROLS_PER_LABEL):
                taken.add(fold(text))
                rows.append((text, label, text, texts.kind))
        controls = pl.DataFrame(rows, CONTROL_COLUMNS, orient="row")
        if controls["labels"].n_unique() < max(len(labels) / 2, min(len(labels), 2)):
            raise no_controls(f"the labels {quoted(labels)}", "labels and text")
        return controls
