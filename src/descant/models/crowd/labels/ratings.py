"""The rule for ratings."""

import numpy as np

from descant.core.arrays import Bools, Floats
from descant.core.votes import Votes
from descant.models.crowd.answer_blocks import TINY
from descant.models.crowd.constants import CHANCE_OF_CHANGE, MORE_ANSWERS, NOTICEABLE
from descant.models.crowd.labels.clear_cases import fit_beta_prior
from descant.models.crowd.labels.items import Items
from descant.models.crowd.labels.rule import ChosenLabels, Rule, chance_of_set
from descant.models.crowd.uncertainty import Beta, normal_cdf
from descant.models.plain import least_values, vote_shares


class Rated(Rule):
    """Ratings: the labels that most raters found present, or those whose value reaches the user's cut."""

    def decide(self, items: Items) -> ChosenLabels:
        concentration = self.summary.concentration(items, np.inf)
        beta = self.beta(items.shares, concentration)
        chosen, tied, present = self.by_votes(items) if self.cut is None else self.by_values(items, beta)
        # A label that the item's raters all left out is not given, and confidence does not speak of it.
        judged = np.isfinite(self.task.thresholds)[:, None] & ((items.voters > 0) | ~items.voters.any(0))
        chosen = chosen & judged
        confidence = chance_of_set(chosen, present * judged)
        return ChosenLabels(chosen, *beta.interval(), tied, confidence, *self.worth(items, concentration))

    def worth(self, items: Items, concentration: Floats) -> tuple[Floats, Bools]:
        """(items,) worth and done. The values matter more than the labels."""
        variance = items.shares * (1 - items.shares) / (concentration + 1) + TINY
        answers = items.precision + self.axes.label_prior_precision
        steady = 2 * normal_cdf(NOTICEABLE / np.sqrt(variance * MORE_ANSWERS / (answers + MORE_ANSWERS))) - 1
        return np.sqrt((variance / (answers + 1)).mean(0)), steady.prod(0) > 1 - CHANCE_OF_CHANGE

    def by_votes(self, items: Items) -> tuple[Bools, Bools, Floats]:
        """The labels, whether a tie decided, and each label's chance with an endless crowd."""
        chosen, tied = self.task.kind.plain_labels(vote_shares(Votes(items.votes.T, items.voters.T)), self.task)
        beta = self.beta(*fit_beta_prior(self.summary.outcomes).posterior(items.votes, items.voters))
        clear = self.clear_cases.look_up(items.votes, items.voters)
        return chosen.T, tied, clear.mixed_with(normal_cdf(beta.margin_over(0.5)))

    def by_values(self, items: Items, beta: Beta) -> tuple[Bools, Bools, Floats]:
        low, span, least = self.marginals.low, self.marginals.span, self.cuts()[:, None]
        present = normal_cdf(beta.margin_over(np.clip(np.nan_to_num(least - low) / (span + TINY), 0, 1)))
        return low + span * items.shares >= least, np.zeros(items.shares.shape[1], bool), present

    def cuts(self) -> Floats:
        least = self.task.thresholds if self.cut is None else least_values(self.cut, self.task)
        return np.where(np.isfinite(least), least, np.nan)
