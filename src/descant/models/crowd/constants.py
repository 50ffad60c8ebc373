"""Every tuned constant of `crowd`. docs/crowd.md has the equations in which they stand."""

# From shares to labels (docs/labels.md)

# Items are ranked for a label by the chance that a new panel, so many times as large as their own, would give it.
PANEL = 2
# A label may go to as many items as the vote gives it, plus this part of those that an endless crowd would give it.
SURPLUS = 0.5
# With few items for each label the covariances are in doubt too, which widens a share's variance by up to this factor.
COVARIANCE_DOUBT = 12
# Before any data: how many of a label's items are clear cases, and how many people give a label that is clearly there.
CLEAR_CASES, CLEAR_SHARE = 0.4, 0.85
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
