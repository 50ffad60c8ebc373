"""Figures that are easy to get wrong or to misread, and the command."""

import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import descant

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")


def long(*items):
    rows = [(f"i{i}", f"w{k}", cell) for i, item in enumerate(items) for k, cell in enumerate(item.split(","))]
    return pl.DataFrame(rows, schema=["item", "annotator", "labels"], orient="row")


def copiers(items, answers, alpha, seed, prevalence=(0.6, 0.3, 0.1)):
    """Each answer copies its item's label with probability sqrt(alpha), so the crowd's alpha is known."""
    random = np.random.default_rng(seed)
    own, guess = (random.choice(3, (items, n), p=prevalence) for n in (1, answers))
    given = np.where(random.random((items, answers)) < alpha**0.5, own, guess)
    return long(*(",".join("abc"[n] for n in item) for item in given))


def test_perfect_agreement_on_one_label_is_undefined():
    result = descant.agreement(long("joy,joy", "joy,joy"))
    assert (result.alpha, result.raw_agreement) == (None, 1)
    assert "every answer is the same" in result.summary()


def test_no_overlap_is_undefined(cli):
    pl.DataFrame({"item": list("123456"), "annotator": list("AAABBB"), "labels": list("xyxyxy")}).write_csv("a.csv")
    facts = json.loads(cli("agreement", "a.csv", "--json", "--out", "out").stdout)
    assert facts["alpha"] is None
    assert "no item has two answers" in facts["notes"][0]
    assert pl.read_csv("out/agreement_by_item.csv")["alpha"].null_count() == 6


def test_a_blank_in_a_wide_table_is_not_a_category(tmp_path):
    (tmp_path / "a.csv").write_text("item,A,B,C\ni1,joy,joy,\ni2,joy,,joy\ni3,,anger,anger\n")
    assert descant.agreement(tmp_path / "a.csv").alpha == 1


@pytest.mark.parametrize("name", ["None", "NA", "null", "0", "false"])
def test_labels_that_look_missing_count(name):
    assert descant.agreement(long("joy,joy,joy", f"{name},{name},joy")).alpha == pytest.approx(0.375)


@pytest.mark.parametrize(("distance", "alpha"), [("nominal", 0.2857), ("Jaccard", 0.5205), ("MASI", 0.3966)])
def test_sets(distance, alpha):
    result = descant.agreement(long("joy,joy|love", "anger|fear,anger|sad", "sad,sad"), distance=distance.lower())
    assert result.alpha == pytest.approx(alpha, abs=5e-5)
    assert f"{distance} distance" in result.summary()


def test_masi_of_a_subset_and_of_an_overlap():
    from descant.measures.agreement.sets import masi

    assert 1 - masi(np.array([1, 2]), np.array([2, 2]), np.array([1, 1])) == pytest.approx([2 / 3, 8 / 9])


def test_zero_is_shown_beside_raw_agreement_and_prevalence():
    result = descant.agreement(long(*["joy,joy,joy"] * 9, "joy,joy,anger"))
    assert result.alpha == 0
    assert all(words in result.summary() for words in ("93.3%", "96.7%", "3.3%", "An alpha of zero"))


def test_negative_is_explained_and_not_clipped():
    result = descant.agreement(long("joy,anger", "anger,joy"))
    assert result.alpha == -0.5
    assert "A negative alpha" in result.summary()


def test_intervals_cover_the_known_alpha():
    results = [descant.agreement(copiers(100, 3, 0.4, seed)) for seed in range(150)]
    assert 0.89 < np.mean([result.low < 0.4 < result.high for result in results]) < 0.99


def test_lots_give_intervals_as_wide_as_the_spread_between_crowds():
    small = np.std([descant.agreement(copiers(250, 2, 0.4, seed)).alpha for seed in range(60)])
    large = descant.agreement(copiers(4000, 2, 0.4, 0))
    assert (large.high - large.low) / 3.92 == pytest.approx(small / 4, rel=0.25)


def test_reliability_predicts_a_second_crowd():
    both = copiers(1500, 12, 0.25, 0, (0.4, 0.3, 0.3))
    first = pl.col("annotator").str.slice(1).cast(int) < 6
    labels = [descant.aggregate(both.filter(side)).labels.select("item", "labels") for side in (first, ~first)]
    row = descant.agreement(both.filter(first)).reliability.row(0, named=True)
    repeated = descant.agreement(pl.concat(labels)).alpha
    assert row["halves"] < repeated
    assert repeated - 0.15 < row["reliability"] < repeated + 0.05  # the projection errs on the safe side


def test_only_the_even_round_counts():
    study = descant.read(long("a,a", "b,b", "a,b,a,b,b")).only_question()
    result = descant.agreement(replace(study, even_round=study.shard.annotator < 2))
    assert result.alpha == descant.agreement(long("a,a", "b,b", "a,b")).alpha
    assert "even first round" in result.summary()


def test_controls_and_dropped_people_never_count():
    keys = pl.DataFrame({"item": [f"c{n}" for n in range(10)], "labels": ["a", "b"] * 5})
    checks = [(c, f"w{k}", key if k < 2 else "a") for c, key in keys.rows() for k in range(3)]
    real = long("a,a,b", "b,b,a", "a,b,a")
    answers = pl.concat([real, pl.DataFrame(checks, schema=real.columns, orient="row")])
    assert descant.agreement(answers, controls=keys).alpha == descant.agreement(long("a,a", "b,b", "a,b")).alpha
    assert descant.agreement(answers, controls=keys, rule="none").alpha == descant.agreement(real).alpha


def test_named_labels_give_the_order_of_a_scale():
    words, numbers = long("low,mid", "high,high", "mid,high"), long("1,2", "3,3", "2,3")
    named = descant.agreement(words, distance="ordinal", labels=["low", "mid", "high"])
    assert named.alpha == descant.agreement(numbers, distance="ordinal").alpha
    with pytest.raises(descant.InputError, match="lowest to highest"):
        descant.agreement(words, distance="ordinal")


def test_a_distance_that_does_not_fit_is_refused(cli):
    long("a|b,a", "b,b").write_csv("a.csv")
    result = cli("agreement", "a.csv", "--distance", "interval")
    assert result.exit_code == 2
    assert "masi" in result.stderr


def test_a_notebook_shows_markup_as_text():
    html = descant.agreement(long("<b>x</b>,y", "y,y"))._repr_html_()
    assert "<table" in html
    assert "&lt;b&gt;x" in html
    assert "<b>" not in html


def test_a_few_well_answered_items_do_not_vouch_for_the_rest():
    answers = copiers(1000, 12, 0.25, 0, (0.4, 0.3, 0.3))
    few = answers.filter((pl.col("item").str.slice(1).cast(int) < 100) | (pl.col("annotator") == "w0"))
    row = descant.agreement(few).reliability.filter(of="shares").row(0, named=True)
    assert row["halves"] > 0.55
    assert row["reliability"] == pytest.approx(0.27, abs=0.1)
