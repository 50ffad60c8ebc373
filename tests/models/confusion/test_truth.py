import numpy as np
import polars as pl
import pytest

import descant
from descant.engine import InMemory
from descant.io import read
from descant.models.confusion.cell_counts import LogChances, expect
from descant.models.confusion.matrices import find_cells
from descant.models.confusion.truth import inference, learning

pytestmark = pytest.mark.filterwarnings(
    "error::RuntimeWarning", "ignore:No item has two answers", "ignore:.*item column"
)
MIXED = np.linspace(0.35, 0.9, 20)


def labels(answers, **options):
    return descant.aggregate(answers, model="truth", **options).labels


def test_recovers_accuracy_and_beats_the_vote(crowd):
    simulated = crowd(MIXED, items=3000, prior=(0.5, 0.3, 0.2))
    result = descant.aggregate(simulated.answers, model="truth")
    assert result.annotators["accuracy"].to_numpy() == pytest.approx(MIXED, abs=0.06)
    assert result.parameters["priors"]["share"].to_numpy() == pytest.approx([0.5, 0.3, 0.2], abs=0.04)
    assert simulated.accuracy() > simulated.accuracy("mv") + 0.03


def test_many_annotators_with_few_answers_cost_nothing_against_the_vote(crowd):
    simulated = crowd(np.linspace(0.5, 0.9, 1000), items=600)
    assert simulated.accuracy() > simulated.accuracy("mv") - 0.01
    assert simulated.accuracy() > simulated.accuracy("dawid-skene") + 0.05


@pytest.mark.parametrize(("each", "lured"), [(3, 0), (5, 0), (9, 0.4)])
def test_confidence_is_how_often_the_label_is_right(crowd, each, lured):
    simulated = crowd(MIXED, items=4000, each=each, lured=lured)
    table = labels(simulated.answers)
    right, confidence = table["labels"].to_numpy() == simulated.truth(table), table["confidence"].to_numpy()
    for third in np.array_split(confidence.argsort(), 3):
        assert confidence[third].mean() == pytest.approx(right[third].mean(), abs=0.08)


def test_a_lone_answer_stands_but_is_not_certain(crowd):
    answers = crowd(MIXED, each=1, prior=(0.9, 0.05, 0.05)).answers
    table = labels(answers)
    assert table["labels"].to_list() == answers["labels"].to_list()
    assert table["confidence"].is_between(0.6, 0.95).all()


def test_perfect_agreement_is_nearly_certain(crowd):
    assert labels(crowd([1.0] * 6, items=200).answers)["confidence"].min() > 0.99


def test_without_annotators_it_is_as_good_as_the_vote(crowd):
    simulated = crowd(MIXED, each=7)
    votes = simulated.answers.drop("annotator")
    assert simulated.accuracy(answers=votes) == pytest.approx(simulated.accuracy("mv"), abs=0.02)


def test_repeating_an_answer_adds_no_voice(crowd):
    answers = crowd(MIXED, items=200).answers
    repeated = pl.concat([answers] + [answers.filter(annotator="w0")] * 9)
    once, often = (labels(rows).select("^p_.*$").to_numpy() for rows in (answers, repeated))
    assert often == pytest.approx(once, abs=1e-4)


def test_left_out_scores_are_those_of_a_model_without_the_items_counts(crowd):
    answers = crowd(MIXED[::4], items=12, each=3).answers
    shard = read(pl.concat([answers, answers.head(2).with_columns(labels=pl.lit("c0"))])).shard
    cells = find_cells(InMemory([shard]), shard.task, 6)
    tally = inference.count_people(cells.keys, shard)
    rng = np.random.default_rng(0)
    logs = LogChances(np.log(rng.random((len(cells.keys), 6), np.float32)), np.zeros(6, np.float32))
    model = learning.learn(cells, np.ones(3), cells.collect([expect(logs, tally)]))
    scores = inference.left_out_scores(logs, model, cells.annotator, tally)

    for item, (row, posterior) in enumerate(zip(tally.answers.toarray(), tally.posterior(logs).T, strict=True)):
        own = np.outer(row, posterior)
        rest = (model.answers - own) / (model.totals - cells.by_annotator @ own)[cells.annotator]
        assert scores[:, item] == pytest.approx(np.log(model.prior) + row @ np.log(rest), abs=1e-4)


