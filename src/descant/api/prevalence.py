"""Each label's share over all of a question's items, also those that only machines answered."""

import numpy as np

from descant.api.grouping import ItemColumns
from descant.api.pipeline import Arguments, Screened
from descant.core.errors import warn
from descant.core.sampling import drawn_chances
from descant.measures.prevalence import (
    Prevalence,
    Sample,
    human_means,
    looks_random,
    prevalence_by_group,
    prevalence_table,
)


def estimate_prevalence(screened: Screened, arguments: Arguments) -> Prevalence | None:
    """Only where machines took part, or groups of items are to be compared."""
    machines, by = screened.machines, arguments.get("by")
    if machines is None and by is None:
        return None
    question = screened.kept
    ids = question.items["item"] if machines is None else machines.items
    columns, human = ItemColumns(arguments, question.items, ids), human_means(question, len(ids))
    predicted = np.full_like(human, np.nan) if machines is None else machines.mean()
    chance = None if (chances := columns.chances()) is None else chances.to_numpy()
    asked = np.pad(question.items["ask"].to_numpy(), (0, len(ids) - len(question.items)), constant_values=True)
    if chance is None and (drawn := drawn_chances(ids.filter(asked), ~np.isnan(human[asked]).all(axis=1))) is not None:
        chance = np.full(len(ids), np.nan)
        chance[asked] = drawn
    if chance is not None:  # an item that was chosen for a reason says nothing of the others
        human[np.isnan(chance)] = np.nan
    sample = Sample(human, predicted, chance).among(asked)

    items, sampled = len(sample.human), int((~np.isnan(sample.human).all(axis=1)).sum())
    basis = "chances" if chance is not None else "all" if sampled == items else "random"
    if not looks_random(sample):
        basis = "not random"
        warn(
            "The items that people answered differ from the rest in what the machines say, so they are not a random "
            "sample, and prevalence has no valid interval. If you know each item's chance of being drawn, give it in "
            "the items' column `chance`."
        )
    valid = basis != "not random"
    by_group = None if by is None else prevalence_by_group(sample, question, valid, columns.groups(by).filter(asked))
    return Prevalence(prevalence_table(sample, question, valid), by_group, by, items, sampled, basis)
