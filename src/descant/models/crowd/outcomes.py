"""An outcome is k votes for a label from n voters. How often each occurs shows how the label's shares are spread."""

import numpy as np

from descant.core.arrays import Floats, Ints

# A larger crowd stands as the largest, with the same share of votes.
MOST_VOTERS = 30
VOTERS, VOTES = np.tril_indices(MOST_VOTERS + 1)


def outcome_index(votes: Ints | Floats, voters: Ints | Floats) -> Ints:
    """(labels, items) places in a flattened table of labels by outcomes."""
    counted = np.minimum(voters, MOST_VOTERS).astype(np.float32)
    places = votes * (counted / np.maximum(voters, 1)) + (counted * (counted + 1) / 2 + 0.5)
    index: Ints = places.astype(np.intp)
    index += len(VOTES) * np.arange(len(votes))[:, None]
    return index


def count_outcomes(votes: Ints | Floats, voters: Ints | Floats) -> Ints:
    """(labels, outcomes) how many items had each outcome."""
    counts = np.bincount(outcome_index(votes, voters).ravel(), minlength=len(votes) * len(VOTES))
    return counts.reshape(len(votes), len(VOTES))
