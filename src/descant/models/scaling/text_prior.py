"""What the items' texts predict of their scores."""

import numpy as np
from scipy.optimize import nnls

from descant.core.arrays import Floats
from descant.core.shard import Shard
from descant.engine import InMemory, Parts
from descant.models.scaling.scores import ScoreFit
from descant.models.targets import Targets
from descant.models.text.regression import fit_texts


def predict_scores(shards: Parts[Shard], scores: ScoreFit, text_model: str | None) -> Floats:
    """(items,) a non-negative blend of the regressions on text, each of which leaves the item itself out."""
    # What the answers alone say: the posterior, with the prior divided out.
    weight = np.maximum(1 - scores.variance / scores.prior_variance, 0)
    own = scores.mean / (weight + 1e-9)
    if not (fits := fit_texts(shards, InMemory([Targets(own[None], weight)]), text_model)):
        return np.zeros_like(own)
    predictions = np.vstack([predicted for _, (predicted,) in fits])
    blend: Floats = nnls((predictions * np.sqrt(weight)).T, own * np.sqrt(weight))[0] @ predictions
    return blend
