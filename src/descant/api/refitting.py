"""The analysis of a study that is being served, reduced to what the server needs."""

from pathlib import Path

import numpy as np
import polars as pl

from descant.api.aggregation import aggregate
from descant.api.next_tuples import NextTuples
from descant.api.questions import Aggregations
from descant.api.ranking import NextItems
from descant.measures.contested import contested_items
from descant.screening.verdicts import NobodyLeft
from descant.server.forms import FORMS
from descant.server.refit import Refit

ITEMS_SHOWN = 50


def study_machines(folder: Path) -> Path | None:
    """Machines' answers that lie in the study's folder help every fit."""
    return path if (path := folder / "machines.csv").exists() else None


def refit(folder: Path, adaptive: bool) -> Refit:
    try:
        result = aggregate(folder, machines=study_machines(folder))
    except NobodyLeft as error:  # there is nothing to estimate, but their items must be asked again
        return Refit(error.cutoffs)
    questions = list(result.questions.values()) if isinstance(result, Aggregations) else [result]
    first = questions[0]  # the owner's page shows its estimates
    kept, shares, controls = first.kept, first.estimate.shares, first.verdicts.tables.get("control_results")
    counts = first.answer_counts
    most_answered = np.argsort(-counts, kind="stable")[: min(ITEMS_SHOWN, np.count_nonzero(counts))].tolist()
    labels = kept.labels if kept.task.kind.metrics else ()  # highlights and free text give an item no figures
    answers = kept.items.select("item", answers=np.max([each.answer_counts for each in questions], axis=0))
    wanted = first.what_to_ask(*questions[1:]) if adaptive else None
    return Refit(
        cutoffs=first.verdicts.cutoffs(first.answers.codebook),
        verdicts={
            name: (verdict, why) for name, verdict, why in first.annotators["annotator", "verdict", "reason"].rows()
        },
        faulty_controls=[] if controls is None else controls.filter("flagged")["item"].to_list(),
        means=dict(zip(labels, shares[counts > 0].mean(axis=0).tolist(), strict=False)),
        estimates=[
            (answers["item"][row], int(counts[row]), dict(zip(labels, shares[row].tolist(), strict=False)))
            for row in most_answered
        ],
        worth=wanted.table.join(answers, "item", "left") if isinstance(wanted, NextItems) else None,
        tuples=[[*row] for row in wanted.table.drop("worth").rows()] if isinstance(wanted, NextTuples) else [],
        contested=contested_items([each.kept for each in questions if FORMS[each.kept.task.kind.name].can_be_decided]),
    )


def result_tables(folder: Path) -> dict[str, pl.DataFrame]:
    result = aggregate(folder, machines=study_machines(folder))
    return {"labels.csv": result.labels, "annotators.csv": result.annotators}


def report_page(folder: Path) -> str:
    from descant.api.report import report

    return report(folder, machines=study_machines(folder)).html
