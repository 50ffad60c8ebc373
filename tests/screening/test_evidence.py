"""The default rule, on simulated crowds and on one real study."""

import numpy as np
import polars as pl
import pytest

import descant
from benchmarks.screening import CONTROLS, simulate_crowd, uneven
from descant import DescantWarning
from descant.screening.mixture import controls_needed


def verdicts(answers, controls=CONTROLS):
    return dict(descant.screen(answers, controls).annotators["annotator", "verdict"].rows())


@pytest.mark.parametrize("seed", range(2))
def test_spam_goes_while_honest_and_dissenting_answers_stay(seed):
    lost = dict(simulate_crowd(seed, uneven(seed)).lost().group_by("kind").agg(pl.mean("lost")).rows())
    assert max(lost["honest"], lost["dissenting"]) <= 0.01
    assert min(lost["random"], lost["constant"]) >= 0.99


@pytest.mark.parametrize("slips", [(0, 0), (0.05, 0.05), (0, 0.3)])
def test_a_crowd_without_spammers_is_not_split(slips):
    assert simulate_crowd(0, uneven(0, 200), {"honest": 1}, slips=slips).lost()["lost"].mean() <= 0.01


def test_a_wrong_key_is_flagged_and_moves_no_verdict():
    answers = simulate_crowd(0, [50] * 200).answers
    wrong = CONTROLS.with_columns(pl.when(item="joyous").then(pl.lit("fear")).otherwise("labels").alias("labels"))
    with pytest.warns(DescantWarning, match="'joyous', which count against nobody"):
        result = descant.screen(answers, wrong)
    assert result.control_results.filter("flagged")["item", "usual_miss"].rows() == [("joyous", "joy")]
    assert dict(result.annotators["annotator", "verdict"].rows()) == verdicts(answers)


@pytest.mark.parametrize("spammers", [0, 0.2, 0.6])
def test_one_miss_of_two_drops_nobody(spammers):
    crowd = simulate_crowd(0, [10] * 600, {"honest": 1 - spammers, "random": spammers})
    once = descant.screen(crowd.answers, CONTROLS).annotators.filter(controls=2, missed=1)
    assert set(once["verdict"]) == {"kept"}


def test_someone_who_stops_reading_loses_only_the_later_answers():
    crowd = simulate_crowd(0, [200] * 60, {"honest": 0.8, "lapsing": 0.2})
    lost = dict(crowd.lost().filter(kind="lapsing").group_by("careless").agg(pl.mean("lost")).rows())
    assert lost[True] >= 0.9
    assert lost[False] <= 0.1
    partial = descant.screen(crowd.answers, CONTROLS).annotators.filter(verdict="partial").row(0, named=True)
    assert f"from question {partial['dropped_from']} on" in partial["reason"]


def test_answers_to_real_items_play_no_part():
    crowd = simulate_crowd(0, [50] * 50)
    alike = crowd.rows.with_columns(pl.when("real").then(pl.lit("joy")).otherwise("labels").alias("labels"))
    first, second = (
        descant.screen(answers, CONTROLS, scheme="plutchik").annotators
        for answers in (crowd.answers, alike.select(crowd.answers.columns))
    )
    assert first.equals(second)


@pytest.mark.filterwarnings("ignore:No item has two answers")
@pytest.mark.parametrize("others", [["fear"], ["fear", "anger", "trust", "sadness"]])
def test_a_majority_of_spammers_loses_to_one_reader(others):
    keys = (["joy", *others] * 5)[:10]
    controls = pl.DataFrame({"item": [f"c{n}" for n in range(10)], "labels": keys})
    rows = [
        (item, who, key if who == "A" else "joy") for item, key in [*controls.rows(), ("i1", "fear")] for who in "ABC"
    ]
    answers = pl.DataFrame(rows, ["item", "annotator", "labels"], orient="row")
    assert descant.aggregate(answers, controls=controls).labels["labels"].to_list() == ["fear"]


def test_the_advised_number_of_controls_catches_nine_in_ten():
    crowd = simulate_crowd(0, [5 * controls_needed(8)] * 2000, {"honest": 0.9, "random": 0.1})
    assert crowd.lost().filter("careless")["lost"].mean() >= 0.9


def timed(**seconds):
    rows = [(f"i{n}", who, "joy", time) for who, times in seconds.items() for n, time in enumerate(times)]
    return pl.DataFrame(rows, ["item", "annotator", "labels", "seconds"], orient="row")


def test_only_impossible_speed_counts():
    answers = timed(
        bot=[0.1] * 9 + [600.0], quick=[0.6] * 10, slips=[0.1] * 3 + [4.0] * 7, zero=[0.0] * 10, few=[0.1] * 2
    )
    result = descant.screen(answers).annotators.filter(verdict="dropped")
    assert result["annotator", "reason"].rows() == [("bot", "gave 9 of 10 answers in under 0.4 s, too fast to read")]


