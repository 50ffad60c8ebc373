"""The methods paragraph says what was done, and the page claims no more than the answers show."""

import re

import numpy as np
import polars as pl
import pytest

import descant
from descant.reporting.blocks import Passage
from tests.reporting.test_page import assert_sound, crowd, item_table

pytestmark = [pytest.mark.filterwarnings("ignore::descant.DescantWarning"), pytest.mark.usefixtures("undrawn_module")]


def paragraph(report):
    return next(" ".join(block.paragraphs) for block in report.sections[-1].blocks if isinstance(block, Passage))


def ratings(**scales):
    """Simulated ratings of each label between its two ends."""
    random = np.random.default_rng(0)
    rows = [
        (f"i{item}", f"w{person}", label, low + int(random.binomial(high - low, item / 23)))
        for item, person in np.ndindex(24, 4)
        for label, (low, high) in scales.items()
    ]
    return pl.DataFrame(rows, schema=["item", "annotator", "label", "value"], orient="row")


def questions(**answers):
    return descant.Dataset({name: descant.read(table).only_question() for name, table in answers.items()})


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        ({}, ["never has a label that nobody gave", "neighbouring items", "same speaker"], ["not used"]),
        ({"context": False}, ["order, speakers and documents were not used"], ["neighbouring"]),
        ({"cut": 0.3}, ["reached 30%", "differ from the plain vote"], ["nobody gave"]),
        ({"model": "vote"}, ["at least half of its answers", "were not used"], ["nobody gave", "differ from"]),
        ({"model": "ec"}, ["same speaker"], ["neighbouring"]),
    ],
)
def test_the_rule_and_the_context_are_stated(options, said, unsaid):
    text = paragraph(descant.report(*crowd(["joy", "fear"]), **options))
    assert [words for words in said if words not in text] == []
    assert [words for words in unsaid if words in text] == []


def test_a_scale_is_named_and_said_to_be_assumed_only_if_it_was():
    assumed, known = (paragraph(descant.report(ratings(joy=(0, 3)), model="mean", scale=s)) for s in (None, "0:5"))
    assert all(words in assumed for words in ("ran from 0 to 3", "assumed", "a fifth of the scale", "0.6 or more"))
    assert "ran from 0 to 5" in known
    assert "assumed" not in known


def test_a_bipolar_scale_has_values_and_no_labels(open_page):
    report = descant.report(ratings(valence=(-3, 3)), crowd(["joy"])[1])
    assert "values and no labels for valence" in paragraph(report)
    assert "a fifth" not in report.html
    assert_sound(page := open_page(report.html))
    assert item_table(page).locator("th").all_text_contents() == ["Item", "Text", "Answers", "valence"]


def test_votes_stand_beside_the_labels_and_an_empty_confidence_is_not_described(open_page):
    answers = pl.DataFrame({"item": "i", "annotator": list("abcd"), "labels": ["joy", "joy", "joy", "a:1"]})
    table = item_table(open_page(descant.report(answers, model="vote").html))
    assert table.locator("td").all_inner_texts()[:3] == ["i", "joy", "joy\xa03, a:1\xa01"]
    assert "Confidence" not in table.inner_text()


def test_the_advice_names_a_rare_label_that_split_votes_leave_open():
    pairs = [("toxic", "toxic")] * 4 + [("toxic", "ok"), ("ok", "toxic")] * 8 + [("ok", "ok")] * 380
    rows = [(f"i{n}", f"w{(n + k) % 10}", label) for n, pair in enumerate(pairs) for k, label in enumerate(pair)]
    report = descant.report(pl.DataFrame(rows, schema=["item", "annotator", "label"], orient="row"))
    toxic, advice = (report.aggregation.labels["labels"] == "toxic").sum(), report.cards[-1]
    assert advice.answer.startswith("More answers could change")
    assert f"“toxic” is rare, on {toxic} items, and the votes on it are split on 16 unsettled" in advice.details[1]


def test_each_question_has_its_card_section_and_paragraph(open_page):
    feelings, mood = crowd(["joy", "fear"], people=4)[0], ratings(valence=(-3, 3))
    feelings = feelings.with_columns(pl.col("annotator").str.replace("secret-", "w"))
    report = descant.report(questions(feelings=feelings, mood=mood))
    assert_sound(page := open_page(report.html, width=375), cards=4)
    assert page.locator("section > h2").all_inner_texts()[:3] == ["feelings", "mood", "Annotators"]
    assert "24 answered items · 192 answers · 4 annotators · 2 questions" in page.locator(".facts").inner_text()
    for at, (name, answers) in enumerate({"feelings": feelings, "mood": mood}.items()):
        alone = descant.report(answers)
        assert report.cards[at].details == alone.cards[0].details
        among_others, by_itself = report.charts[f"{name}-distribution"].data, alone.charts["distribution"].data
        assert among_others.drop("colour").equals(by_itself.drop("colour"))  # colours are shared out over the page
        assert paragraph(alone).partition("Answers were aggregated")[2] in paragraph(report)


def test_tables_for_a_paper_hold_the_pages_figures():
    report = descant.report(crowd(["joy & 100%", "fear"])[0])
    files, alpha = report.files(), report.agreement.labels.filter(label="joy & 100%")["alpha"].item()
    assert re.search(rf"^joy \\& 100\\% & .* & {alpha:.2f} & ", files["tables.tex"], re.MULTILINE)
    assert re.search(rf"^\| joy \\& 100% \| .* \| {alpha:.2f} \| ", files["tables.md"], re.MULTILINE)
