import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import descant
from descant import DescantWarning, InputError, evaluate, simulate
from descant.measures.evaluation.planning import curve
from descant.measures.evaluation.splits import groups, sample_items

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")


def table(**items):
    rows = [(item, f"w{n}", cell) for item, cells in items.items() for n, cell in enumerate(cells.split(","))]
    return pl.DataFrame(rows, ["item", "annotator", "labels"], orient="row")


def truth_of(**items):
    return pl.DataFrame({"item": list(items), "labels": list(items.values())})


def scores(result, model, size):
    return dict(result.scores.filter(model=model, size=size)["metric", "score"].rows())


@pytest.fixture(scope="module")
def crowd():
    return simulate(150, 8, seed=1)


def test_scores_are_those_worked_out_by_hand():
    answers = table(i1="joy|fear", i2="anger", i3="", i4="calm")
    result = evaluate(answers, models="mv", truth=truth_of(i1="joy", i2="anger", i3="", i4="fear"))
    wanted = {"f1": 4 / 7, "smc": 13 / 16, "jaccard": 2.5 / 4, "exact": 0.5, "rmse": (3 / 16) ** 0.5}
    wanted["macro-f1"] = (1 + 1 + 0) / 3  # joy, anger and fear; calm is never right
    assert scores(result, "mv", 1) == pytest.approx(wanted)
    assert result.scores["low"].null_count() == len(result.scores)  # four items are too few for an interval


def test_macro_f1_is_against_the_majority_of_the_unseen_answers():
    # Whichever answer is shown, most of the others say joy on the first item and fear on the second.
    answers = table(i1="joy,joy,joy,joy,fear", i2="fear,fear,fear,fear,fear")
    found = scores(evaluate(answers, models="vote", sizes=1, groups=5), "vote", 1)
    assert found["macro-f1"] == pytest.approx((2 * 4 / (4 + 5) + 2 * 5 / (6 + 5)) / 2)


def test_a_label_that_is_never_right_has_no_recall():
    result = evaluate(table(i1="joy,joy", i2="fear,fear"), models="mv", sizes=2, truth=truth_of(i1="joy"))
    assert dict(result.label_scores.filter(model="mv")["label", "recall"].rows()) == {"fear": None, "joy": 1}
    assert result.label_means.filter(model="mv")["recall", "recall_labels"].row(0) == (1, 1)
    assert "not measurable for fear" in result.summary()


def test_a_true_label_that_nobody_gave_counts_as_missed():
    with pytest.warns(DescantWarning, match="no annotator gave 'awe'"):
        result = evaluate(table(i1="joy", i2="fear"), models="mv", truth=truth_of(i1="Joy", i2="awe", i9="joy"))
    assert scores(result, "mv", 1)["exact"] == 0.5
    assert "unanswered or known: 1" in result.summary()


def test_a_blank_truth_for_a_single_choice_is_unknown():
    result = evaluate(table(i1="joy", i2="fear"), models="mv", truth=truth_of(i1="joy", i2=None))
    assert (result.settings["items"], scores(result, "mv", 1)["exact"]) == (1, 1)


def test_a_model_never_sees_the_answers_that_score_it():
    answers = table(**{f"i{n}": "joy,fear,anger" for n in range(20)})
    result = evaluate(answers, models="mv")
    assert {scores(result, model, size)["exact"] for model in ("mv", "vote") for size in (1, 2)} == {0}
    assert scores(evaluate(answers, models="mv", sizes=3, gold="paper"), "mv", 3)["exact"] == 1


def test_the_papers_groups_use_every_answer_once():
    shard = descant.read(simulate(10, 30).answers).shard
    drawn = np.array(list(groups(shard, shard.counts, 5, 6, seed=0)))
    assert (drawn.sum(0) == 1).all()
    assert {count for seen in drawn for count in np.bincount(shard.item[seen])} == {5}


