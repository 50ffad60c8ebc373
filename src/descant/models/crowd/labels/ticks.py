"""The rules for single and multiple choices. Arrays are (labels, items) unless they say otherwise."""

from abc import abstractmethod
from functools import reduce
from statistics import NormalDist

import numpy as np

from descant.core.arrays import Bools, Floats
from descant.core.shard import Task
from descant.engine import Parts, add
from descant.kinds.choice import leader
from descant.models.crowd.answer_blocks import TINY
from descant.models.crowd.constants import CHANCE_OF_CHANGE, MORE_ANSWERS, PANEL, SURPLUS_ANSWERS, VOTE_SURPLUS
from descant.models.crowd.labels.clear_cases import ClearCases
from descant.models.crowd.labels.cuts import ChanceBins, least_chances, rank
from descant.models.crowd.labels.items import Items
from descant.models.crowd.labels.rule import ChosenLabels, Rule, chance_of_set
from descant.models.crowd.shares import ShareModel
from descant.models.crowd.uncertainty import Beta, chance_of_leading, normal_cdf
from descant.models.plain import least_values


class AtCut(Rule):
    """Ticks: every label whose share reaches the user's cut. The other rules for ticks build on it."""

    def concentration(self, items: Items) -> Floats:
        """A prior is worth no more answers than there are items to learn it from."""
        return self.summary.concentration(items, self.summary.answered)

    def decide(self, items: Items) -> ChosenLabels:
        shares, concentration = items.shares, self.concentration(items)
        beta, clear = self.beta(shares, concentration), self.clear_cases.look_up(items.votes, items.voters)
        chosen, tied = self.choose(items, concentration)
        margins = self.margins(beta, chosen)
        # The margins are against an endless crowd. Those against what a few more answers would show are wider.
        settled = self.confidence(chosen, margins * np.sqrt(1 + concentration / MORE_ANSWERS), clear)
        # How far one more answer may move each share. A share near 0 may yet surprise, so its label's noise is added.
        steps = (shares * (1 - shares) + self.summary.answer_variance()) / (concentration + 1) ** 2
        low, high = beta.interval()
        return ChosenLabels(
            chosen,
            np.minimum(low, clear.low),
            np.maximum(high, clear.high),
            tied,
            self.confidence(chosen, margins, clear),
            self.worth(shares, chosen, steps),
            (settled > 1 - CHANCE_OF_CHANGE) & self.votes_agree(items, chosen),
        )

    def choose(self, items: Items, concentration: Floats) -> tuple[Bools, Bools]:
        """The labels, and (items,) whether a tie decided."""
        shares = items.shares
        return shares >= least_values(self.threshold, self.task)[:, None], np.zeros(shares.shape[1], bool)

    def margins(self, beta: Beta, chosen: Bools) -> Floats:
        """In standard deviations, what `confidence` rests on."""
        return beta.margin_over(self.threshold)

    def confidence(self, chosen: Bools, margins: Floats, clear: ClearCases) -> Floats:
        return chance_of_set(chosen, clear.mixed_with(normal_cdf(margins)))

    def worth(self, shares: Floats, chosen: Bools, steps: Floats) -> Floats:
        return worth_of_choice(np.abs(shares - self.cuts().astype(np.float32)[:, None]), steps)

    def votes_agree(self, items: Items, chosen: Bools) -> Bools:
        """(items,) whether the votes alone give these labels, with no tie."""
        needed = items.voters * np.float32(self.threshold)
        return np.asarray(((chosen & (items.votes > needed)) | (~chosen & (items.votes < needed))).all(0))

    def cuts(self) -> Floats:
        return np.full(self.task.n_labels, self.threshold)


def worth_of_choice(gap: Floats, variance: Floats) -> Floats:
    """(items,) An answer is worth most where it can move a share far, and the share has a small `gap` to cross."""
    step = np.sqrt(variance) + TINY
    worth: Floats = (step * np.exp(-np.minimum(gap / step, 50))).sum(0)  # smaller floats are slow
    return worth


class Ranked(AtCut):
    """Ticks: the votes' guarantees, and then each label for the items where a new panel would most likely give it."""

    def __init__(self, items: Parts[Items], model: ShareModel, task: Task, cut: float | None) -> None:
        super().__init__(items, model, task, cut)
        ranking, spreads = items.total(self.rank_shard)
        self.least_chance = least_chances(ranking)
        self.typical_spread = spreads / max(self.summary.answered, 1)

    def rank_shard(self, items: Items) -> tuple[ChanceBins, Floats]:
        return reduce(add, map(self.rank_block, items.blocks()))

    def rank_block(self, items: Items) -> tuple[ChanceBins, Floats]:
        concentration, answered, guaranteed = self.concentration(items), items.voters > 0, items.guaranteed()
        lead, spread = self.lead(items.shares), panel_spread(items, concentration)
        quota = self.quota(items, lead, concentration)
        ranking = rank(normal_cdf(lead / spread) * answered, self.open_cases(items, guaranteed), guaranteed, quota)
        return ranking, (spread * answered).sum(1, float)

    def chance(self, items: Items, concentration: Floats) -> Floats:
        """That a new panel would give each label."""
        return normal_cdf(self.lead(items.shares) / panel_spread(items, concentration))

    @abstractmethod
    def lead(self, shares: Floats) -> Floats:
        """How far each share is above what it must beat, in standard deviations of one answer."""

    @abstractmethod
    def open_cases(self, items: Items, guaranteed: Bools) -> Bools:
        """The labels that are left to the model."""

    @abstractmethod
    def quota(self, items: Items, lead: Floats, concentration: Floats) -> Floats:
        """(labels,) how many items each label may go to."""


