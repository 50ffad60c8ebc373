"""What the items' texts predict of their scores."""

import numpy as np
from scipy.optimize import nnls

from descant.core.arrays import Floats
from descant.core.shard import Shard
from descant.engine import InMemory
from descant.models.crowd.components import Axes
from descant.models.crowd.item_evidence import Evidence
from descant.models.crowd.text import predict
from descant.models.scaling.scores import ScoreFit


def predict_scores(shard: Shard, scores: ScoreFit, text_model: str | None) -> Floats:
    """(items,) a non-negative blend of `crowd`'s regressions on text, each of which leaves the item itself out."""
    one, prior_precision = np.ones((1, 1)), 1 / scores.prior_variance
    # What the answers alone say: the posterior, with the prior divided out.
    total, precision = scores.mean / scores.variance, np.maximum(1 / scores.variance - prior_precision, 0)
    evidence = InMemory([Evidence(total[None], precision[None], None)])  # type: ignore[arg-type]
    sources = predict(InMemory([shard]), Axes(one, one, one * prior_precision), evidence, text_model)
    if not sources:
        return np.zeros(shard.n_items)
    predictions = np.column_stack([next(iter(source))[0] for source in sources.values()])
    root = np.sqrt(precision * scores.variance)
    blend: Floats = predictions @ nnls(predictions * root[:, None], total / np.maximum(precision, 1e-9) * root)[0]
    return blend
