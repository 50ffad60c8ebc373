"""Machines as evidence, predictions, saved fits and where to ask next. The crowds and machines are simulated."""

import json

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from polars.testing import assert_frame_equal

import descant
from descant.cli import main

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::descant.DescantWarning")

LABELS = np.array(["anger", "fear", "joy", "trust"])
COLUMNS = [f"p_{label}" for label in LABELS]


class World:
    """Machines see most of what makes an item, but swap anger and fear."""

    def __init__(self, seed=0, items=1200):
        self.rng = rng = np.random.default_rng(seed)
        self.ids = np.array([f"i{n:04}" for n in range(items)])
        seen = rng.dirichlet(np.full(4, 0.4), items)
        self.truth = np.array([rng.dirichlet(8 * row + 0.1) for row in seen])
        self.seen = seen[:, [1, 0, 2, 3]]

    def draw(self, shares):
        return LABELS[(shares / self.rng.exponential(size=shares.shape)).argmax(1)]

    def answers(self, counts):
        item = np.arange(len(counts)).repeat(counts)
        who = (
            item + 7 * (np.arange(len(item)) - np.searchsorted(item, item)) + self.rng.integers(7, size=len(item))
        ) % 40
        people = [f"person{n}" for n in who]
        return pl.DataFrame({"item": self.ids[item], "annotator": people, "labels": self.draw(self.truth[item])})

    def machines(self, names=("one", "two", "three")):
        said = ({"item": self.ids, "annotator": name, "labels": self.draw(self.seen**3)} for name in names)
        return pl.concat(map(pl.DataFrame, said))

    def rows(self, table):
        return self.truth[np.searchsorted(self.ids, table["item"].to_numpy().astype(str))]

    def error(self, table):
        return ((table[COLUMNS].to_numpy() - self.rows(table)) ** 2).mean()

    def coverage(self, intervals):
        truth = self.rows(intervals)[np.arange(len(intervals)), np.searchsorted(LABELS, intervals["label"].to_list())]
        return ((intervals["low"].to_numpy() - 0.005 <= truth) & (truth <= intervals["high"].to_numpy() + 0.005)).mean()


@pytest.fixture(scope="module")
def study():
    world = World()
    answers, machines = world.answers([2] * 400 + [1] * 400), world.machines()
    return world, answers, machines, descant.aggregate(answers, machines=machines)


def test_machines_help_but_never_count_as_people(study):
    world, answers, _, helped = study
    alone = descant.aggregate(answers)
    assert world.error(helped.labels) < 0.75 * world.error(alone.labels)
    assert_frame_equal(helped.annotators, alone.annotators)
    assert_frame_equal(helped.labels["item", "answers", "votes"], alone.labels["item", "answers", "votes"])
    assert all(labels in votes for labels, votes in helped.labels["labels", "votes"].rows())
    assert "Machines informed" in helped.summary()


def test_a_useless_machine_or_five_copies_of_a_good_one_change_little(study):
    world, answers, machines, _ = study

    def error(machines):
        return world.error(descant.aggregate(answers, machines=machines).labels)

    assert error(machines.with_columns(pl.col("labels").shuffle(0))) < 1.02 * error(None)
    one = machines.filter(annotator="one")
    copies = pl.concat(one.with_columns(annotator=pl.lit(name)) for name in "vwxyz")
    assert error(copies) == pytest.approx(error(one), rel=0.02)


def test_a_poor_machine_does_not_outweigh_a_crowd_that_agrees():
    world = World(items=300)
    world.truth = 0.96 * np.eye(4)[world.truth.argmax(1)] + 0.01
    answers = world.answers([2] * 60 + [1] * 240)
    helped = descant.aggregate(answers, machines=world.machines(["one"]))
    assert world.error(helped.labels) < 1.1 * world.error(descant.aggregate(answers).labels)


def test_items_that_machines_skipped_are_no_worse_and_get_wider_intervals(study):
    world, answers, machines, _ = study
    skipped, items = pl.col("item").str.ends_with("0"), pl.DataFrame({"item": world.ids})
    helped, alone = descant.aggregate(answers, items, machines=machines.filter(~skipped)), descant.aggregate(answers)
    assert world.error(helped.labels.filter(skipped)) < 1.05 * world.error(alone.labels.filter(skipped))
    assert world.coverage(helped.predicted_intervals.filter(skipped)) > 0.84


def test_unanswered_items_are_predicted_apart_with_honest_intervals(study):
    world, _, _, helped = study
    assert helped.predicted["item"].to_list() == world.ids[800:].tolist()
    assert helped.predicted.columns == helped.labels.columns
    assert len(helped.labels) == 800
    assert world.error(helped.predicted) < 0.45 * world.truth.var(0).mean()
    assert 0.86 < world.coverage(helped.predicted_intervals) < 0.95


def test_shards_and_an_items_table_change_nothing(study):
    world, answers, machines, helped = study
    other = descant.aggregate(answers, pl.DataFrame({"item": world.ids}), machines=machines, shards=5)
    assert_frame_equal(other.predicted, helped.predicted, abs_tol=1e-3)
    assert other.labels[COLUMNS].to_numpy() == pytest.approx(helped.labels[COLUMNS].to_numpy(), abs=1e-3)


