"""The data card: what descant knows of the study, with gaps marked for what only its owner knows."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from descant.core.phrases import count
from descant.reporting.release.contents import Contents
from descant.reporting.release.croissant import croissant
from descant.reporting.release.demographics import demographics
from descant.reporting.sections import methods
from descant.reporting.typesetting import markdown_table, markdown_text
from descant.study.settings import Settings

TO_FILL = "[FILL IN"
SIZE_CATEGORIES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M", "100M<n<1B")


class ServedTask(NamedTuple):
    """A study that descant served, in the words that its annotators saw."""

    settings: Settings
    instructions: str
    prompts: Mapping[str, str]  # by question
    has_machines: bool  # whose answers steer adaptive collection


class About(NamedTuple):
    title: str
    license: str | None
    task: ServedTask | None
    people: Mapping[str, pl.Series]  # each released annotator's group, by what it is a group of
    helpers: list[str]  # what the training labels drew on besides people's answers


def summary(contents: Contents) -> str:
    shards = [found.kept.shard for found in contents.questions.values()]
    people = len(np.unique(np.concatenate([shard.annotator for shard in shards])))
    by_whom = "" if contents.first.task.anonymous else f" from {count(people, 'annotator')}"
    answers = count(sum(shard.n_answers for shard in shards), "individual answer")
    return f"{count(len(contents.rows), 'item')} with a crowd's judgements, and the {answers}{by_whom} behind them."


def data_card(contents: Contents, about: About) -> str:
    environment = Environment(
        loader=PackageLoader("descant.reporting"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"text": markdown_text, "table": markdown_table}
    environment.globals["fill"] = lambda what: f"**{TO_FILL}: {what}]**"
    size = SIZE_CATEGORIES[max(len(str(len(contents.rows))) - 3, 0)]
    return environment.get_template("card.md").render(
        **about._asdict(),
        settings=about.task and about.task.settings,
        contents=contents,
        summary=summary(contents),
        size=size,
        to_confirm=dict.fromkeys(what for found in contents.questions.values() for what in found.to_confirm),
        demographics=demographics(about.people),
        methods=methods.passage(contents.questions),
    )


def metadata(contents: Contents, about: About, files: Mapping[str, bytes]) -> dict[str, Any]:
    facts = {
        "name": re.sub(r"[^\w.-]+", "-", about.title).strip("-") or "data-set",
        "alternateName": about.title,
        "description": summary(contents),
        "version": "1.0.0",
        "license": about.license or f"{TO_FILL}: the licence]",
        "url": f"{TO_FILL}: the data set's address]",
        "citeAs": f"{TO_FILL}: how to cite it]",
        "rai:dataAnnotationAnalysis": methods.passage(contents.questions).paragraphs,
    }
    return croissant(facts, files, contents.folders)
