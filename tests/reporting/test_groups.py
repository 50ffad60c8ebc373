import numpy as np
import polars as pl
import pytest

import descant
from descant.io.files import Loader
from descant.measures.groups import compare_groups, read_groups

pytestmark = [pytest.mark.filterwarnings("ignore::descant.DescantWarning"), pytest.mark.usefixtures("undrawn")]


def study(sizes, lean=0.0, seed=0, items=30):
    """Simulated. People have habits of their own; the first group ticks joy more by `lean`, and alone fears i0."""
    random = np.random.default_rng(seed)
    groups = np.repeat(list(sizes), list(sizes.values()))
    chance = random.uniform(0.15, 0.5, (items, 1, 2)) + random.uniform(-0.15, 0.15, (len(groups), 2))
    chance[:, groups == groups[0], 0] += lean
    if lean:
        chance[0, :, 1] = groups == groups[0]
    ticks = random.random(chance.shape) < chance
    rows = [
        (f"i{i}", f"w{k}", "|".join(np.array(["joy", "fear"])[ticks[i, k]])) for i, k in np.ndindex(ticks.shape[:2])
    ]
    people = pl.DataFrame({"annotator": [f"w{k}" for k in range(len(groups))], "language": groups})
    return pl.DataFrame(rows, schema=["item", "annotator", "labels"], orient="row"), people


def compare(answers, people):
    encoded = descant.read(answers)
    return compare_groups(encoded, read_groups(encoded, Loader().load(people), "Language"))


def test_a_real_difference_is_found():
    groups = compare(*study({"ja": 20, "en": 20}, lean=0.3))
    joy = groups.labels.filter(group="ja", label="joy").row(0, named=True)
    assert joy["clear"]
    gaps = [
        compare(*study({"ja": 20, "en": 20}, 0.3, seed)).labels.filter(group="ja", label="joy") for seed in range(10)
    ]
    assert pl.concat(gaps)["gap"].mean() == pytest.approx(0.3, abs=0.035)
    assert groups.items.row(0)[:4] == ("i0", "fear", "ja", 1)


def test_personal_habits_are_not_taken_for_a_difference():
    found = [compare(*study({"ja": 6, "en": 14}, seed=seed)) for seed in range(60)]
    gaps = pl.concat(groups.labels.filter(group="ja") for groups in found)
    assert ((gaps["low"] < 0) & (gaps["high"] > 0)).mean() > 0.9
    assert np.mean([groups.items["clear"].any() for groups in found]) < 0.1


def test_groups_that_saw_different_items_are_not_compared():
    answers, people = study({"ja": 6, "en": 6}, lean=0.3)
    number = {name: pl.col(name).str.slice(1).cast(int) for name in ("item", "annotator")}
    apart = answers.filter((number["item"] < 15) == (number["annotator"] < 6))
    assert compare(apart, people).labels["gap"].null_count() == 4


def test_a_small_group_is_neither_named_nor_recoverable():
    answers, people = study({"ja": 20, "en": 20, "Frisian": 2}, lean=0.3)
    html = descant.report(answers, annotators=people, by="language").html
    assert "Frisian" not in html
    assert "ja chooses joy more often" in html
    groups = compare(answers, people)
    without = compare(answers.filter(~pl.col("annotator").is_in(["w40", "w41"])), people)
    assert groups.labels.equals(without.labels)
    assert groups.items["gap"].null_count() == len(groups.items) > 0


def test_gaps_are_ranked_even_where_their_size_is_withheld():
    answers, people = study({"ja": 20, "en": 21}, lean=0.3)
    answers = answers.with_columns(pl.col("item").replace("i0", "last by name"))
    report = descant.report(answers, annotators=people.head(40), by="language")
    assert report.findings.groups.items.row(0)[:4] == ("last by name", "fear", "ja", None)
    assert "ranked by the strength of their evidence" in report.html


def test_one_large_group_is_compared_with_nobody():
    with pytest.warns(descant.DescantWarning, match="Fewer than two groups"):
        assert compare(*study({"ja": 20, "en": 4})).sizes.is_empty()


def test_spellings_of_a_group_are_one_and_the_id_column_is_found():
    answers, people = study({"ja": 4, " JA": 2, "en": 5})
    assert compare(answers, people.rename({"annotator": "Participant id"})).sizes.rows() == [("ja", 6), ("en", 5)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda people: people.rename({"language": "age"}), "has no Language column"),
        (lambda people: people.with_columns(annotator="x" + pl.col("annotator")), "none of the answers' annotator"),
        (lambda people: pl.concat([people, people.head(1).with_columns(language=pl.lit("de"))]), "in both"),
    ],
)
def test_a_bad_table_is_refused(change, message):
    answers, people = study({"ja": 5, "en": 5})
    with pytest.raises(descant.InputError, match=message):
        compare(answers, change(people))