def test_times_that_are_impossible_for_most_are_ignored():
    answers = timed(a=[0.1] * 10, b=[0.2] * 10, c=[30.0] + [0.01] * 9)
    with pytest.warns(DescantWarning, match="Speed is ignored"):
        result = descant.screen(answers, pl.DataFrame({"item": ["i0"], "labels": ["joy"]}))
    assert len(result.kept) == 27


def test_the_real_study(shared):
    """Good and noisy workers are told apart from outside the controls, by how they track everyone else."""
    folder = shared / "data/crowd/game-show"
    study = descant.read([folder / "answers.csv", folder / "control_answers.csv"], controls=folder / "controls.csv")
    shard, ticks = study.shard, study.shard.vectors()
    others = (np.add.reduceat(ticks, shard.starts[:-1])[shard.item] - ticks) / (shard.counts[shard.item, None] - 1)
    pairs = [
        (ticks[own].ravel(), others[own].ravel()) for own in shard.annotator == np.unique(shard.annotator)[:, None]
    ]
    tracking = np.array([np.corrcoef(own, rest)[0, 1] if own.std() else 0 for own, rest in pairs])
    dropped = (descant.screen(study).annotators["verdict"] == "dropped").to_numpy()
    assert dropped[tracking > 0.4].mean() <= 0.02
    assert dropped[tracking < 0.1].mean() >= 0.45


def binary_crowd(accuracies, controls=30, seed=0, seconds=None):
    """Simulated people who pass two-option controls at the given rates, and then answer ten real items."""
    random, rows = np.random.default_rng(seed), []
    for who, accuracy in enumerate(accuracies):
        passed = [random.random() < accuracy for _ in range(controls)]
        asked = [(f"c{n}", "ab"[(n + 1 + right) % 2]) for n, right in enumerate(passed)]
        asked += [(f"i{n}", "a") for n in range(10)]
        time = 4.0 if seconds is None else seconds[who]
        rows += [(item, f"w{who}", label, turn, time) for turn, (item, label) in enumerate(asked)]
    keys = pl.DataFrame({"item": [f"c{n}" for n in range(controls)], "labels": ["ab"[n % 2] for n in range(controls)]})
    return pl.DataFrame(rows, ["item", "annotator", "labels", "order", "seconds"], orient="row"), keys


def lost_people(answers, controls):
    return {who for who, verdict in verdicts(answers, controls).items() if verdict in ("dropped", "partial")}


@pytest.mark.parametrize("controls", [10, 30])
def test_honest_people_of_uneven_skill_stay_on_two_option_controls(controls):
    skills = np.random.default_rng(1).beta(8, 1.5, 300)
    assert len(lost_people(*binary_crowd(skills, controls))) <= 3


def test_guessers_among_careful_people_go_on_two_option_controls():
    lost = lost_people(*binary_crowd([0.5] * 40 + [0.97] * 160))
    assert len(lost) >= 34
    assert lost <= {f"w{n}" for n in range(40)}


def test_22_of_30_is_not_called_guessing():
    answers, keys = binary_crowd([1] * 100)
    slips = (pl.col("annotator") == "w0") & (pl.col("order") % 4 == 0) & (pl.col("order") < 30)
    answers = answers.with_columns(pl.when(slips).then(pl.lit("b")).otherwise("labels").alias("labels"))
    assert descant.screen(answers, keys).annotators["verdict", "reason"].row(0) == ("kept", "passed 22 of 30 controls")


def test_speed_drops_nobody_whose_controls_show_attention():
    assert lost_people(*binary_crowd([1] * 20, controls=4, seconds=[0.05] * 3 + [6.0] * 17)) == set()


def test_times_in_minutes_drop_nobody():
    minutes = np.random.default_rng(0).lognormal(np.log(0.6), 0.5, 100)
    assert (minutes < 0.4).sum() > 10
    result = descant.screen(timed(**{f"w{n}": [time] * 10 for n, time in enumerate(minutes)}))
    assert "dropped" not in result.annotators["verdict"]


def test_generous_ticks_are_not_careless_but_ticking_everything_is():
    answers = simulate_crowd(0, [50] * 30, {"honest": 1}).answers
    on_control, label = pl.col("item").is_in(CONTROLS["item"].to_list()), pl.col("labels")
    everything = "|".join(CONTROLS["labels"].unique())
    answers = answers.with_columns(
        labels=pl.when(on_control, annotator="w0")
        .then(label + "|trust|fear")
        .when(annotator="w1")
        .then(pl.lit(everything))
        .otherwise(label)
    )
    assert lost_people(answers, CONTROLS) == {"w1"}
