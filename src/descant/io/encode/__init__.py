"""Encodes a study's rows as arrays."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from descant.core.arrays import Bools, Ints
from descant.core.dataset import Account, Codebook, Question
from descant.core.errors import InputError, option, warn
from descant.core.scheme import Scheme, fold
from descant.core.shard import Shard, Task
from descant.core.threads import in_blocks
from descant.io.encode.arrangement import sort_answers
from descant.io.encode.codes import encode_names, encode_text
from descant.io.encode.controls import encode_checks
from descant.io.encode.hashing import factorise, look_up, recode
from descant.io.encode.identity import identify_annotators, identify_items
from descant.io.encode.labels import Mentions, alphabetical_rank, distinct_sets, ticks_of
from descant.io.encode.ratings import gather_ratings
from descant.io.files.cells import JOINT
from descant.io.files.sheet import Sheet, listing
from descant.io.files.splitting import BAR, TYPED, Splitter
from descant.io.layouts.rows import Rows
from descant.io.side_tables import Setting, item_column, parse_keys
from descant.kinds import KINDS

# Free text is noticed in this many distinct cells, before the rest are split.
TRIAL_CELLS = 5_000
EXTRAS = {"order": pl.Int32, "seconds": pl.Float32, "even_round": pl.Boolean}


@dataclass(frozen=True, eq=False)
class Meaning:
    """What the distinct cells of the real answers say."""

    scheme: Scheme
    splitter: Splitter
    ticks: Bools  # (cells, labels)


def encode(rows: Rows, setting: Setting, account: Account) -> Question:
    rows = with_typed_extras(rows)
    is_rated = "value" in rows.table
    with ThreadPoolExecutor(1) as pool:  # much of the work on items needs only one core
        people = pool.submit(encode_names, rows.table["annotator"]) if "annotator" in rows.table else None
        coding = pool.submit(encode_text, rows.table["label" if is_rated else "labels"])
        item, arrangement = identify_items(rows, setting)
    who, annotators = identify_annotators(rows, people.result() if people else None)
    cell, cells = coding.result()
    asked = None
    if setting.controls is not None:
        is_real = item >= 0
        asked = rows.table.with_columns(control=-1 - item, who=who).filter(~is_real)
        rows, item, who = rows.filter(is_real), item[is_real], who[is_real]
        cell, used = factorise(pl.Series(cell[is_real]))
        cells = cells.gather(used)

    meaning = (understand_ratings if is_rated else understand)(rows, cell, cells, setting)
    labels, anonymous = meaning.scheme.labels, annotators.is_empty()
    rank, known = alphabetical_rank(labels), None
    extras: dict[str, NDArray[Any]]
    choice: Ints
    if is_rated:
        kind = "ratings"
        label = meaning.ticks.argmax(axis=1).take(cell) if len(cell) else cell
        item, who, extras = gather_ratings(rows.table, item, who, label, len(labels), anonymous)
        choice, sets = np.zeros(len(item), np.int32), np.zeros((1, len(labels)), bool)
    else:
        if setting.scales.by_label:
            raise InputError(
                f"{rows.name} holds choices, and {option('scale')} is for ratings. "
                f"Leave it out, or give {option('format', 'ratings')}."
            )
        kind = "multi" if setting.kind == "multi" or (meaning.ticks.sum(axis=1) != 1).any() else "single"
        known_items, truths = read_known(setting.known, arrangement.items["item"], meaning.scheme, kind)
        every_label = np.eye(len(labels) * (kind == "single"), len(labels), dtype=bool)
        codes, sets = distinct_sets(np.concatenate([truths, meaning.ticks, every_label]), rank)
        choice = recode(cell, codes[len(truths) :])
        extras = {name: rows.table[name].to_numpy() for name in EXTRAS if name in rows.table}
        if setting.known is not None:
            known = np.full(len(arrangement.items), -1, np.int32)
            known[known_items] = codes[: len(truths)]
    (item, who, choice), extras = sort_answers((item, who, choice), extras)

    names = (annotators.alias("annotator"), arrangement.documents, arrangement.speakers)
    task = Task(KINDS[kind], sets, rank, max(len(annotators), 1), anonymous, len(names[1]), len(names[2]))
    if is_rated:
        task = task.rated_on(tuple(setting.scales[label] for label in labels), setting.scales.assumed)
    even_round = extras.pop("even_round", None)
    per_item = (arrangement.document, arrangement.speaker, arrangement.position)
    shard = Shard(task, item, who, choice, *per_item, known=known, **extras)  # type: ignore[arg-type]
    checks = None
    if setting.controls is not None and asked is not None:
        checks = encode_checks(setting.controls, asked, meaning.scheme, meaning.splitter, task.scale[0])
    return Question(Codebook(task, labels, *names), shard, arrangement.items, account, checks, even_round)


def with_typed_extras(rows: Rows) -> Rows:
    table = rows.table.drop(name for name in EXTRAS if name in rows.table and not rows.table[name].count())
    if "order" in table and table["order"].has_nulls():
        warn(f"{rows.where(table['order'].is_null().to_numpy())}: this answer has no order, so no order is used.")
        table = table.drop("order")
    return replace(
        rows, table=table.with_columns(table[name].cast(kind) for name, kind in EXTRAS.items() if name in table)
    )


def understand(rows: Rows, cell: Ints, cells: pl.Series, setting: Setting) -> Meaning:
    scheme = setting.scheme
    if scheme is None and cells.is_empty():
        raise InputError(
            f"{rows.name}: every answer is to a control, so no answer to a real item is left. "
            "Give those answers too or, to screen on the controls alone, name the labels with --labels."
        )
    if scheme is None and len(cells) > TRIAL_CELLS:
        Mentions.from_cells(cells.head(TRIAL_CELLS), Splitter(rows.pattern or f"{BAR}|{TYPED}")).check_number(rows.name)
    splitter = Splitter.learn(cells, rows.pattern, scheme.meanings if scheme else ())
    mentions = Mentions.from_cells(cells, splitter)
    if scheme is None:
        counts = np.sum(in_blocks(lambda some: np.bincount(cell[some], minlength=len(cells)), len(cell)), axis=0)
        scheme = mentions.discover(counts, rows.name)
        if setting.known is not None:
            truths = parse_keys(setting.known)["labels"].unique().sort()
            spellings = Mentions.from_cells(truths, Splitter.learn(truths, None, scheme.meanings)).spellings.sort()
            added = {fold(label): label.strip() for label in spellings if fold(label) not in ("", *scheme.meanings)}
            scheme = Scheme(tuple(sorted((*scheme.labels, *added.values()))))
        if not scheme.labels:
            raise InputError(f"{rows.name}: every answer is empty. Choose another column with --answer.")
    return Meaning(scheme, splitter, mentions.ticks(scheme, lambda codes: rows.where(np.isin(cell, codes))))


def understand_ratings(rows: Rows, cell: Ints, cells: pl.Series, setting: Setting) -> Meaning:
    if setting.known is not None:
        raise InputError(f"{setting.known.name}: known answers are choices, but the answers are ratings. Leave it out.")
    if rows.table["value"].has_nulls():
        where = rows.where(rows.table["value"].is_null().to_numpy())
        raise InputError(
            f"{where}: this is a choice, but other answers are ratings. If it is a control, give --controls."
        )
    if (unnamed := cells.str.strip_chars() == "").any():
        raise InputError(f"{rows.where(unnamed.to_numpy().take(cell))}: this rating has no label. Fill it in.")
    scheme = setting.scheme
    if scheme:  # neutral is the empty set among choices, but can be rated like any label
        rated = sorted({fold(label) for label in cells if scheme.meanings.get(fold(label)) == ""})
        scheme = replace(scheme, labels=(*scheme.labels, *rated))
    meaning = understand(replace(rows, pattern=JOINT), cell, cells + JOINT, replace(setting, scheme=scheme))
    return replace(meaning, splitter=Splitter.learn(cells.clear(), rows.pattern))


def read_known(sheet: Sheet | None, items: pl.Series, scheme: Scheme, kind: str) -> tuple[Ints, Bools]:
    """The items whose right answer is known, and (those items, labels) the answers."""
    if sheet is None:
        return np.zeros(0, np.int32), np.zeros((0, len(scheme.labels)), bool)
    keys = parse_keys(sheet)
    ticks = ticks_of(keys["labels"], scheme, sheet.name, sheet.rows)
    given = keys.with_columns(set=distinct_sets(ticks, np.arange(len(scheme.labels)))[0])
    differs = given.select(pl.col("set") != pl.first("set").over("item")).to_series()
    item = item_column(sheet)
    sheet.refuse(differs, item, "has another known answer above. Give each item one.")
    if kind == "single":
        sheet.refuse(pl.Series(ticks.sum(axis=1) != 1), item, "needs exactly one label, as every answer has.")
    place = look_up(keys["item"], items)
    if len(absent := keys["item"].filter(place < 0)):
        warn(f"{sheet.name}: {len(absent):,} known items are not in the study, such as {listing(absent.head(3))}.")
    return place[place >= 0], ticks[place >= 0]
