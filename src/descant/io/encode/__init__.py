"""Encodes rows of answers as arrays: first `learn` from the tally of them all, then `encode` any whole documents."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain

import polars as pl

from descant.core.arrays import Ints
from descant.core.dataset import Checks, Codebook, Dataset, Question
from descant.core.errors import InputError, option, warn
from descant.core.scheme import fold
from descant.core.shard import Shard
from descant.core.threads import pool
from descant.io.encode.arrangement import sort_answers
from descant.io.encode.choices import ChoiceVocabulary
from descant.io.encode.codes import encode_names, encode_text
from descant.io.encode.comparisons import ComparisonVocabulary, item_mentions, under_first_members, with_member_codes
from descant.io.encode.controls import encode_checks
from descant.io.encode.identity import identify_annotators, identify_items
from descant.io.encode.marks import SpanVocabulary, TextVocabulary, kind_of_marks
from descant.io.encode.ratings import RatingVocabulary
from descant.io.encode.tally import first_place
from descant.io.encode.vocabulary import EXTRAS, Clues, Vocabulary
from descant.io.layouts.rows import ONLY_QUESTION, Rows
from descant.io.options import Request
from descant.io.side_tables import Setting, is_real
from descant.kinds import COMPARISON, HIGHLIGHT, MULTI, RATINGS, SINGLE, TEXT
from descant.kinds.base import Kind

Vocabularies = Mapping[str, Vocabulary]
VOCABULARIES: dict[Kind, type[Vocabulary]] = {
    SINGLE: ChoiceVocabulary,
    MULTI: ChoiceVocabulary,
    RATINGS: RatingVocabulary,
    COMPARISON: ComparisonVocabulary,
    HIGHLIGHT: SpanVocabulary,
    TEXT: TextVocabulary,
}
# The column of `Rows` that holds such answers. The first that a question fills decides.
KIND_BY_COLUMN = {"size": COMPARISON, "value": RATINGS, "labels": SINGLE}


def learn(tally: pl.DataFrame, rows: Rows, request: Request, setting: Setting) -> Vocabularies:
    """Each question's vocabulary. `rows` is any batch of those that were tallied."""
    if tally.is_empty() and not (request.scheme or setting.declared):
        raise InputError(
            f"{rows.name}: every answer is to a control, so no answer to a real item is left. "
            f"Give those answers too or, to screen on the controls alone, name the labels with {option('labels')}."
        )
    if rows.questions and len(unasked := tally.filter(question="")):
        raise InputError(f"{first_place(unasked, rows.names)}: this answer names no question. Fill it in.")
    answered = tally["question"].unique().sort().to_list()
    names = [*setting.declared] or [name for name in dict.fromkeys([*rows.questions, *answered]) if name in answered]
    vocabularies = {}
    for name in names or [ONLY_QUESTION]:
        own, declared = tally.filter(question=name), setting.declared.get(name)
        kind = declared.kind if declared else apparent_kind(own, rows)
        vocabularies[name] = VOCABULARIES[kind].learn(own, Clues(rows, request, declared, setting.known))
    if request.scales.by_label and not any(each.task.kind.scales(each.task) for each in vocabularies.values()):
        raise InputError(
            f"{rows.name} holds choices, and {option('scale')} is for ratings. "
            f"Leave it out, or give {option('format', 'ratings')}."
        )
    return vocabularies


def apparent_kind(tally: pl.DataFrame, rows: Rows) -> Kind:
    """Choices count as single until their cells are split."""
    if "labels" in tally and (marks := kind_of_marks(tally["labels"], rows.are_spans)):
        return marks
    present = [column for column in KIND_BY_COLUMN if column in tally]
    return KIND_BY_COLUMN[next((column for column in present if tally[column].count()), present[0])]