def test_text_and_machines_work_together(study):
    world, answers, machines, alone = study
    items = pl.DataFrame({"item": world.ids[:1000], "text": LABELS[world.truth[:1000].argmax(1)]})
    result = descant.aggregate(answers, items, machines=machines, text=True)
    assert result.predicted["item"].to_list() == alone.predicted["item"].to_list()
    assert world.error(result.labels) < world.error(alone.labels)


def test_a_saved_fit_predicts_the_same_and_names_nobody(study, tmp_path):
    world, answers, machines, helped = study
    answers.write_csv(tmp_path / "answers.csv")
    machines.write_csv(tmp_path / "machines.csv")
    machines.filter(pl.col("item") >= "i0800").write_csv(tmp_path / "new.csv")
    for line in (
        "aggregate @/answers.csv --machines @/machines.csv --save @/fit.json --out @/out",
        "predict @/fit.json --machines @/new.csv --out @/later",
    ):
        done = CliRunner().invoke(main, [word.replace("@", str(tmp_path)) for word in line.split()])
        assert done.exit_code == 0, done.output
    assert_frame_equal(*(pl.read_csv(tmp_path / out / "predicted.csv") for out in ("out", "later")), abs_tol=2e-4)
    assert "person" not in (tmp_path / "fit.json").read_text()

    fewer = descant.predict(tmp_path / "fit.json", machines=machines.filter(annotator="one"))
    assert world.coverage(fewer.predicted_intervals) > 0.85
    assert world.error(fewer.predicted) > world.error(helped.predicted)


@pytest.mark.parametrize("kind", ["multi", "ratings"])
def test_text_and_speakers_are_saved_too(kind, tmp_path):
    crowd = descant.simulate(300, 3, kind=kind, labels=3, controls=0, seed=1)
    first = crowd.truth.select(pl.selectors.float()).to_series()
    items = crowd.items.with_columns(text=pl.Series(np.where(first > first.median(), "a bright day", "dull night")))
    old, new = items.head(240), items.tail(60)
    file = descant.aggregate(crowd.answers.join(old, "item", "semi"), old, text=True).save(tmp_path / "fit.json")
    result = descant.predict(file, new)
    assert result.sources == ["speakers", "text"]
    assert np.corrcoef(result.predicted[first.name], first.tail(60))[0, 1] > 0.6


def test_what_a_fit_cannot_do_is_refused_with_the_cause(study, tmp_path):
    _, answers, machines, helped = study
    file = helped.save(tmp_path / "fit.json")
    for said, cause in (
        (machines.with_columns(labels=pl.lit("cat")), "fit is for other labels"),
        (machines.select("item", "annotator", p_cat=0.5, p_dog=0.5), "fit is for other labels"),
        (machines.with_columns(annotator=pl.lit("four")), "knows nothing of 'four'"),
    ):
        with pytest.raises(descant.InputError, match=cause):
            descant.predict(file, machines=said)
    with pytest.raises(descant.InputError, match="Nothing tells these items apart"):
        descant.predict(file, pl.DataFrame({"item": ["new"]}))
    with pytest.raises(descant.InputError, match="nothing by which to predict"):
        descant.aggregate(answers).save(tmp_path / "other.json")

    content = json.loads(file.read_text())
    (question,) = content["questions"].values()
    short = {"answer": question | {"labels": question["labels"][:3]}}
    for text, cause in (
        ("item,labels", "not a saved fit"),
        ("[]", "not a saved fit"),
        (json.dumps(content | {"version": 2}), "has format 2"),
        (json.dumps(content | {"questions": short}), "damaged"),
    ):
        (tmp_path / "bad.json").write_text(text)
        with pytest.raises(descant.InputError, match=cause):
            descant.predict(tmp_path / "bad.json", machines=machines)
    for taken in (tmp_path / "bad.json", tmp_path / "bad.json" / "fit.json", tmp_path):
        with pytest.raises(descant.InputError, match="Save the fit under another name") as refusal:
            helped.save(taken)
        assert "`out=`" not in str(refusal.value)


def test_copies_are_noticed_and_honest_agreement_is_not(study):
    _, answers, machines, _ = study
    copies = [machines.filter(annotator="one").with_columns(annotator=pl.lit(name)) for name in "xyz"]
    with pytest.warns(descant.DescantWarning, match="'x', 'y'.*'z' gave exactly the same"):
        descant.aggregate(pl.concat([answers, *copies]))
    assert not descant.aggregate(pl.concat(copies)).fit.copies


def test_next_asks_where_machines_leave_doubt_and_keeps_prevalence_valid():
    world = World(1)
    machines, stock = world.machines(), world.answers([3] * 1200).with_columns(turn=pl.int_range(pl.len()).over("item"))
    bought = dict.fromkeys(world.ids[:60].tolist(), 2)
    for _ in range(4):
        answers = stock.filter(pl.col("turn") < pl.col("item").replace_strict(bought, default=0)).drop("turn")
        table = descant.next_items(answers, machines=machines).table
        assert len(table) == 1200
        assert 20 <= table["random"].head(100).sum() <= 30
        bought |= {item: bought.get(item, 0) + 1 for item in table["item"].head(100)}
    agreed = machines.group_by("item").agg(agreed=pl.col("labels").n_unique() == 1)
    assert table.head(100).filter(random=False).join(agreed, "item")["agreed"].mean() < agreed["agreed"].mean() / 2

    prevalence = descant.aggregate(answers, machines=machines).prevalence
    assert prevalence.basis == "chances"
    assert prevalence.overall["estimate"].to_numpy() == pytest.approx(world.truth.mean(0), abs=0.12)
