"""The report and the release of comparisons."""

import polars as pl
import pytest

import descant
from tests.reporting.test_machines import rows
from tests.reporting.test_methods import paragraph
from tests.reporting.test_page import assert_sound
from tests.reporting.test_release import assert_loads, joined, offline, pytestmark  # noqa: F401


@pytest.fixture(scope="module")
def crowd():
    return descant.simulate(40, 4, kind="comparison", controls=6)


@pytest.mark.parametrize("model", ["scaling", "counting"])
def test_the_page_shows_the_scale_and_its_reliability(crowd, open_page, model):
    report = descant.report(crowd.answers, controls=crowd.controls, model=model)
    assert_sound(page := open_page(report.html, width=375))
    assert f"It has {len(report.files()['next.csv'])} new tuples" in report.cards[-1].details[0]
    scale = descant.aggregate(crowd.answers, controls=crowd.controls, model=model).scale.sort("score", descending=True)
    shown = rows(page, "Each item's score")
    assert [row[1] for row in shown] == [f"{score:z.2f}" for score in scale["score"]]
    assert (
        (f"{scale['low'][0]:z.2f}" in shown[0])
        if model == "scaling"
        else "90%" not in page.locator("#scale").inner_text()
    )
    pearson = descant.agreement(crowd.answers, controls=crowd.controls).pearson
    assert f"is {pearson:.3f} by Pearson" in report.cards[0].details[0] in paragraph(report)
    assert {"scale.csv", "next.csv", "tables.tex"} <= set(report.files())


def test_sets_that_never_meet_are_said_not_to_compare():
    pairs = [(*pair, pair[0], person) for pair in ("ab", "bc", "ac", "xy") for person in "pqr"]
    report = descant.report(pl.DataFrame(pairs, schema=["left", "right", "winner", "annotator"], orient="row"))
    assert "2 sets that never met" in paragraph(report)
    assert report.charts["scale-ends"].data["name"].str.strip_chars().to_list() == ["a", "b", "c"]


def test_the_release_has_the_scores_and_every_comparison(crowd, tmp_path):
    scale = descant.aggregate(crowd.answers, controls=crowd.controls).scale.sort("item")
    items = scale.select(
        "item", text=pl.when(pl.col("score") > 0).then(pl.lit("bright ")).otherwise(pl.lit("dull ")) + "item"
    )
    result = descant.release(crowd.answers, items.with_columns(pl.col("text") + pl.col("item")), crowd.controls)
    released = joined(result.splits).sort("item")
    assert released["score"].to_list() == pytest.approx(scale["score"].to_list())
    picked = [result.answers[end].to_list() for end in ("best", "worst")]
    counted = [
        (picked[0].count(item) - picked[1].count(item)) / shown for item, shown in released["item", "shown"].rows()
    ]
    assert counted == pytest.approx(released["counting"].to_list())
    assert "Ridge regression" in result.card
    assert_loads(result.write(tmp_path / "out"), tmp_path / "cache")
