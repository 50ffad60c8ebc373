"""Language models and classifiers, set beside the people."""

from collections.abc import Iterator

import polars as pl

from descant.core.phrases import count, listed
from descant.measures.alt_test import FEWEST_ITEMS, AltTest
from descant.measures.evaluation.figures import HEADINGS
from descant.reporting import charts
from descant.reporting.blocks import Block, Figure
from descant.reporting.label_findings import LabelFindings
from descant.reporting.tables import COUNT, LABELS, NAME, SHARE, ReportTable, columns_from, interval

MACHINES_IN_CHARTS = 6
MACHINE = {"machine": ("Machine", NAME)}


def blocks(found: LabelFindings) -> Iterator[Block]:
    if not (names := found.aggregation.method["machines"]):
        return
    yield (
        f"{count(len(names), 'machine')} also answered. A machine never counts as a person: not in the crowd "
        "described, the votes, the agreement or the screening."
    )
    yield " ".join(role_sentences(found))
    if (machines := found.machine_scores) is None:
        yield "No item has both a machine's answer and two people's, so they cannot be compared."
        return
    if found.alt_test is None:
        yield f"Whether one may replace the annotators is untested, since nobody shares {FEWEST_ITEMS} items with one."
    else:
        yield alt_test_sentence(found.alt_test)
    yield from tables(found)
    # One axis for all, so that the machines can be compared at a glance.
    reach = max(machines.bias.select(pl.max_horizontal(pl.col("bias", "low", "high").abs()).max()).item() or 0, 0.01)
    for number, name in enumerate(machines.worth["machine"].head(MACHINES_IN_CHARTS), 1):
        own = machines.bias.filter(machine=name)[found.shown]
        title = f"{name} minus people, in {found.mean_name}"
        chart = charts.estimates(found.legend(), own, "bias", title, found.words.axis_format, domain=(-reach, reach))
        caption = "Right of zero, the machine gives the label more than people do. With 95% intervals."
        yield Figure(f"machine-bias-{number}", f"The bias of {name}", caption, chart)


def role_sentences(found: LabelFindings) -> Iterator[str]:
    if not found.aggregation.method["machines_shaped_labels"]:
        yield "Their answers did not shape the estimates or the labels."
        return
    yield (
        "Their answers were used as evidence for each item's estimate, as far as people's answers bore them out, and "
        "so could decide between labels that people gave. The reliability reported is that of fits without them."
    )
    if predicted := found.aggregation.run.get("predicted"):
        yield f"Predictions for {count(predicted, 'item')} that no person answered are kept apart from the labels."


def alt_test_sentence(test: AltTest) -> str:
    passing, tested = test.table.filter("passes")["machine"].to_list(), test.table["passes"].count()
    who = f"{listed(passing)} passed" if passing else "none passed"
    return (
        "Whether a machine may replace the annotators was judged by the alternative annotator test (Calderon et al., "
        f"2025) with epsilon {test.epsilon:g}. Of {count(tested, 'machine')} tested, {who}."
    )


def tables(found: LabelFindings) -> Iterator[ReportTable]:
    if (machines := found.machine_scores) is None:
        return
    if found.alt_test is not None:
        verdicts = found.alt_test.table.with_columns(
            pl.col("passes").replace_strict({True: "passes", False: "fails"}, default="not tested")
        )
        layout = {
            "passes": ("Verdict", NAME),
            "winning_rate": ("Winning rate", SHARE),
            "advantage": ("Advantage", SHARE),
        }
        caption = (
            "The winning rate is the share of annotators whom it could replace, and it passes from 50%. The advantage "
            "is how often it is at least as near to an item's other answers as a person is."
        )
        yield ReportTable("May a machine replace the annotators?", caption, columns_from(verdicts, MACHINE | layout))

    metric = found.kept.task.kind.metrics[0]
    scores = machines.scores.filter(metric=metric).select("machine", "items", "score", "person")
    table = machines.worth.join(scores, "machine", maintain_order="left")
    layout = {"items": ("Items", COUNT), "score": (HEADINGS[metric], ".3f"), "person": ("A person's", ".3f")}
    layout |= {"answers": ("Worth in answers", ".1f")} | interval("95%", ".1f")
    caption = (
        "The machine and one person are each scored against the item's other answers. Its worth is the number of "
        "people whose plain mean is as near to an endless crowd's, and is empty where it is too large to measure."
    )
    yield ReportTable("Each machine beside one person", caption, columns_from(table, MACHINE | layout))

    clear = machines.bias.filter(pl.col("low") * pl.col("high") > 0).sort(-pl.col("bias").abs(), "machine", "label")
    if len(clear):
        figures = {"people": "People", "machine_mean": "The machine", "bias": "Bias"}
        layout = {name: (heading, found.fine_form) for name, heading in figures.items()}
        layout = MACHINE | {"label": ("Label", LABELS)} | layout | interval("95%", found.fine_form)
        caption = f"The {found.mean_name}, on items that both answered, wherever the interval leaves out zero."
        yield ReportTable("Labels on which a machine is biased", caption, columns_from(clear, layout))
