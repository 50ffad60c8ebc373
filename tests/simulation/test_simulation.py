import json

import numpy as np
import polars as pl
import pytest

import descant
from descant import InputError
from descant.simulation import simulate, simulate_story


def shares(crowd):
    return crowd.truth.drop("item", "labels").to_numpy()


@pytest.mark.parametrize("kind", ["multi", "single", "ratings"])
def test_a_large_honest_crowd_gives_the_true_shares(kind):
    crowd = simulate(12, 3000, 3000, labels=4, kind=kind, spammers=0, dissenters=0.3)
    study = descant.read(crowd.answers, crowd.items, labels=crowd.scheme.labels)
    assert study.task.kind.name == kind
    means = study.shard.vectors().reshape(12, 3000, 4).mean(1)
    assert means == pytest.approx(shares(crowd), abs=0.1 if kind == "ratings" else 0.035)


def test_the_crowd_has_the_shape_asked_for():
    crowd = simulate(60, 7, 20, documents=3, speakers=2, scheme="ekman", spammers=0.1, dissenters=0.25, controls=4)
    real = crowd.answers.join(crowd.items, on="item")
    assert set(real.group_by("item").agg(pl.col("annotator").n_unique())["annotator"]) == {7}
    assert (len(real), len(crowd.answers)) == (420, 420 + 20 * 4)
    assert crowd.items.select(pl.col("document", "speaker").n_unique()).row(0) == (3, 2)
    assert dict(crowd.annotators["kind"].value_counts().rows()) == {"honest": 13, "dissenter": 5, "spammer": 2}
    assert crowd.answers.select((pl.col("order") == pl.int_range(1, pl.len() + 1).over("annotator")).all()).item()


def test_a_lone_label_is_not_spelt_out_and_numpy_counts_are_counts():
    assert simulate(5, labels="anger").scheme.labels == ("anger",)
    assert len(simulate(np.int64(9), kind="comparison").items) == 9


def test_a_seed_fixes_the_crowd():
    assert simulate(seed=3).answers.equals(simulate(seed=3).answers)
    assert not simulate(seed=3).answers.equals(simulate(seed=4).answers)


def test_moods_carry_over_speakers_differ_and_neighbouring_labels_go_together():
    crowd = simulate(3000, 1, documents=1, dissenters=0)
    feeling, speaker = np.log(shares(crowd)), crowd.items["speaker"].to_numpy()
    feeling -= feeling.mean(0)
    assert min(np.abs(feeling[speaker == name].mean(0)).max() for name in set(speaker)) > 0.4
    assert (feeling[1:] * feeling[:-1]).mean() > 0.2 * feeling.var() > abs((feeling[40:] * feeling[:-40]).mean())
    together = np.corrcoef(feeling.T)
    assert np.diag(together, 1).mean() > np.diag(together, 4).mean() + 0.2


@pytest.mark.parametrize("kind", ["multi", "single"])
def test_only_spammers_fail_the_controls(kind):
    crowd = simulate(20, 5, 100, kind=kind, controls=10, spammers=0.2, dissenters=0.2)
    met = crowd.answers.join(crowd.controls, on="item", suffix="_key").join(crowd.annotators, on="annotator")
    passed = dict(met.group_by("kind").agg((pl.col("labels") == pl.col("labels_key")).mean()).rows())
    assert min(passed["honest"], passed["dissenter"]) > 0.95
    assert passed["spammer"] < 0.2


def test_given_items_keep_their_intended_labels_and_narration_is_not_asked():
    items = pl.DataFrame({"item": ["a", "b", "c"], "ask": [True, False, True], "labels": ["Joy|fear", None, None]})
    crowd = simulate(items, scheme="ekman")
    assert crowd.truth.select("item", "labels").rows() == [("a", "fear|joy"), ("c", "")]
    assert set(crowd.answers["item"]) == {"a", "c"}


def test_the_story_is_recovered_from_its_crowd():
    crowd = simulate_story()
    assert (crowd.items["document"].n_unique(), crowd.items["speaker"].drop_nulls().n_unique()) == (3, 4)
    result = descant.aggregate(crowd.answers, crowd.items, crowd.controls, scheme=crowd.scheme)
    dropped = result.annotators.filter(verdict="dropped").join(crowd.annotators, on="annotator")
    assert set(dropped["kind"]) == {"spammer"}
    both = result.labels.join(crowd.truth, on="item")
    assert np.corrcoef(both["p_fear"], both["p_fear_right"])[0, 1] > 0.85


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"items": 0}, "`items=` is 0"),
        ({"answers_per_item": 2.5}, "a whole number"),
        ({"tuple_size": 0}, "Give that, or leave it out"),
        ({"speakers": 10**10}, "at most 100,000,000 answers"),
        ({"annotators": 3}, "take as many people"),
        ({"spammers": 0.6, "dissenters": 0.6}, "at most 1 together"),
        ({"spammers": float("nan")}, "are shares"),
        ({"items": 10**10}, "at most 100,000,000 answers"),
        ({"controls": 10**10}, "at most 100,000,000 answers"),
        ({"labels": 10**9}, "labels. Ask for fewer"),
        ({"kind": "ratings", "controls": 2}, "have no controls"),
        ({"items": pl.DataFrame({"item": ["a"]})}, "no column 'labels'"),
        ({"items": pl.DataFrame({"item": ["a"], "labels": ["glee"]})}, "'glee' is not one"),
    ],
)
def test_impossible_crowds_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        simulate(**options)


def test_the_command_writes_files_that_aggregate_reads(cli, tmp_path):
    done = cli("simulate", "--items", 30, "--labels", 3, "--controls", 2, "--out", ".", "--json")
    assert json.loads(done.stdout)["answers"] == 30 * 10 + 40 * 2
    assert len(descant.aggregate("answers.csv", "items.csv", "controls.csv").labels) == 30
    before = (tmp_path / "truth.csv").read_bytes()
    assert cli("simulate", "--items", "truth.csv", "--labels", 3, "--out", ".").exit_code == 2
    assert (tmp_path / "truth.csv").read_bytes() == before


@pytest.mark.parametrize("size", [2, 4])
def test_simulated_comparisons_follow_the_true_scores(size):
    crowd = descant.simulate(60, 8, kind="comparison", tuple_size=size, controls=5, dissenters=0, spammers=0.25)
    answers = crowd.answers.join(crowd.annotators, "annotator")
    members = pl.concat_list(pl.col(r"^item\d$"))
    assert answers.select(members.list.contains(pl.col("best")) & (pl.col("best") != pl.col("worst"))).to_series().all()
    counting = [(answers["best"] == item).sum() - (answers["worst"] == item).sum() for item in crowd.truth["item"]]
    assert np.corrcoef(counting, crowd.truth["score"])[0, 1] > 0.85
    checked = answers.with_columns(options=members.list.join("|")).join(crowd.controls, "options")
    right = pl.concat_str("best", "worst", separator="|") == pl.col("labels")
    passed = dict(checked.group_by("kind").agg(right.mean()).rows())
    assert (len(checked), passed["honest"] > 0.9, passed["spammer"] < 0.75) == (5 * 32, True, True)
