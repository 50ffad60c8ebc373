"""Simulated best-worst scaling and pairs.

A person picks the best of a tuple by the softmax of the items' scores times their own discernment. They pick the worst
of the rest by the softmax of the negated scores.
"""

import numpy as np
import polars as pl

from descant.core.arrays import Floats, Ints
from descant.core.dataset import SEPARATOR
from descant.simulation.lines import CONTESTED, numbered
from descant.simulation.people import DISSENTER, SPAMMER, Annotators, schedule, turns
from descant.study.stimuli.balancing import balanced_members

# The means of what `scaling` fits to four public sets, whose scores' spreads run from 0.8 to 2.3.
SCORE_SPREAD, DISCERNMENT_SPREAD = 1.5, 0.3
# How far a control's best and worst stand from its other members.
CONTROL_GAP = 6.0


def choose(scores: Floats, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """The positions of the best and the worst in each row. Adding Gumbel noise draws from the softmax."""
    best = (scores + rng.gumbel(size=scores.shape)).argmax(1)
    badness = rng.gumbel(size=scores.shape) - scores
    badness[np.arange(len(best)), best] = -np.inf
    return best, badness.argmax(1)


def compared(
    items: int, size: int, answers_per_tuple: int, controls: int, people: Annotators, rng: np.random.Generator
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame | None]:
    """The answers, the items' true scores, and the controls."""
    score = rng.normal(0, SCORE_SPREAD, items)
    score -= score.mean()
    dissent = np.where(rng.random(items) < CONTESTED, rng.permutation(score), score)
    tuples = balanced_members(items, size, None, int(rng.integers(2**31)))
    # A control's members are made in order from best to worst, and shown shuffled.
    ordered = items + np.arange(controls * size).reshape(controls, size)
    gaps = np.tile([CONTROL_GAP, *[0] * (size - 2), -CONTROL_GAP], controls)
    members = np.vstack([tuples, rng.permuted(ordered, axis=1)])
    names = pl.concat([numbered("i", items), numbered("c", controls * size)])
    ids = pl.concat([numbered("t", len(tuples)), numbered("control", controls)])

    asked, who = schedule(len(tuples), answers_per_tuple, controls, len(people.role), rng)
    shown, dissenting = members[asked], (people.role[who] == DISSENTER).astype(int)
    seen = np.array([np.append(score, gaps), np.append(dissent, gaps)])[dissenting[:, None], shown]
    discernment = np.where(people.role == SPAMMER, 0, rng.lognormal(0, DISCERNMENT_SPREAD, len(people.role)))
    best, worst = (shown[np.arange(len(who)), place] for place in choose(seen * discernment[who, None], rng))
    columns = {f"item{n + 1}": shown[:, n] for n in range(size)} | {"best": best, "worst": worst}
    answers = pl.DataFrame({name: names.gather(codes) for name, codes in columns.items()})

    def joined(codes: Ints) -> list[str]:
        return [SEPARATOR.join(names.gather(row)) for row in codes]

    keys = {
        "item": ids[len(tuples) :],
        "labels": joined(ordered[:, [0, -1]]),
        "options": joined(members[len(tuples) :]),
    }
    return (
        answers.hstack(turns(ids, people, asked, who, rng).drop("item")),
        pl.DataFrame({"item": names[:items], "score": score, "dissenters_score": dissent}),
        pl.DataFrame(keys) if controls else None,
    )
