"""What machines' answers predict of people's. Machines inform an item's prior, and never count as answers.

The prediction is a non-negative blend of the machines, plus a ridge regression of what that leaves over on every
machine's figure for every label. The second part learns that a machine says anger where people say disgust.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from descant.core.arrays import Floats
from descant.engine import Parts
from descant.models.crowd import constants
from descant.models.crowd.answer_blocks import TINY, Marginals, dot
from descant.models.crowd.components import Axes
from descant.models.crowd.context import blend
from descant.models.targets import Targets

# With more machines times labels than this, the regression is on the blend's labels alone.
MOST_FEATURES = 400


class MachineMap(NamedTuple):
    """From the machines' answers, (items, machines, labels) with NaN for a gap, to items' effects."""

    centre: Floats  # (machines, labels) the mean answers to the items that people answered
    span: Floats  # (labels,) of the scales
    correlation: float  # between two machines
    weights: Floats  # (machines,) in the blend
    slopes: Floats  # (axes, features)

    def likeness(self, present: Floats) -> Floats:
        """How well the mean of so many machines stands for another one."""
        return present * np.float32(self.correlation) / (1 + np.maximum(present - 1, 0) * np.float32(self.correlation))

    def centred(self, said: Floats) -> Floats:
        """(machines, labels, items). The other machines fill a gap, as far as machines are alike."""
        values = np.ascontiguousarray(((said - self.centre) / self.span).transpose(1, 2, 0), np.float32)
        if not (gaps := np.isnan(values)).any():
            return values
        present = (~gaps).sum(0, np.float32)
        return np.where(gaps, np.nansum(values, 0) * self.likeness(present) / np.maximum(present, 1), values)

    def coverage(self, said: Floats) -> Floats:
        """(items,) the part of the blend that each item has, from 0 to 1."""
        if np.isfinite(said.sum() + self.centre.sum()):
            return np.ones(len(said), np.float32)
        present = np.isfinite(said + self.centre).mean(2, np.float32)
        own = present @ (self.weights + TINY) / (self.weights + TINY).sum()
        covered: Floats = own + (1 - own) * self.likeness(present.sum(1))
        return covered.astype(np.float32)

    def features(self, said: Floats) -> tuple[Floats, Floats]:
        """(labels, items) the blend, and (features, items) what the regression works on."""
        values = self.centred(said)
        blended = np.tensordot(self.weights, values, 1)
        return blended, values.reshape(self.centre.size, -1) if self.centre.size <= MOST_FEATURES else blended

    def predict(self, axes: Axes, said: Floats) -> Floats:
        """(axes, items) for new items."""
        blended, features = self.features(said)
        return axes.into @ blended + self.slopes @ features


def centre_sums(targets: Targets, said: Floats) -> tuple[Floats, Floats]:
    weight = targets.weight
    return np.tensordot(weight, np.nan_to_num(said), 1).astype(float), np.tensordot(weight, np.isfinite(said), 1)


def blend_sums(start: MachineMap, axes: Axes, targets: Targets, said: Floats) -> tuple[Floats, Floats]:
    means, weight = targets
    root = np.sqrt(weight)
    values = (axes.into @ start.centred(said) * root).reshape(len(start.centre), -1)
    return (values @ values.T).astype(float), (values @ (means * root).ravel()).astype(float)


def ridge_sums(machines: MachineMap, axes: Axes, targets: Targets, said: Floats) -> tuple[Floats, Floats, float, int]:
    (means, weight), (blended, features) = targets, machines.features(said)
    weight = weight * features.any(0)
    rest, weighted = means - axes.into @ blended, features * weight
    gram, fit = (weighted @ features.T).astype(float), (weighted @ rest.T).astype(float)
    return gram, fit, float(dot(rest, rest) @ weight), int(np.count_nonzero(weight))


def ridge_inverse(gram: Floats, fit: Floats, squares: float, items: int) -> Floats:
    """(gram + penalty)⁻¹, with the penalty that generalised cross-validation prefers."""
    sizes, directions = np.linalg.eigh(gram)
    sizes, explained = np.maximum(sizes, 0), ((directions.T @ fit) ** 2).sum(1)
    inverses = 1 / (sizes + np.array(constants.MACHINE_PENALTIES)[:, None] * (sizes.sum() / max(items, 1) + TINY))
    errors = (squares - (2 * inverses - sizes * inverses**2) @ explained) / np.maximum(items - inverses @ sizes, 1) ** 2
    inverse: Floats = directions * inverses[errors.argmin()] @ directions.T
    return inverse


def predict_left_out(machines: MachineMap, inverse: Floats, axes: Axes, targets: Targets, said: Floats) -> Floats:
    """(axes, items) each item's prediction by a regression that never saw its answers."""
    blended, features = machines.features(said)
    return targets.leave_out(axes.into @ blended + machines.slopes @ features, dot(inverse @ features, features))


def fit_machines(
    marginals: Marginals, axes: Axes, targets: Parts[Targets], said: Parts[Floats]
) -> tuple[MachineMap, Parts[Floats]]:
    """The map, and its (axes, items) predictions."""
    total, count = targets.total(centre_sums, said)
    # What a machine said only of items that nobody answered cannot be judged.
    centre = np.where(count > 0, total / (count + TINY), np.nan).astype(np.float32)
    machines = MachineMap(centre, marginals.span[:, 0], 0.0, np.zeros(0), np.zeros(0))
    gram, _ = targets.total(partial(blend_sums, machines, axes), said)
    alike = (gram.sum() - np.trace(gram)) / (np.trace(gram) * max(len(gram) - 1, 1) + TINY)
    machines = machines._replace(correlation=float(np.clip(alike, 0, 1)))

    gram, fit = targets.total(partial(blend_sums, machines, axes), said)
    towards_equal = constants.EQUAL_MACHINES * (np.eye(len(gram)) - 1 / len(gram))
    machines = machines._replace(weights=blend(gram + towards_equal, fit, np.ones(len(fit))).astype(np.float32))

    sums = targets.total(partial(ridge_sums, machines, axes), said)
    inverse = ridge_inverse(*sums)
    machines = machines._replace(slopes=(inverse @ sums[1]).T.astype(np.float32))
    return machines, targets.map(partial(predict_left_out, machines, inverse.astype(np.float32), axes), said)
