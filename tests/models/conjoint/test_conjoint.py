from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import descant
from descant import InputError, models
from descant.engine import InMemory
from descant.models import conjoint
from descant.models.contract import Estimate
from descant.models.whole_sets import candidates
from tests.models.conjoint.literal_conjoint import best, literal

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")
LABELS = ["joy", "anger", "fear", "calm", "shame"]
PAPER = ["mv", "ol", "ec", "ec+"]


@st.composite
def studies(draw):
    """Lines with and without document, position, speaker and answers; repeats; sometimes no annotator ids."""
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    n_items, n_people, bare = draw(st.integers(2, 12)), draw(st.integers(1, 6)), draw(st.booleans())
    pool = [frozenset(x for x in LABELS if rng.random() < 0.4) for _ in range(draw(st.integers(2, 8)))]
    items = {}
    for n, position in enumerate(rng.permutation(n_items).tolist()):
        document = rng.choice(["a", "a", "a", "b", None])
        place = (document, position if rng.random() < 0.9 else None, rng.choice(["Ann", "Ann", "Bo", None]))
        items[f"i{n}"] = (None, None, None) if bare and document is None else place
    answers = [("i0", "w0", frozenset(LABELS[:2])), ("i1", "w0", frozenset())]
    for item in items:
        answers += [
            (item, f"w{rng.integers(n_people)}", pool[n]) for n in rng.integers(len(pool), size=rng.integers(7))
        ]
    return answers, items


def encoded(answers, items):
    table = pl.DataFrame(
        [(i, k, "|".join(sorted(s))) for i, k, s in answers], ["item", "annotator", "labels"], orient="row"
    )
    schema = {"item": pl.String, "document": pl.String, "position": pl.Int64, "speaker": pl.String}
    lines = pl.DataFrame([(i, *place) for i, place in items.items()], schema, orient="row")
    return descant.read(table.drop("annotator") if table["annotator"].n_unique() == 1 else table, lines, labels=LABELS)


def sets_of(study):
    return [frozenset(np.array(study.labels)[ticks].tolist()) for ticks in study.task.sets]