def panel_spread(items: Items, concentration: Floats) -> Floats:
    """The standard deviation of a new panel's share about the estimate, in those of one answer."""
    doubt, panel = 1 / (concentration + 1), np.float32(PANEL) * np.maximum(items.voters, 1).astype(np.float32)
    spread: Floats = np.sqrt(doubt + (1 - doubt) / panel)
    return spread


class SeveralLabels(Ranked):
    def lead(self, shares: Floats) -> Floats:
        """On the arcsine scale, where an answer's variance is the same for every share."""
        lead: Floats = np.arcsin(2 * shares - 1)
        return lead

    def open_cases(self, items: Items, guaranteed: Bools) -> Bools:
        return items.supported() & (items.voters > 0)

    def quota(self, items: Items, lead: Floats, concentration: Floats) -> Floats:
        """The vote's count, with a tie as half an item, and a surplus for the labels that few votes miss."""
        half, answered = items.voters / np.float32(2), items.voters > 0
        by_vote = answered * (1 + np.sign(items.votes - half)) / 2
        by_endless_crowd = answered * normal_cdf(lead * np.sqrt(concentration + 1))
        fading = SURPLUS_ANSWERS / (np.float32(SURPLUS_ANSWERS) + items.voters)
        quota: Floats = (by_vote + fading * (by_endless_crowd + VOTE_SURPLUS * by_vote)).sum(1, float)
        return quota

    def choose(self, items: Items, concentration: Floats) -> tuple[Bools, Bools]:
        least = np.where(items.voters > 0, self.least_chance, np.float32(0.5))
        chosen = items.guaranteed() | (items.supported() & (self.chance(items, concentration) >= least))
        return chosen, np.zeros(chosen.shape[1], bool)

    def cuts(self) -> Floats:
        z = np.array([NormalDist().inv_cdf(chance) for chance in self.least_chance[:, 0].clip(max=0.999)])
        cuts: Floats = (1 + np.sin(np.clip(z * self.typical_spread, -np.pi / 2, np.pi / 2))) / 2
        return cuts


class OneLabel(Ranked):
    def lead(self, shares: Floats) -> Floats:
        first = shares.max(0)
        is_first = shares == first
        second = np.where(is_first.sum(0) > 1, first, (shares * ~is_first).max(0))
        rival = first + is_first * (second - first)
        lead: Floats = (shares - rival) / np.sqrt(np.maximum(shares + rival - (shares - rival) ** 2, TINY))
        return lead

    def open_cases(self, items: Items, guaranteed: Bools) -> Bools:
        return np.asarray((items.votes > 0) & ~guaranteed.any(0))

    def quota(self, items: Items, lead: Floats, concentration: Floats) -> Floats:
        """The vote's count, with tied labels sharing their item."""
        leaders = (items.votes == items.votes.max(0)) & (items.voters > 0)
        quota: Floats = (leaders / np.maximum(leaders.sum(0, np.float32), 1)).sum(1, float)
        return quota

    def choose(self, items: Items, concentration: Floats) -> tuple[Bools, Bools]:
        """Of the vote's leaders and the model's, the one whose chance is the greatest multiple of its least chance."""
        shares, leads_vote = items.shares * items.eligible, items.votes == items.votes.max(0)
        candidates = (items.eligible & leads_vote) | (items.supported() & (shares == shares.max(0)))
        least, guaranteed = np.where(items.voters > 0, self.least_chance, np.float32(1)), items.guaranteed()
        claims = (1 + self.chance(items, concentration) / least) * candidates
        chosen, tied = leader(np.where(guaranteed.any(0), guaranteed, claims).T, self.task)
        return chosen.T, tied

    def margins(self, beta: Beta, chosen: Bools) -> Floats:
        return beta.lead(chosen)

    def confidence(self, chosen: Bools, margins: Floats, clear: ClearCases) -> Floats:
        """In a clear case at most one label is there. If none is, the shares decide as in any other case."""
        by_shares, odds = chance_of_leading(margins, chosen), clear.present / np.maximum(1 - clear.present, 1e-6)
        if_clear = ((odds * chosen).sum(0) + by_shares) / (odds.sum(0) + 1)
        chance = (clear.chance * chosen).sum(0)
        confidence: Floats = chance * if_clear + (1 - chance) * by_shares
        return confidence

    def worth(self, shares: Floats, chosen: Bools, steps: Floats) -> Floats:
        gap = np.abs((shares * chosen).sum(0) - shares)
        return worth_of_choice(gap, (steps + (steps * chosen).sum(0)) * ~chosen)

    def votes_agree(self, items: Items, chosen: Bools) -> Bools:
        return np.asarray((items.votes * chosen).max(0) > (items.votes * ~chosen).max(0))

    def cuts(self) -> Floats:
        return np.full(self.task.n_labels, np.nan)
