"""Every tuned constant of `crowd`. docs/crowd.md has the equations in which they stand."""

from typing import NamedTuple


class KindConstants(NamedTuple):
    """What differs between ticks and ratings. Ratings are on a scale from 0 to 1."""

    # Sums of answers are counts of votes, whose distribution over the items can be fitted.
    binomial: bool
    # Someone always answers alike if their variance is below this part of the crowd's noise.
    constant_variance: float
    # The squared distance between two answers that are opposed: so much, and so much more for each label.
    opposed: float
    opposed_per_label: float
    # While nothing shows how far people agree, estimates move this part of the way back to the plain mean.
    unmeasured: float


TICKS = KindConstants(binomial=True, constant_variance=0.1, opposed=2, opposed_per_label=0, unmeasured=0.6)
RATINGS = KindConstants(binomial=False, constant_variance=0.001, opposed=0, opposed_per_label=0.125, unmeasured=1)
BY_KIND = {"single": TICKS, "multi": TICKS, "ratings": RATINGS}

# Signal and noise

# An item of n answers counts as n / (n + this) in an overall mean, and so does a mean of n peers in a comparison.
HALF_WEIGHT_ANSWERS = 2
# Beyond about so many answers, a group's pairs count no more in a covariance.
LARGE_GROUP = 20
# The share of the variation that is signal, before any data and at least: for items, and for annotators' biases.
ITEM_SIGNAL, BIAS_SIGNAL = (0.5, 0.01), (0.05, 0.001)
MOST_SIGNAL = 0.995
# That belief counts as so many pairs of answers.
PRIOR_PAIRS = 3.0
# Correlations among labels are believed by half once there are so many pairs for each label.
CORRELATION_PAIRS = 6.0
# The sampling variance of an entry of the whitened signal, times the pairs.
EIGENVALUE_NOISE = 0.75
# Up to this share of a label's ratings may be missing and be filled in. Beyond it, labels are modelled one by one.
RARE_GAPS = 0.05

# Reliability and weight

# Before any data, reliabilities differ with this variance; with any data, at least with the second.
RELIABILITY_VARIANCE, LEAST_RELIABILITY_VARIANCE = 0.2, 0.01
# That belief counts as so many annotators.
PRIOR_ANNOTATORS = 5
# Nobody's items are taken to differ by more than so many times the usual variance.
MOST_ITEM_VARIANCE = 2
# Someone's scale starts from so many average answers, and stays within these bounds.
SCALE_PRIOR_ANSWERS, SCALE_BOUNDS = 6, (0.5, 3.0)
FULL_WEIGHT_FROM, LEAST_SLOPE = 0.85, 0.02
# In setting weights, no more than this share of an answer's variance is taken for signal.
MOST_AGREEMENT = 0.9
# Dissent is sought in the few directions in which items differ most, which keeps its cost linear in the labels.
DISSENT_DIRECTIONS = 3
# Agreement among people in doubt starts from their mean, with this weight.
DISSENT_PRIOR = 3.0

# People whose answers say nothing

# It takes so many answers to items that others answered too.
LEAST_ANSWERS = 20
# Standard errors for a finding that is plain, and for one that is likely.
PLAIN_Z, LIKELY_Z = 3.0, 2.0
# Always answering alike says nothing if the peers who vary are opposed this often.
OFTEN_OPPOSED = 0.3
# At chance, the slope is below the first share of an honest one, and plainly below the second.
CHANCE_SLOPE, HONEST_SLOPE = 0.25, 0.75
# Where spammers pull the average down, an honest slope is up to so many times the average.
HIGHEST_STANDARD = 1.7
# Nobody is at chance who has this slope as a dissenter, or whose ticks have this correlation with their peers'.
DISSENT_SLOPE, RELATED_CORRELATION = 0.5, 0.35

# Context, text and machines

