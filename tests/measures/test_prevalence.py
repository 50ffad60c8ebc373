import numpy as np
import polars as pl
import pytest

import descant
from descant.measures.prevalence import Z90, powered_mean

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")


def world(rng, size=3000, informative=True):
    """Items' true shares, one person's tick on each, and a machine that doubles the label."""
    share = rng.beta(0.3, 0.9, size)
    machine = np.clip(2 * share + rng.normal(0, 0.1, size), 0, 1) if informative else rng.random(size)
    return share, (rng.random(size) < share).astype(float), machine


def tables(ticks, machine, sampled):
    items = np.array([f"i{n}" for n in range(len(ticks))])
    answers = pl.DataFrame({"item": items, "annotator": "w", "labels": np.where(ticks, "yes", "no")}).filter(sampled)
    return answers, pl.DataFrame({"item": items, "annotator": "m", "p_yes": machine, "p_no": 1 - machine})


def yes(table):
    return table.filter(label="yes").row(0, named=True)


@pytest.mark.parametrize("seed", range(8))
def test_prevalence_matches_ppi_python(seed):
    ppi_mean_ci = pytest.importorskip("ppi_py").ppi_mean_ci

    rng = np.random.default_rng(seed)
    _, ticks, machine = world(rng, int(rng.integers(300, 900)), informative=seed % 3 > 0)
    sampled = rng.random(len(ticks)) < rng.uniform(0.15, 0.8)
    answers, machines = tables(ticks, machine, sampled)
    row = yes(descant.aggregate(answers, machines=machines, model="vote").prevalence.overall)
    expected = ppi_mean_ci(ticks[sampled], machine[sampled], machine[~sampled], alpha=0.1)
    assert (row["low"], row["high"]) == pytest.approx(np.ravel(expected), abs=1e-6)


@pytest.mark.parametrize("informative", [True, False])
@pytest.mark.parametrize("adaptive", [False, True])
def test_intervals_cover_and_are_no_wider_than_peoples_alone(adaptive, informative):
    rng, covered, widths = np.random.default_rng(0), [], []
    for _ in range(600):
        share, ticks, machine = world(rng, informative=informative)
        chance = 0.04 + 0.12 * machine if adaptive else None
        human = np.where(rng.random(len(ticks)) < (chance if adaptive else 0.08), ticks, np.nan)
        estimate, variance = powered_mean(human, machine, chance)
        covered.append(abs(estimate - share.mean()) <= Z90 * variance**0.5)
        widths.append((variance / powered_mean(human, machine * np.nan, chance)[1]) ** 0.5)
    assert 0.87 <= np.mean(covered) <= 0.93
    assert np.max(widths) < 1.02


def test_a_sample_that_is_not_random_has_no_interval_unless_its_chances_are_known():
    rng = np.random.default_rng(1)
    share, ticks, machine = world(rng)
    chance = 0.05 + 0.4 * machine
    answers, machines = tables(ticks, machine, rng.random(len(ticks)) < chance)
    with pytest.warns(descant.DescantWarning, match="not a random sample"):
        result = descant.aggregate(answers, machines=machines, model="vote")
    assert yes(result.prevalence.overall)["low"] is None
    assert "No valid interval exists" in result.summary()
    known = descant.aggregate(answers, machines.select("item", chance=chance), machines=machines, model="vote")
    assert yes(known.prevalence.overall)["estimate"] == pytest.approx(share.mean(), abs=0.03)


def test_groups_of_items_are_compared_without_machines(cli):
    ticks = np.array([n % 2 for n in range(40)] + [n % 4 == 0 for n in range(40)])
    answers, _ = tables(ticks, ticks, np.full(80, True))
    answers.write_csv("answers.csv")
    answers.select("item", Genre=pl.Series(["news"] * 40 + ["tale"] * 40)).write_csv("items.csv")
    assert cli("aggregate", "answers.csv", "--items", "items.csv", "--by", "genre").exit_code == 0
    row = yes(pl.read_csv("out/prevalence_by_group.csv").filter(group="news"))
    assert (row["estimate"], row["difference"], row["items"]) == (0.5, 0.25, 40)
    assert row["difference_high"] == pytest.approx(0.25 + Z90 * ((0.25 + 0.1875) / 40) ** 0.5, abs=1e-6)


def test_a_label_that_the_sample_lacks_may_still_exist():
    answers, machines = tables(np.zeros(100), np.zeros(100), np.arange(100) < 30)
    result = descant.aggregate(answers, machines=machines, labels=["yes", "no"], model="vote")
    assert yes(result.prevalence.overall)["high"] == pytest.approx(Z90**2 / (30 + Z90**2))
