"""`truth`: each item has one right answer, and the shares are the probabilities of being right.

It is Dawid and Skene's model with three changes. Every class has easy and hard items, so a mistake that several people
make together is not taken for independent evidence (`learning`). Confusion matrices are shrunk towards the crowd's,
tilted by each person's leaning and skill. The final probabilities leave each item out of its annotators' records, and
allow for correlated errors (`inference`). With sets of labels, each label is a choice between no and yes.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from descant.core.arrays import Floats
from descant.core.progress import track
from descant.core.shard import Shard, Task
from descant.engine import Parts
from descant.kinds import SINGLE
from descant.kinds.choice import TIE
from descant.models.confusion.cell_counts import likeliest_class
from descant.models.confusion.matrices import parameter_tables
from descant.models.confusion.truth.single import classify
from descant.models.contract import ControlAnswers, Convergence, Estimate, Fitted

NO_OR_YES = np.eye(2, dtype=bool)


def fit(
    shards: Parts[Shard], task: Task, *, control_answers: ControlAnswers | None = None, iterations: int | None = None
) -> Fitted:
    return {"single": fit_choice, "multi": fit_sets}[task.kind.name](shards, task, control_answers, iterations)


def fit_choice(shards: Parts[Shard], task: Task, controls: ControlAnswers | None, iterations: int | None) -> Fitted:
    found = classify(shards, task, controls, iterations)
    tables = parameter_tables(found.cells, found.counts, found.prior)
    return Fitted(found.posteriors.map(partial(choice_estimate, task)), found.convergence, found.annotators, tables)


def choice_estimate(task: Task, posterior: Floats) -> Estimate:
    return likeliest_class(task, posterior)._replace(confidence=posterior.max(0))


def fit_sets(shards: Parts[Shard], task: Task, controls: ControlAnswers | None, iterations: int | None) -> Fitted:
    binary = replace(task, kind=SINGLE, sets=NO_OR_YES, rank=np.arange(2))
    found = []
    for label in track(range(task.n_labels), "Fitting labels"):
        own_controls = controls and one_label_of_controls(label, controls)
        found.append(classify(shards.map(partial(one_label, binary, label)), binary, own_controls, iterations))
    steps, settled = zip(*(label.convergence for label in found), strict=True)
    prior = np.array([label.prior[1] for label in found])
    return Fitted(
        found[0].posteriors.map(labels_estimate, *(label.posteriors for label in found[1:])),
        Convergence(max(steps), all(settled)),
        {name: np.mean([label.annotators[name] for label in found], axis=0) for name in found[0].annotators},
        {"priors": partial(dict, label=np.arange(task.n_labels), share=prior)},
    )


def one_label(binary: Task, label: int, shard: Shard) -> Shard:
    ticked = shard.task.sets[:, label].astype(np.int8)
    known = None if shard.known is None else np.where(shard.known < 0, -1, ticked[shard.known])
    return replace(shard, task=binary, choice=ticked.take(shard.choice), known=known)


def one_label_of_controls(label: int, controls: ControlAnswers) -> ControlAnswers:
    annotator, *answers = controls
    return ControlAnswers(annotator, *(NO_OR_YES[ticks[:, label].astype(int)] for ticks in answers))


def labels_estimate(*posteriors: Floats) -> Estimate:
    shares = np.array([yes for _, yes in posteriors])
    lead = 2 * shares - 1
    return Estimate(shares.T, (lead > TIE).T, (abs(lead) <= TIE).sum(0) > 0, np.maximum(shares, 1 - shares).prod(0))