# A line counts for this part of the line that is one nearer.
DECAY = 0.6
# A source's mean starts from so many average items.
PRIOR_ITEMS = 2.0
# The information that it takes to give a source half its weight.
SOURCE_RIDGE = 8.0
# The information that it takes to tell machines' weights apart.
EQUAL_MACHINES = 200.0
# The ridge penalties to choose from, each as a number of average items.
MACHINE_PENALTIES = (10, 30, 100, 300, 1000, 10_000)
# Of the variation that machines leave, about this share is usually signal.
USUAL_RESIDUAL_SIGNAL = 0.14
# Each direction's share is drawn to a common one, which counts as so many pairs and so many more for each label.
RESIDUAL_PAIRS, RESIDUAL_PAIRS_PER_LABEL = 60, 15
# This part of an item's prior variance follows share * (1 - share), since machines err least where they are sure.
VARYING_DOUBT = 0.4
# What the sources leave unexplained is itself an estimate, so a prediction's variance is widened by this factor.
PREDICTION_DOUBT = 1.2
# Added to both shapes of its beta distribution, since a share that is predicted near 0 need not be.
PREDICTION_PSEUDOCOUNT = 0.1

# Shares

# The logit-normal distribution of a label's shares counts as so many items, and so many EM steps refine it.
PARAMETRIC_ITEMS, DECONVOLUTION_STEPS = 100, 30
# Before any data, ratings' roots have this weight, times the part of the estimate that is still in doubt.
ROOT_WEIGHT = 2.0
# Keeps the line through the roots from lying flat where a label's ratings hardly vary.
LEAST_ROOT_SLOPE = 0.5
# A correction is believed by half after so many answers.
CORRECTION_ANSWERS = 200
# A larger study lends them about so many answers, if it has so many annotators by whom to pick the items.
LARGE_STUDY, MANY_ANNOTATORS = 100_000, 100
# A typical item's share * (1 - share), as a part of its label's mean * (1 - mean).
TYPICAL_NOISE = 0.7
# On items with more answers than about this, corrections only move a share towards the votes.
FEW_ANSWERS = 5
# From about so many answers on, an item's own mean, plainly shrunk, counts for more than the model's estimate.
PLENTY_ANSWERS = 15
# No finite crowd proves a share of 0 or 1: a label's mean always counts as so many answers.
LEAST_PRIOR_ANSWERS = 0.05

# From shares to labels (docs/labels.md)

# Items are ranked for a label by the chance that a new panel, so many times as large as their own, would give it.
PANEL = 2
# A label stops where an item's chance is this part of its best expected F1. The theory for exact chances says a half.
LEAST_F1_PART = 0.45
# Among sets, a label may go to as many items as the vote gives it, and to a surplus that fades as SURPLUS_ANSWERS /
# (SURPLUS_ANSWERS + answers): of those that an endless crowd would give it, and of this part of the vote's.
SURPLUS_ANSWERS, VOTE_SURPLUS = 2, 0.3
# The model gives a label only if one person in so many gave it, or if it leads the vote for a single choice.
LEAST_SUPPORT = 3
# With few items for each label the covariances are in doubt too, which widens a share's variance by up to this factor.
COVARIANCE_DOUBT = 12
# Before any data: how many of a label's items are clear cases, and how many people give a label that is clearly there.
CLEAR_CASES, CLEAR_SHARE = 0.3, 0.85
CLEAR_SHARE_ANSWERS = 20  # how many answers the second belief counts as
# In a clear case, at least this share of people give the label, or at least this share withhold it.
LEAST_CLEAR_SHARE = 0.7
# An interval takes in a clear case's share once that case has this chance.
NOTABLE_CHANCE = 0.1
# An item is done when so many more answers have less than this chance of changing its labels, or of moving a rating
# by this part of its scale.
MORE_ANSWERS, CHANCE_OF_CHANGE, NOTICEABLE = 10, 0.1, 0.1
# Rivals tend to overtake a leader together, when its own share falls, so their odds add up as a norm of this order.
RIVALS_OVERLAP = 1.08
