"""The rule for ratings."""

import numpy as np

from descant.core.arrays import Bools, Floats
from descant.core.shard import Task
from descant.core.votes import Votes
from descant.engine import Parts
from descant.models.crowd.blocks import TINY
from descant.models.crowd.labels.clear_cases import fit_beta_prior, fit_clear_cases
from descant.models.crowd.labels.items import Items, ItemSums
from descant.models.crowd.labels.rule import ChosenLabels, Rule, chance_of_set
from descant.models.crowd.labels.worth import worth_of_ratings
from descant.models.crowd.uncertainty import Beta, normal_cdf
from descant.models.plain import least_values, vote_shares


class Rated(Rule):
    """Ratings: the labels that most raters found present, or those whose value reaches the user's cut."""

    def __init__(self, items: Parts[Items], summary: ItemSums, task: Task, cut: float | None) -> None:
        super().__init__(items, summary, task, cut)
        self.prior, self.clear_cases = fit_beta_prior(summary.outcomes), fit_clear_cases(summary.outcomes, 0.5)

    def decide(self, items: Items) -> ChosenLabels:
        concentration = self.summary.concentration(items.posterior, np.inf)
        beta = self.beta(items.posterior.shares, concentration)
        chosen, tied, present = self.by_votes(items) if self.cut is None else self.by_values(items, beta)
        # A label that the item's raters all left out is not given, and confidence does not speak of it.
        judged = np.isfinite(self.task.thresholds)[:, None] & ((items.voters > 0) | ~items.voters.any(0))
        chosen = chosen & judged
        confidence = chance_of_set(chosen, present * judged)
        return ChosenLabels(
            chosen, *beta.interval(), tied, confidence, *worth_of_ratings(items.posterior, concentration)
        )

    def by_votes(self, items: Items) -> tuple[Bools, Bools, Floats]:
        """The labels, whether a tie decided, and each label's chance with an endless crowd."""
        chosen, tied = self.task.kind.plain_labels(vote_shares(Votes(items.votes.T, items.voters.T)), self.task)
        beta = self.beta(*self.prior.posterior(items.votes, items.voters))
        clear = self.clear_cases.look_up(items.votes, items.voters)
        return chosen.T, tied, clear.mixed_with(normal_cdf(beta.margin_over(0.5)))

    def by_values(self, items: Items, beta: Beta) -> tuple[Bools, Bools, Floats]:
        shares, *_, low, span = items.posterior
        least = self.cuts()[:, None]
        present = normal_cdf(beta.margin_over(np.clip(np.nan_to_num(least - low) / (span + TINY), 0, 1)))
        return low + span * shares >= least, np.zeros(shares.shape[1], bool), present

    def cuts(self) -> Floats:
        least = self.task.thresholds if self.cut is None else least_values(self.cut, self.task)
        return np.where(np.isfinite(least), least, np.nan)
