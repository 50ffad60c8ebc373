"""A simulated crowd, a fifth of it spammers, driven over HTTP: `python -m benchmarks.collecting`.

descant designs a study, serves it with adaptive allocation and aggregates it. Its controls count as paid answers.
Majority vote gets the same number of paid answers, or twice as many, all spent evenly on real items and unscreened.
F1 is against a random attentive person, which `labels` aims at, and against the labels that most attentive people
tick, which is what `p_` of a half or more says.
"""

import argparse
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import descant
from benchmarks.visitor import Visitor, served
from descant.io import read_ticks

LENGTH, AT_ONCE, PAUSE = 50, 10, 0.02
TARGETS = ("labels against a person", "p >= 0.5 against a majority", "labels against a majority")


def true_shares(crowd):
    return crowd.truth.sort("item").select(pl.selectors.starts_with("p_")).to_numpy()


def estimated(labels, crowd):
    """(items, labels) ticks and shares of a labels table. An item without a row has none."""
    table = crowd.truth.select("item").join(labels, "item", "left").sort("item")
    shares = table.select(f"p_{label}" for label in crowd.scheme.labels).fill_null(0).to_numpy()
    return read_ticks(table["labels"].fill_null(""), crowd.scheme.labels), shares


def f1(ticks, truth):
    """Micro-F1. Given shares as the truth, that against a random member of the crowd."""
    return 2 * (ticks * truth).sum() / (ticks.sum() + truth.sum())


def prepare(folder, items, cost, story, seed, ratio):
    """Designs a study that costs `cost` paid answers an item, and draws what everyone would say to every question."""
    places = items * cost // LENGTH
    shape = {"documents": None if story else 0, "speakers": 4 * story, "spammers": 0.2, "seed": seed}
    lines = descant.simulate(items, 1, places, **shape).items
    study = descant.design(lines.with_columns(text="item"), "nakamura", ratio, questions_per_person=LENGTH, seed=seed)
    budget = {"places": places, "allocation": "adaptive", "refit_seconds": 0.1}
    settings = study.settings.model_copy(update={"budget": study.settings.budget.model_copy(update=budget)})
    replace(study, settings=settings).write(folder)
    controls = study.controls.select(item="text", labels="labels")
    return descant.simulate(items, places, places, controls=controls, **shape)


def collect(folder, crowd):
    said = {(who, item): labels for item, who, labels in crowd.answers.select("item", "annotator", "labels").rows()}

    def take_part(who):
        def choose(text):
            time.sleep(PAUSE)
            return [label for label in said[who, text].split("|") if label]

        assert Visitor(port, who).finish(choose).code

    with served(folder) as (_, port, _), ThreadPoolExecutor(AT_ONCE) as people:
        list(people.map(take_part, crowd.annotators["annotator"]))


def votes(crowd, per_item, seed):
    """The majority vote over whole sets, then label by label with ties in and with ties out."""
    answers = crowd.answers.join(crowd.truth, "item", "semi").select("item", "annotator", "labels")
    answers = answers.sample(fraction=1, shuffle=True, seed=seed).group_by("item").head(per_item)
    by_set, shares = estimated(descant.aggregate(answers, model="mv", scheme="nakamura").labels, crowd)
    return by_set, shares > 0.499, shares > 0.501


def score(labels, crowd, cost, seed):
    """A row for each target: descant, then at each cost the vote by set and the better vote by label."""
    ticks, shares = estimated(labels, crowd)
    truth, rivals = true_shares(crowd), [votes(crowd, per_item, seed) for per_item in (cost, 2 * cost)]
    rows = []
    for ours, target in ((ticks, truth), (shares >= 0.5, truth >= 0.5), (ticks, truth >= 0.5)):
        rows.append([f1(ours, target)])
        for by_set, *by_label in rivals:
            rows[-1] += [f1(by_set, target), max(f1(vote, target) for vote in by_label)]
    return np.array(rows)


def compare(items, cost, story, seed, ratio=0.2):
    with TemporaryDirectory() as scratch, warnings.catch_warnings(category=descant.DescantWarning, action="ignore"):
        crowd = prepare(Path(scratch), items, cost, story, seed, ratio)
        collect(scratch, crowd)
        result = descant.aggregate(scratch)
        assert result.run["rows"]["read"] == items * cost
        return score(result.labels, crowd, cost, seed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=600)
    parser.add_argument("--costs", type=int, nargs="+", default=[5], help="paid answers for each item")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--control-ratio", type=float, default=0.2)
    options = parser.parse_args()
    print(f"{'':42}          vote, same cost   twice the cost")
    print(f"layout  cost  {'F1 of':28} descant  by set by label  by set by label")
    for story in (False, True):
        for cost in options.costs:
            runs = [compare(options.items, cost, story, seed, options.control_ratio) for seed in range(options.seeds)]
            for target, row in zip(TARGETS, np.mean(runs, axis=0), strict=True):
                print(f"{'story' if story else 'terms':6}  {cost:4}  {target:28}", *(f"{x:7.3f}" for x in row))


if __name__ == "__main__":
    main()
