"""Every tuned constant of `scaling`. docs/comparisons.md has the equations in which they stand."""

# Before any data, scores have a variance of 1. The belief counts as so many items.
PRIOR_ITEMS = 3
# Answers that never contradict each other would drive the scores' variance up without end.
MOST_VARIANCE = 25.0
# The prior precision of a position's pull.
POSITION_PRECISION = 25.0
# If one position is picked this often, the file lists the items by the answer and not as they were shown.
SORTED_BY_ANSWER = 0.9

# Before any data, people's discernment has this variance. The belief counts as so many annotators.
DISCERNMENT_VARIANCE, PRIOR_ANNOTATORS = 0.1, 5
LEAST_WEIGHT, FULL_WEIGHT_FROM = 0.02, 0.85
# People in doubt keep full weight if they depart from the crowd alike, by so many standard errors.
DISSENT_Z = 2.0

# New tuples join items that are neighbours once each score is moved by this part of its standard error.
JITTER = 0.5