@pytest.mark.parametrize("start", ["tree", "votes"])
@pytest.mark.parametrize(("model", "order"), [("ol", 1), ("ec", 1), ("ec+", 2), ("ec+", 3), ("ec+", 4)])
@settings(max_examples=20)
@given(studies(), st.integers(1, 4), st.integers(1, 3))
def test_chances_are_those_of_the_equations(model, order, start, crowd, iterations, parts):
    study = encoded(*crowd)
    shards = InMemory(study.shard.split(parts))
    variant = conjoint.Variant(start, iterations, model != "ol", order)
    beliefs, _ = conjoint.converge(shards, shards.map(candidates), study.task, variant)
    wanted, found, sets = literal(*crowd, model, start, order, iterations), candidates(study.shard), sets_of(study)
    expected = [wanted[study.items["item"][int(i)]][sets[s]] for i, s in zip(found.item, found.choice, strict=True)]
    assert np.concatenate(list(beliefs)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("model", PAPER)
@given(studies())
def test_sets_and_shares_are_those_of_the_equations(model, crowd):
    result = descant.aggregate(encoded(*crowd), model=model, iterations=2)
    wanted = literal(*crowd, model, iterations=2)
    assert set(result.labels["item"]) == set(wanted)
    for row in result.labels.iter_rows(named=True):
        chances = wanted[row["item"]]
        assert set(row["labels"].split("|")) - {""} == best(chances, [s for i, _, s in crowd[0] if i == row["item"]])
        assert row["tied"] == (sum(c >= max(chances.values()) * (1 - 1e-6) for c in chances.values()) > 1)
        ticks = Counter(x for i, _, said in crowd[0] if i == row["item"] for x in said)
        assert [row[f"p_{x}"] for x in LABELS] == pytest.approx([ticks[x] / row["answers"] for x in LABELS], abs=1e-6)
        assert row["confidence"] is None


@pytest.mark.parametrize("model", PAPER)
@pytest.mark.parametrize("kind", ["multi", "single"])
def test_row_order_names_label_order_and_shards_change_nothing(model, kind):
    crowd = descant.simulate(300, 3, 40, documents=30, labels=LABELS, kind=kind)
    result = descant.aggregate(crowd.answers, crowd.items, model=model, labels=LABELS)
    backwards = pl.col("^(item|annotator|document|speaker)$").str.reverse()
    study = descant.read(
        crowd.answers.reverse().with_columns(backwards), crowd.items.with_columns(backwards), labels=LABELS[::-1]
    )
    other = Estimate.gather(models.fit(model, InMemory(study.shard.split(5)), study.task).estimates)
    rows = np.argsort(study.items["item"].str.reverse().to_numpy())
    same = np.argsort(result.answers.items["item"].to_numpy())
    assert (other.chosen[rows, ::-1] == result.estimate.chosen[same]).all()
    assert (other.tied[rows] == result.estimate.tied[same]).all()


def test_counts_that_meet_in_many_blocks_give_the_same_chances(monkeypatch):
    crowd = descant.simulate(500, 4, 30, documents=20, labels=LABELS)
    study = descant.read(crowd.answers, crowd.items)

    def chances(parts):
        shards = InMemory(study.shard.split(parts))
        beliefs, _ = conjoint.converge(shards, shards.map(candidates), study.task, conjoint.Variant("tree", 3, order=2))
        return np.concatenate(list(beliefs))

    whole = chances(1)
    monkeypatch.setattr("descant.models.conjoint.bias.BLOCK_CELLS", 20)
    monkeypatch.setattr("descant.models.conjoint.bias.SAMPLE_EVERY", 2)
    monkeypatch.setattr("descant.models.conjoint.pairings.PASSAGE_ANSWERS", 100)
    monkeypatch.setattr("descant.models.conjoint.context.LINES_AT_ONCE", 7)
    assert chances(7) == pytest.approx(whole, abs=1e-7)


@pytest.mark.parametrize("model", PAPER)
def test_a_perfect_tie_is_flagged(model):
    table = pl.DataFrame({"item": ["i1"] * 3 + ["i2"] * 3, "annotator": list("abcabc"), "labels": LABELS[:3] * 2})
    labels = descant.aggregate(table, model=model).labels
    assert labels.select("labels", "tied").rows() == [("anger", True)] * 2


@pytest.fixture(scope="module")
def recovered():
    """Two speakers take turns, one joyful and one angry or afraid; w0 also ticks shame half of the time."""
    rng = np.random.default_rng(0)
    rows, lines = [], []
    for n in range(400):
        document = n // 200
        true = "joy" if n % 2 == 0 else ["anger", "fear"][document]
        lines.append((f"i{n}", f"d{document}", n, ["Ann", "Bo"][n % 2]))
        for k in range(7):
            said = true if rng.random() < 0.9 else "calm"
            rows.append((f"i{n}", f"w{k}", said + ("|shame" if k == 0 and rng.random() < 0.5 else "")))
    answers = pl.DataFrame(rows, ["item", "annotator", "labels"], orient="row")
    items = pl.DataFrame(lines, ["item", "document", "position", "speaker"], orient="row")
    return descant.aggregate(answers, items, model="ec+").parameters


@pytest.mark.parametrize(
    ("table", "row", "column", "value"),
    [
        ("tendency", {"document": "d0", "label": "anger"}, "share", 0.5),
        ("tendency", {"document": "d1", "label": "anger"}, "share", 0),
        ("personality", {"document": "d1", "speaker": "Bo", "label": "fear"}, "share", 1),
        ("personality", {"document": "d1", "speaker": "Ann", "label": "fear"}, "share", 0),
        ("transitions", {"from_label": "anger", "to_label": "joy"}, "share", 0.9),
        ("transitions", {"from_label": "anger", "to_label": "joy"}, "usual", 0.45),
        ("transitions", {"from_label": "joy", "to_label": "joy"}, "share", 0),
        ("bias", {"annotator": "w0", "label": "shame"}, "bias", 0.5),
        ("bias", {"annotator": "w1", "label": "joy"}, "hit_rate", 0.9),
        ("bias", {"annotator": "w1", "label": "calm"}, "false_alarm_rate", 0.1),
    ],
)
def test_planted_parameters_are_recovered(recovered, table, row, column, value):
    assert recovered[table].filter(**row)[column].item() == pytest.approx(value, abs=0.06)


def test_lines_without_a_document_are_one_document_in_any_number_of_shards():
    study = descant.read(descant.simulate(90, 4, documents=0, speakers=0).answers)
    one, many = (models.fit("ec", InMemory(study.shard.split(n)), study.task).tables["tendency"]() for n in (1, 4))
    assert set(many["lines"]) == {90}
    assert many["share"] == pytest.approx(one["share"], abs=1e-6)


def test_thousands_of_one_time_annotators_on_one_item_cost_no_pairs(monkeypatch):
    monkeypatch.setattr("descant.models.conjoint.pairings.MOST_PAIRS", 0)
    answers = descant.simulate(1, 3000, 3000, labels=28).answers
    voted, fitted = (
        descant.aggregate(answers, model="mv").labels,
        descant.aggregate(answers, model="ec+", start="votes").labels,
    )
    assert fitted["labels"].item() == voted["labels"].item()
    with pytest.raises(InputError, match=r"crowd.* or mv"):
        descant.aggregate(descant.simulate(20, 3).answers, model="ol")


def test_an_overlong_history_is_refused():
    with pytest.raises(InputError, match="from 2 to 6"):
        descant.aggregate(descant.simulate(20, 3).answers, model="ec+", order=50)