def with_controls(answers, given, keys):
    """The answers and controls of a study in which each annotator also met every key; `given(who, key)` answers."""
    rows = [(f"k{n}", who, given(who, key)) for who in answers["annotator"].unique() for n, key in enumerate(keys)]
    checks = pl.DataFrame(rows, answers.columns, orient="row")
    controls = pl.DataFrame({"item": [f"k{n}" for n in range(len(keys))], "labels": keys})
    return {"answers": pl.concat([answers.cast(pl.String), checks]), "controls": controls, "rule": "none"}


@pytest.mark.parametrize("fear", ["fear", "fear|anger"])
def test_controls_outvote_two_people_who_always_say_joy(fear):
    answers = pl.DataFrame({"item": ["i1"] * 3, "annotator": list("ABC"), "labels": [fear, "joy", "joy"]})
    study = with_controls(answers, lambda who, key: key if who == "A" else "joy", ["joy", fear] * 5)
    assert labels(answers)["labels"].item() == "joy"
    assert set(labels(**study)["labels"].item().split("|")) == set(fear.split("|"))


def test_controls_that_everyone_passes_change_nothing(crowd):
    answers = crowd(MIXED, items=300).answers
    study = with_controls(answers, lambda who, key: key, ["c0", "c1", "c2"] * 10)
    assert labels(**study)["confidence"].to_numpy() == pytest.approx(labels(answers)["confidence"].to_numpy(), abs=1e-4)


@pytest.fixture
def ticks():
    """Rare labels, from a crowd in which some never tick and some always tick one label."""
    rng = np.random.default_rng(0)
    truth = rng.random((1000, 4)) < 0.12
    hit, false = rng.uniform(0.55, 0.9, (30, 4)), rng.uniform(0.02, 0.12, (30, 4))
    hit[:8] = false[:8] = np.eye(8, 4)
    item, who = np.repeat(np.arange(1000), 5), rng.random((1000, 30)).argsort(1)[:, :5].ravel()
    given = rng.random((5000, 4)) < np.where(truth[item], hit[who], false[who])
    cells = ["|".join(np.array(list("abcd"))[row]) for row in given]
    return pl.DataFrame({"item": item, "annotator": who, "labels": cells}), truth, given.reshape(1000, 5, 4).mean(1)


def test_sets_beat_the_vote_label_by_label(ticks):
    answers, truth, shares = ticks
    estimate = descant.aggregate(answers, model="truth").estimate
    right = (estimate.chosen == truth).all(1)
    assert right.mean() > ((shares > 0.5) == truth).all(1).mean() + 0.04
    assert estimate.confidence.mean() == pytest.approx(right.mean(), abs=0.08)
    assert estimate.chosen.mean(0) == pytest.approx(truth.mean(0), abs=0.04)


def test_known_sets_and_an_unticked_label(ticks):
    known = pl.DataFrame({"item": [0, 1], "labels": ["a|b|c|d", ""]})
    table = labels(ticks[0], known=known, labels=list("abcde"))
    assert table.select("labels", "confidence").head(2).rows() == [("a|b|c|d", 1), ("", 1)]
    assert table["p_e"].max() < 0.01


def test_real_crowds(shared):
    scores = []
    for folder in sorted((shared / "data" / "truth").iterdir()):
        truth = pl.read_csv(folder / "truth.csv", infer_schema=False)
        rows = labels(folder / "answers.csv").join(truth.rename({"labels": "right"}), on="item").to_dicts()
        pairs = [(row["labels"] == row["right"], -np.log(max(row[f"p_{row['right']}"], 1e-6))) for row in rows]
        scores.append(np.mean(pairs, axis=0))
    accuracy, log_loss = np.mean(scores, axis=0)
    assert accuracy > 0.86
    assert log_loss < 0.40
