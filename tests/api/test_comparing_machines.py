import numpy as np
import polars as pl
import pytest

import descant
from descant.io.machines import read_machines

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")

MACHINES = ("gemini_flash", "gemini_pro", "gpt-4o", "llama-31", "gpt-4o-mini", "mistral-v03")
# Calderon, Reichart and Dror (2025): epsilon, the winning rates and the advantages.
PUBLISHED = {
    "associations": (0.1, (0.38, 0.5, 0.5, 0, 0, 0), (0.69, 0.74, 0.73, 0.57, 0.59, 0.5)),
    "framing": (0.15, (1, 1, 1, 0.5, 1, 0.25), (0.83, 0.91, 0.92, 0.8, 0.87, 0.8)),
    "aspects": (0.1, (0.7, 0.9, 0.9, 0.6, 0.5, 0.1), (0.91, 0.94, 0.93, 0.89, 0.9, 0.81)),
    "stars": (0.1, (0.6, 0.8, 0.9, 0.6, 0.9, 0.5), (0.82, 0.87, 0.9, 0.85, 0.89, 0.83)),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_alt_test_gives_its_authors_results(name, shared):
    epsilon, rates, advantages = PUBLISHED[name]
    folder = shared / "data" / "machines" / name
    table = descant.alt_test(folder / "answers.csv", folder / "machines.csv", epsilon).table
    found = {machine: figures for machine, *figures in table["machine", "winning_rate", "advantage"].rows()}
    assert (
        pytest.approx(np.array([rates, advantages]), abs=0.00501)
        == np.array([found[machine] for machine in MACHINES]).T
    )


@pytest.mark.parametrize("kind", ["single", "multi", "ratings"])
def test_the_truth_passes_and_another_crowds_truth_fails(kind, cli):
    crowd, other = (descant.simulate(150, 4, 5, kind=kind, spammers=0, labels=3, seed=seed) for seed in (1, 2))
    crowd.write(".")
    other.truth.write_csv("other.csv")
    assert cli("alt-test", "answers.csv", "--machines", "truth.csv", "--machines", "other.csv").exit_code == 0
    table = pl.read_csv("out/alt_test.csv")
    assert table.columns == ["machine", "winning_rate", "advantage", "passes"]
    assert dict(table["machine", "passes"].rows()) == {"truth": True, "other": False}


def test_people_with_too_few_items_cannot_be_tested():
    crowd = descant.simulate(20, 3)
    with pytest.raises(descant.InputError, match="30 items"):
        descant.alt_test(crowd.answers, crowd.truth)


@pytest.mark.parametrize("people", [1, 3])
def test_the_mean_of_further_people_is_worth_that_many_answers(people):
    rng = np.random.default_rng(0)
    ticks = rng.random((4000, 4 + people)) < rng.beta(1, 1, (4000, 1))
    answers = pl.DataFrame({"item": np.repeat(np.arange(4000), 4), "annotator": np.tile(np.arange(4), 4000)})
    answers = answers.with_columns(labels=np.where(ticks[:, :4].ravel(), "yes", "no"))
    machine = pl.DataFrame({"item": np.arange(4000), "p_yes": ticks[:, 4:].mean(1), "p_no": 1 - ticks[:, 4:].mean(1)})
    result = descant.score(answers, machine)
    assert result.worth["answers"].item() == pytest.approx(people, rel=0.15)
    assert result.bias["bias"].abs().max() < 0.02
    person = result.scores.filter(metric="exact")["person"].item()
    assert person == pytest.approx(descant.agreement(answers).raw_agreement)


def test_a_machine_that_always_says_one_label_is_biased_towards_it():
    crowd = descant.simulate(100, 3, kind="single")
    result = descant.score(crowd.answers, crowd.items.select("item", labels=pl.lit("Anger")))
    share = (crowd.answers["labels"] == "anger").mean()
    assert result.bias.filter(label="anger")["bias"].item() == pytest.approx(1 - share)
    assert f"anger +{1 - share:.2f}" in result.summary()


def machines_of(answers, **columns):
    question = descant.read(pl.DataFrame({"item": ["i1", "i2"], "annotator": "w"} | answers)).only_question()
    return read_machines(pl.DataFrame(columns), question, None, None)


def test_unknown_labels_are_counted_and_new_items_kept():
    with pytest.warns(descant.DescantWarning, match="1 of the machines' answers name a label"):
        found = machines_of(
            {"labels": ["fear", "joy"]}, item=["i1", "i1", "i2", "i3"], labels=["JOY ", "fear", "no idea", "joy"]
        )
    assert found.items.to_list() == ["i1", "i2", "i3"]
    np.testing.assert_array_equal(found.values[0], [[0.5, 0.5], [np.nan, np.nan], [0, 1]])
    assert found.unknown.tolist() == [[False, True, False]]


def test_a_machines_name_may_be_spelt_in_several_ways():
    found = machines_of(
        {"labels": ["fear", "joy"]}, item=["i1", "i2", "i3"], model=["GPT", " gpt", "GPT"], labels="joy"
    )
    assert found.names == ("GPT",)


def test_a_rating_off_the_scale_is_counted():
    with pytest.warns(descant.DescantWarning, match="1 of the machines' ratings lie outside"):
        found = machines_of({"label": "joy", "value": [0, 3]}, item=["i1", "i2"], label="joy", value=[2.5, 99])
    np.testing.assert_array_equal(found.values.ravel(), [2.5, np.nan])


def test_another_layout_is_read_as_answers_are():
    found = machines_of({"labels": ["fear", "joy"]}, task=["i1", "i2"], worker="llm", answer=["joy", "fear"])
    assert (found.names, found.values.tolist()) == (("llm",), [[[0, 1], [1, 0]]])


@pytest.mark.parametrize(
    ("columns", "message"),
    [({"item": ["i1"], "p_joy": [70]}, "no probability"), ({"item": ["x"], "labels": ["joy"]}, "No machine answered")],
)
def test_machines_that_cannot_be_meant_are_refused(columns, message):
    with pytest.raises(descant.InputError, match=message):
        machines_of({"labels": ["fear", "joy"]}, **columns)