def encode(rows: Rows, setting: Setting, vocabularies: Vocabularies) -> Dataset:
    """The account is that of these rows alone."""
    rows = under_first_members(rows, setting.controls)
    real = is_real(rows.table, setting.controls)
    for name, vocabulary in vocabularies.items():
        if (unusable := vocabulary.unusable(rows.table, real)).any():
            rows = rows.set_aside(pl.when(asks(rows.table, name), unusable).then(pl.lit(vocabulary.why_unusable)))
    rows, account = rows.settle()
    rows = with_typed_extras(rows)
    mentions = item_mentions(rows, setting.controls)
    item_cells = encode_text(mentions.table["item"])
    # Putting the items in order needs only one core.
    people = pool().submit(encode_names, rows.table["annotator"]) if "annotator" in rows.table else None
    item, arranged = identify_items(mentions, *item_cells, setting)
    rows, item = replace(rows, table=with_member_codes(rows.table, item)), item[: len(rows.table)]
    who, annotators = identify_annotators(rows, people.result() if people else None)
    checks = None if setting.controls is None else checks_of(rows.table, item, who, setting.controls, vocabularies)

    names = annotators.alias("annotator"), arranged.documents, arranged.speakers
    questions = {}
    for name, vocabulary in vocabularies.items():
        answers = rows.table, item, who
        if setting.controls is not None or "question" in rows.table:
            own = rows.table.select(asks(rows.table, name) & pl.Series(item >= 0)).to_series().to_numpy()
            answers = rows.table.filter(own), item[own], who[own]
        vocabulary.check_items(replace(rows, table=answers[0]), answers[1], arranged.items)
        *keys, extras = vocabulary.encode(*answers, annotators.is_empty())
        (own_item, own_who, choice), extras = sort_answers(keys, extras)
        even_round, task = extras.pop("even_round", None), vocabulary.task.counting(*map(len, names))
        per_item = arranged.document, arranged.speaker, arranged.position
        shard = Shard(task, own_item, own_who, choice, *per_item, known=vocabulary.known(arranged.items["item"]))
        book = Codebook(task, vocabulary.scheme.labels, *names, rows.id_types, vocabulary.contents)
        questions[name] = Question(book, replace(shard, **extras), arranged.items, account, checks, even_round)  # type: ignore[arg-type]
    return Dataset(questions)


def asks(table: pl.DataFrame, question: str) -> pl.Expr:
    return pl.col("question").eq_missing(question) if "question" in table else pl.lit(True)


def checks_of(
    table: pl.DataFrame, item: Ints, who: Ints, controls: pl.DataFrame, vocabularies: Vocabularies
) -> Checks | None:
    """Where a control was asked several questions, its key is for the one whose labels it uses most."""
    asked = table.with_columns(control=-1 - item, who=who).filter(pl.col("control") >= 0)

    judged = [name for name, vocabulary in vocabularies.items() if vocabulary.task.kind.rules]
    if not judged:
        warn("Controls are judged on choices or ratings, and no question asks for those, so nobody is screened.")
        return None
    if unjudged := [name for name in vocabularies if name not in judged]:  # a control's row may name no question
        asked = asked.filter(~pl.any_horizontal(asks(asked, name) for name in unjudged))

    def keys_understood(name: str) -> int:
        vocabulary = vocabularies[name]
        options = chain.from_iterable(map(vocabulary.splitter.split_one, controls["labels"].explode().drop_nulls()))
        return sum(fold(key) in vocabulary.scheme.meanings for key in options)

    name = max(judged, key=keys_understood)
    if "question" in asked:
        is_asked = asks(asked, name)
        asked = asked.filter(is_asked | ~is_asked.any().over("control"))
    chosen = vocabularies[name]
    return encode_checks(controls, asked, chosen.scheme, chosen.splitter, chosen.task.scale[0])


def with_typed_extras(rows: Rows) -> Rows:
    table = rows.table.drop(name for name in EXTRAS if name in rows.table and not rows.table[name].count())
    if "order" in table and table["order"].has_nulls():
        warn(f"{rows.where(table['order'].is_null().to_numpy())}: this answer has no order, so no order is used.")
        table = table.drop("order")
    typed = (table[name].cast(dtype) for name, dtype in EXTRAS.items() if name in table)
    return replace(rows, table=table.with_columns(typed))