def test_uneven_items_keep_an_answer_back():
    result = evaluate(table(i0="joy", i1="joy,fear", **{f"j{n}": "joy,joy,fear,joy" for n in range(8)}), models="mv")
    assert dict(result.scores["size", "answers"].rows()) == pytest.approx({1: 1, 2: 17 / 9, 3: 25 / 9})
    assert result.settings["items"] == 9


def test_row_order_changes_nothing(crowd):
    options = {"models": ["crowd", "ec+"], "sizes": [2, 3], "groups": 2}
    first = evaluate(crowd.answers, crowd.items, **options)
    second = evaluate(crowd.answers.sample(fraction=1, shuffle=True, seed=0), crowd.items.reverse(), **options)
    assert_frame_equal(first.scores, second.scores)
    assert not first.scores.equals(evaluate(crowd.answers, crowd.items, seed=1, **options).scores)


def test_intervals_cover_the_known_accuracy():
    rng, covered = np.random.default_rng(0), []
    truth = pl.DataFrame({"item": np.arange(150), "labels": "yes"})
    for seed in range(40):
        answers = truth.with_columns(labels=np.where(rng.random(150) < 0.7, "yes", "no"))
        row = evaluate(answers, models="vote", truth=truth, seed=seed).scores.filter(model="vote", metric="exact")
        covered.append((row["low"].item() <= 0.7 <= row["high"].item(), row["high"].item() - row["low"].item()))
    assert np.mean(covered, axis=0)[0] >= 0.85
    assert np.mean(covered, axis=0)[1] == pytest.approx(2 * 1.96 * (0.21 / 150) ** 0.5, rel=0.1)


def test_shrinkage_brings_shares_nearer_the_truth(crowd):
    rows = evaluate(crowd.answers, models="vote", sizes=2, truth=crowd.truth).scores.filter(metric="rmse")
    assert rows.filter(model="shrinkage")["gain_high"].item() < -0.02


def test_ratings_are_scored_by_their_error():
    crowd = simulate(60, 6, kind="ratings", labels=3)
    long = crowd.truth.drop("labels").unpivot(index="item", variable_name="label")
    long = long.with_columns(pl.col("label").str.strip_prefix("value_"))
    wide, narrow = (evaluate(crowd.answers, truth=truth, sizes=[1, 6], groups=1) for truth in (crowd.truth, long))
    assert_frame_equal(wide.scores, narrow.scores, abs_tol=1e-5)
    means = crowd.answers.group_by("item", "label").agg(pl.col("value").mean()).join(long, on=["item", "label"])
    assert scores(wide, "mean", 6) == pytest.approx(
        {"rmse": ((means["value"] - means["value_right"]) ** 2).mean() ** 0.5}
    )
    assert set(evaluate(crowd.answers, sizes=2, groups=1).scores["model"]) == {"crowd", "mean", "shrinkage"}


def test_large_input_is_sampled_by_whole_documents():
    crowd = simulate(1000, 4, documents=100)
    shard = descant.read(crowd.answers, crowd.items).shard
    sizes = np.bincount(shard.document[sample_items(shard, shard.counts > 0, 1000, seed=0)])
    assert (set(sizes), sizes.sum()) == ({0, 10}, 250)
    assert "random 1,000 of 4,000 answers" in evaluate(crowd.answers, models="mv", max_answers=1000).summary()


def test_a_known_curve_is_continued_to_three_times_the_pilot():
    sizes = np.array([1.0, 2, 3, 5])
    wanted, expected = curve(sizes, 0.8 - 0.6 / (sizes[None] + 1))
    assert wanted.tolist() == list(range(1, 16))
    assert expected[0] == pytest.approx(0.8 - 0.6 / (wanted + 1), abs=0.004)
    assert curve(sizes[:2], np.array([[0.5, 0.6]]))[0].tolist() == [1, 2]


