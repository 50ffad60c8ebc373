"""What more answers would buy."""

from collections.abc import Iterator

import polars as pl

from descant.core.phrases import count
from descant.measures.evaluation.figures import HEADINGS
from descant.reporting import charts
from descant.reporting.blocks import Block, Figure
from descant.reporting.label_findings import LabelFindings
from descant.reporting.tables import COUNT, NAME, ReportTable, columns_from, interval

METRICS = {
    "f1": "How well the chosen labels match a person's answer; higher is better.",
    "smc": "The share of labels on which they agree, which also rewards choosing nothing.",
    "rmse": "How far the estimate is from a person's rating; lower is better.",
}


def blocks(found: LabelFindings) -> Iterator[Block]:
    if (evaluation := found.evaluation) is None:
        return
    model, settings = found.aggregation.model, evaluation.settings
    baseline = settings["baseline"]
    text = (
        "Each model was shown a few answers to each item, and scored against the answers that it had not seen. "
        "People disagree, so even a perfect estimate misses some. "
        f"“{baseline}” is the plain {baseline}, and “shrinkage” draws it towards the average."
    )
    if "ec+" in evaluation.scores["model"]:
        text += " “mv”, “ol”, “ec” and “ec+” choose among whole answers, as in Duan et al. (2015)."
    if settings["answers"] < found.kept.shard.n_answers:
        text += f" This uses a random sample of {settings['answers']:,} of the {found.kept.shard.n_answers:,} answers."
    yield text
    needs = dict(evaluation.plan.filter(pl.col("basis") != "extrapolated").select("model", "answers_per_item").rows())
    if (ours := needs.get(model)) and (plain := needs.get(baseline)):
        yield f"To match the plain {baseline} of {count(plain, 'answer')} to an item, “{model}” needs {ours}."

    own = pl.col("model") == model
    for metric in found.kept.task.kind.report_metrics:
        scores = evaluation.scores.filter(metric=metric).sort(~own, maintain_order=True)
        lines = scores.select(pl.when(own).then(pl.col("low", "high")), series="model", x="answers", y="score")
        chart = charts.curves(lines, ("Answers per item", f"{HEADINGS[metric]} against unseen answers"))
        caption = f"{METRICS[metric]} The band is the 95% interval of “{model}”."
        yield Figure(f"quality-{metric}", f"{HEADINGS[metric]} against answers per item", caption, chart)

    forecast = evaluation.forecast.filter(own)
    step = pl.col("answers_per_item")
    forecast = forecast.filter((pl.col("basis") == "measured") | (step % step.max().truediv(6).ceil() == 0))
    columns = {"answers_per_item": ("Answers per item", COUNT), "score": (HEADINGS[settings["metric"]], ".3f")}
    caption = "Extrapolated rows assume a curve, and their intervals leave out that doubt."
    columns |= interval("95%", ".3f") | {"basis": ("Basis", NAME)}
    yield ReportTable(f"What more answers would buy under “{model}”", caption, columns_from(forecast, columns))
