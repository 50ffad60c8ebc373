"""The sections on machines, on prevalence and on further coefficients equal the commands that give those alone."""

import polars as pl
import pytest

import descant
from tests.reporting.test_methods import paragraph
from tests.reporting.test_page import assert_sound, crowd

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")


def rows(page, title):
    table = page.locator(".table", has=page.get_by_role("heading", name=title))
    return [row.locator("td").all_inner_texts() for row in table.locator("tbody tr").all()]


def test_machines(open_page):
    answers, _ = crowd(["joy", "fear"], items=60, people=4)
    vote = descant.aggregate(answers, model="vote").labels.select("item", "labels")
    machines = pl.concat(
        [
            vote.with_columns(annotator=pl.lit("echo")),
            vote.with_columns(labels=pl.lit("fear"), annotator=pl.lit("grim")),
        ]
    )
    report = descant.report(answers, machines=machines)
    assert_sound(page := open_page(report.html, width=375))
    assert "secret-" not in report.html + report.files()["tables.tex"]
    assert rows(page, "May a machine replace") == [
        [name, "passes" if passes else "fails", f"{rate:.0%}", f"{advantage:.0%}"]
        for name, rate, advantage, passes in descant.alt_test(answers, machines).table.iter_rows()
    ]
    fear = answers["labels"].str.contains("fear").mean()
    assert rows(page, "is biased")[0][:5] == ["grim", "fear", f"{fear:.1%}", "100.0%", f"{1 - fear:.1%}"]
    assert all(words in paragraph(report) for words in ("2 machines (echo and grim)", "2 machines tested, echo passed"))


@pytest.mark.parametrize(("model", "said"), [("crowd", "used as evidence"), ("vote", "did not shape")])
@pytest.mark.usefixtures("undrawn")
def test_the_methods_say_whether_machines_shaped_the_labels(model, said):
    answers, _ = crowd(["joy", "fear"], items=40, people=3)
    machine = answers.filter(annotator="secret-0")[["item", "labels"]]
    text = paragraph(report := descant.report(answers.filter(pl.col("item") != "i0"), model=model, machines=machine))
    assert all(f"<td>{item}</td>" in report.html for item in report.facts()["next"]["first"])
    assert said in text
    assert ("Predictions for 1 item" in text) == (model == "crowd")


@pytest.mark.usefixtures("undrawn")
def test_machines_that_cannot_be_tested_are_said_to_be_so():
    answers, _ = crowd(["joy", "fear"], items=12)
    assert (
        "is untested" in descant.report(answers, machines=answers.filter(annotator="secret-0")[["item", "labels"]]).html
    )


def test_groups_of_items_and_further_coefficients(open_page):
    answers, items = crowd(["joy", "fear"])
    report = descant.report(answers, items, by="speaker")
    assert_sound(page := open_page(report.html))
    joy = answers.join(items.filter(speaker="A"), "item")["labels"].str.contains("joy").mean()
    assert ["A", "12", "joy", f"{joy:.1%}"] in [row[:4] for row in rows(page, "prevalence by speaker")]
    kappa = descant.agreement(answers).coefficients.filter(coefficient="fleiss_kappa", label="joy")["value"].item()
    assert ["Fleiss' kappa", "joy", "24", f"{kappa:z.2f}"] in [row[:4] for row in rows(page, "Other coefficients")]