def test_a_pilot_predicts_what_a_larger_study_needs():
    crowd = simulate(1500, 12, spammers=0)
    options = {"models": "vote", "truth": crowd.truth, "metric": "rmse"}
    target = scores(evaluate(crowd.answers, sizes=8, **options), "vote", 8)["rmse"]
    plan = evaluate(crowd.answers, sizes=[1, 2, 3, 5], target=target, price=0.1, study_items=100, **options).plan
    row = plan.row(0, named=True)
    assert row["basis"] == "extrapolated"
    assert 7 <= row["answers_per_item"] <= 10
    assert row["cost"] == pytest.approx(10 * row["answers_per_item"])


def test_a_target_out_of_reach_gets_no_number(crowd):
    result = evaluate(crowd.answers, models="mv", target=0.99, price=1)
    assert set(result.plan["answers_per_item", "basis", "cost"].rows()) == {(None, "not reached", None)}


def test_costs_include_controls_and_screened_answers():
    crowd = simulate(50, 6, 10, controls=10, spammers=0.2)
    result = evaluate(crowd.answers, controls=crowd.controls, models="vote", sizes=1, price=1)
    honest = crowd.answers.join(crowd.annotators.filter(pl.col("kind") != "spammer"), on="annotator")
    assert result.plan["cost"][0] == pytest.approx(50 * 400 / (len(honest) - 8 * 10))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sizes": [2]}, "from 1 to 1"),
        ({"models": ["best"]}, "no model 'best'"),
        ({"target": 90}, "from 0 to 1"),
        ({"price": -1}, "0 or more"),
        ({"gold": "paper", "truth": truth_of(i1="joy")}, "Give one of them"),
        ({"truth": truth_of(x="joy")}, "none of its items"),
        ({"truth": truth_of(i1="c0")}, "'c0' is not one of the labels"),
        ({"truth": pl.DataFrame({"item": ["i1", "i1"], "labels": ["joy", "fear"]})}, "two different truths"),
        ({"truth": truth_of(i1="joy"), "known": truth_of(i1="joy")}, "No item is left"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        evaluate(table(i1="joy,fear", i2="joy,joy"), **options)


def test_one_answer_an_item_needs_a_truth():
    with pytest.raises(InputError, match="No item has two answers"):
        evaluate(table(i1="joy", i2="fear"))


def test_a_crowd_that_ticks_nothing_has_no_f1():
    result = evaluate(table(**{f"i{n}": ",," for n in range(12)}), models="mv", labels=["joy", "fear"])
    assert scores(result, "mv", 1)["f1"] is None
    assert "not measurable" in result.summary()
    json.dumps(result.facts(), allow_nan=False)


def test_the_command_writes_tables_and_json(cli, crowd):
    crowd.write(".")
    done = cli("evaluate", "answers.csv", "--models", "mv,EC", "--size", 2, "--size", 3, "--groups", 1, "--json")
    assert [row["model"] for row in json.loads(done.stdout)["plan"]] == ["mv", "ec", "vote", "shrinkage"]
    assert set(pl.read_csv("out/scores.csv")["size"]) == {2, 3}


def test_the_command_compares_filters_against_references(cli):
    for seed in (0, 1):
        crowd = simulate(30, 5, kind="single", scheme="plutchik", controls=4, seed=seed)
        crowd.answers.write_csv(f"task{seed}.csv")
        crowd.controls.write_csv("controls.csv")
        crowd.truth.drop("labels").rename(lambda name: name.removeprefix("p_")).write_csv(f"lexicon{seed}.csv")
    line = ["evaluate", "task0.csv", "task1.csv", "--controls", "controls.csv", "--reference", "lexicon0.csv"]
    assert cli(*line).exit_code == 0
    assert set(pl.read_csv("out/filters.csv")["task"]) == {"task0", "task1"}
    assert cli(*line, "--reference", "lexicon1.csv").exit_code == 0
    rho = dict(pl.read_csv("out/filters.csv").filter(rule="none")["task", "mean_rho"].rows())
    assert rho["task0 against lexicon0"] > rho["task0 against lexicon1"] + 0.3
    assert "does not apply" in cli(*line, "--price", 1).stderr
