"""What more answers would buy, and where to spend them."""

from collections.abc import Iterator

import polars as pl

from descant.measures.evaluation import Evaluation
from descant.measures.evaluation.result import HEADINGS
from descant.reporting import charts
from descant.reporting.blocks import COUNT, LABELS, PROSE, SHARE, Block, Figure, Table, count, fitting, headed
from descant.reporting.findings import Findings

ASK_NEXT = 50
METRICS = {
    "f1": "How well the chosen labels match a person's answer; higher is better.",
    "smc": "The share of labels on which they agree, which also rewards choosing nothing.",
    "rmse": "How far the estimate is from a person's rating; lower is better.",
}


def blocks(found: Findings) -> Iterator[Block]:
    if found.evaluation is not None:
        yield from trials(found, found.evaluation)
    yield from ask_next(found)


def trials(found: Findings, evaluation: Evaluation) -> Iterator[Block]:
    model, settings = found.aggregation.model, evaluation.settings
    baseline = settings["baseline"]
    text = (
        "Each model was shown a few answers to each item, and scored against the answers that it had not seen. "
        "People disagree, so even a perfect estimate misses some. "
        f"“{baseline}” is the plain {baseline}, and “shrinkage” draws it towards the average."
    )
    if not found.rated:
        text += " “mv”, “ol”, “ec” and “ec+” choose among whole answers, as in Duan et al. (2015)."
    if settings["answers"] < found.kept.shard.n_answers:
        text += f" This uses a random sample of {settings['answers']:,} of the {found.kept.shard.n_answers:,} answers."
    yield text
    needs = dict(evaluation.plan.filter(pl.col("basis") != "extrapolated").select("model", "answers_per_item").rows())
    if (ours := needs.get(model)) and (plain := needs.get(baseline)):
        yield f"To match the plain {baseline} of {count(plain, 'answer')} to an item, “{model}” needs {ours}."

    own = pl.col("model") == model
    for metric in ["rmse"] if found.rated else ["f1", "smc"] if found.kept.task.kind.name == "multi" else ["f1"]:
        scores = evaluation.scores.filter(metric=metric).sort(~own, maintain_order=True)
        lines = scores.select(pl.when(own).then(pl.col("low", "high")), series="model", x="answers", y="score")
        chart = charts.curves(lines, ("Answers per item", HEADINGS[metric]))
        caption = f"{METRICS[metric]} The band is the 95% interval of “{model}”."
        yield Figure(f"quality-{metric}", f"{HEADINGS[metric]} against answers per item", caption, chart)

    forecast = evaluation.forecast.filter(own)
    step = pl.col("answers_per_item")
    forecast = forecast.filter((pl.col("basis") == "measured") | (step % step.max().truediv(6).ceil() == 0))
    columns = {"answers_per_item": ("Answers per item", COUNT), "score": (HEADINGS[settings["metric"]], ".3f")}
    caption = "Extrapolated rows assume a curve, and their intervals leave out that doubt."
    more = {"low": ("95% from", ".3f"), "high": ("to", ".3f"), "basis": ("Basis", None)}
    yield headed(f"What more answers would buy under “{model}”", caption, forecast, columns | more)


def ask_next(found: Findings) -> Iterator[Table]:
    unsettled = found.ranking.table.filter(~pl.col("done"))
    if unsettled.is_empty():
        return
    rows = found.rows_of(unsettled["item"].head(ASK_NEXT))
    counts, confidence = found.kept.shard.counts[rows], found.aggregation.estimate.confidence
    columns = {"Labels so far": found.chosen(rows)} | ({} if confidence is None else {"Confidence": confidence[rows]})
    frame = found.describe(rows, Answers=counts, **columns)
    frame = frame.with_columns(pl.when(pl.col("Answers") > 0).then(pl.col(*columns)))
    caption = "Those on which one more answer is worth most come first."
    if len(rows) < len(unsettled):
        caption += f" These are {len(rows):,} of the {len(unsettled):,} that could still change; next.csv has all."
    formats = {"Text": PROSE, "Answers": COUNT, "Labels so far": LABELS, "Confidence": SHARE}
    yield Table("Items to ask next", caption, fitting(frame), formats)
