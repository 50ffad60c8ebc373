"""`read`: answers as every other function takes them."""

from collections.abc import Sequence

from descant.api.pipeline import Answers, given, read_whole
from descant.core.dataset import Dataset
from descant.core.scale import ScaleOption
from descant.core.scheme import Scheme
from descant.io.options import Source, Where


def read(
    answers: Answers,
    items: Source | None = None,
    controls: Source | None = None,
    *,
    item: str | Sequence[str] = (),
    annotator: str | None = None,
    answer: str | Sequence[str] = (),
    question: str | None = None,
    where: Where | None = None,
    labels: Sequence[str] = (),
    scheme: str | Scheme | None = None,
    scale: ScaleOption | None = None,
    format: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    known: Source | None = None,
    participants: Source | None = None,
) -> Dataset:
    """Read and encode answers once, to give them to several other functions.

    The layout and the columns are recognised where they can be. docs/input.md describes the formats.

    Args:
        answers: A file or a frame, a list of them, or a study folder.
        items: A table with `item`, and any of `document`, `position`, `speaker`, `text`, `media` and `ask`.
        controls: A table of `item` and `labels`: the control items' right answers.
        item: The item's column, or several columns that together name an item.
        annotator: The annotator's column; "file" if each file is one person's; or "none".
        answer: The answers' columns, by name or by a pattern such as "Q*".
        question: The column that says which question, or which label, a row answers.
        where: Only the rows with these cells, such as {"phase": "test"} or "phase!=practice".
        labels: The allowed labels. By default, those that the answers hold.
        scheme: A named set of labels, such as "ekman", or a `Scheme`.
        scale: The ends of the rating scale, such as (0, 100) or "1:9:bipolar", or a dict of them by label.
        format: The layout or the platform, such as "long" or "mturk".
        separator: What joins several labels in a cell.
        encoding: The encoding of files that are not UTF-8, such as "cp1251".
        known: A table of `item` and `labels`: the right answers of some real items.
        participants: The recruiting panel's export, to leave out people who withdrew.

    Returns:
        The encoded answers. `.account` says what became of every row, and `.table()` gives them as a long table.

    Example:
        >>> answers = descant.read("answers.csv", items="items.csv", controls="controls.csv")
        >>> answers.table().columns[:3]
        ['item', 'annotator', 'labels']
    """
    return read_whole(given(read, locals()))
