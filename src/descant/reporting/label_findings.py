"""The results on a question whose answers choose or rate labels, and the views of them that sections share."""

from collections import Counter
from contextlib import suppress
from functools import cached_property
from itertools import compress

import numpy as np
import polars as pl

from descant.core.arrays import Floats, Ints
from descant.core.errors import InputError, collected_warnings
from descant.core.phrases import listed
from descant.io.files import Loader
from descant.kinds.base import ReportWords
from descant.measures.agreement import Agreement
from descant.measures.alt_test import USUAL_EPSILON, AltTest, run_alt_test
from descant.measures.bootstrap import FEWEST_UNITS
from descant.measures.evaluation import Evaluation, Setup, compare_models, usual_models
from descant.measures.filters import FilterComparison, sweep_filters
from descant.measures.groups import Groups, compare_groups
from descant.measures.machine_scores import Scores, score_machines
from descant.measures.tallies import item_sums, mean_answers, ratio
from descant.reporting.findings import MOST_LABELS, Findings
from descant.reporting.model_words import FROM_ELSEWHERE, MODELS, ModelWords
from descant.reporting.tables import DECIMAL, FINE_SHARE, SHARE, ReportColumn, Shade

ANSWERS_TO_EVALUATE = 20_000


class LabelFindings(Findings):
    agreement: Agreement

    @cached_property
    def evaluation(self) -> Evaluation | None:
        """Learning curves take two sizes and an answer to hold out, on most items."""
        shard, aggregation = self.kept.shard, self.aggregation
        counts = shard.counts[(shard.counts > 1) & (True if shard.known is None else shard.known < 0)]
        if len(counts) < FEWEST_UNITS or np.quantile(counts, 0.25, method="higher") < 3:
            return None
        setup = Setup([aggregation.model, *usual_models(shard.task.kind.name, None)], max_answers=ANSWERS_TO_EVALUATE)
        with collected_warnings():  # aggregating has given them
            return compare_models(aggregation.answers, self.kept, aggregation.screened.options, setup)

    @cached_property
    def filters(self) -> FilterComparison | None:
        study, loader = self.aggregation.answers, Loader(self.aggregation.settings.get("encoding"))
        if self.reference is not None:
            return sweep_filters({"task 1": study}, {"reference": self.reference}, loader)
        if len(study.codebook.annotators) < 3 or (study.checks is None and "majority" not in study.task.kind.rules):
            return None
        with collected_warnings():  # aggregating has given them
            return sweep_filters({"task 1": study}, {}, loader)

    @cached_property
    def groups(self) -> Groups | None:
        return None if self.membership is None else compare_groups(self.kept, self.membership)

    @cached_property
    def machine_scores(self) -> Scores | None:
        """Here and below, None where the answers do not allow it. The page says why."""
        if machines := self.aggregation.screened.machines:
            with suppress(InputError):
                return score_machines(self.kept, machines)
        return None

    @cached_property
    def alt_test(self) -> AltTest | None:
        if machines := self.aggregation.screened.machines:
            with suppress(InputError):
                return run_alt_test(self.kept, machines, USUAL_EPSILON)
        return None

    @cached_property
    def unsettled(self) -> pl.Series:
        """The items that more answers could change, those first on which one more is worth most."""
        assert self.ranking
        return self.ranking.table.filter(~pl.col("done"))["item"]

    @property
    def words(self) -> ReportWords:
        return self.kept.task.kind.report_words

    @property
    def model_words(self) -> ModelWords:
        return MODELS.get(self.aggregation.model, FROM_ELSEWHERE)

    @cached_property
    def label_means(self) -> tuple[Floats, Floats]:
        return mean_answers(self.kept.shard)

    @cached_property
    def by_use(self) -> Ints:
        """The labels, most used first."""
        return np.lexsort((self.kept.task.rank, -np.nan_to_num(self.label_means[0], nan=-np.inf)))

    @property
    def shown(self) -> Ints:
        """The labels that charts show."""
        return self.by_use[:MOST_LABELS]

    def legend(self, codes: Ints | None = None) -> dict[str, str]:
        """Names and colours of these labels; by default, of those shown."""
        names = (self.kept.labels[code] for code in (self.shown if codes is None else codes))
        return {name: self.colours[name] for name in names}

    @property
    def shares(self) -> Floats:
        return self.aggregation.estimate.shares

    @cached_property
    def plain_means(self) -> Floats:
        """(items, labels) plain shares or mean ratings, which owe nothing to a model; NaN without answers."""
        return ratio(*item_sums(self.kept.shard))

    @property
    def form(self) -> str:
        """The format of a share or a rating."""
        return self.kept.task.kind.figure_format(self.kept.task)

    @property
    def fine_form(self) -> str:
        """The format of a mean over many items."""
        return FINE_SHARE if self.form == SHARE else DECIMAL

    @property
    def estimate_name(self) -> str:
        """What the model's figure for a label is, with its unit."""
        estimate = self.words.estimate.format(scale=self.scale)
        return estimate if self.aggregation.model == "crowd" else self.model_words.figure or self.mean_name

    @property
    def confidence_meaning(self) -> str:
        rule = "its vote" if self.aggregation.method["cut"] is None else "the same cut"
        return f"Confidence is {self.model_words.confidence.format(rule=rule)}."

    @property
    def mean_name(self) -> str:
        """What a label's plain mean is."""
        return self.words.mean.format(scale=self.scale)

    @property
    def scale(self) -> str:
        """The scale of ratings in words, with any labels whose scale is not the commonest."""
        scales = self.kept.task.label_scales
        usual, *others = (scale for scale, _ in Counter(scales).most_common())
        rated_on = {
            other: listed(list(compress(self.kept.labels, (own == other for own in scales)))) for other in others
        }
        return f"from {usual}" + "".join(f"; {labels} from {other}" for other, labels in rated_on.items())

    @cached_property
    def zeros(self) -> Floats:
        """(labels,) the figure that means none of a label: the low end of its scale, or the middle of a bipolar one."""
        return np.array([(low + high) / 2 if bipolar else low for low, high, bipolar in self.kept.task.label_scales])

    @cached_property
    def reaches(self) -> Floats:
        """(labels,) how far a figure can lie from that zero."""
        return np.subtract([scale.high for scale in self.kept.task.label_scales], self.zeros)

    def shaded(self, values: Floats) -> list[ReportColumn]:
        """(rows, labels) as a column for each label that is shown."""
        reaches = self.reaches * (100 if self.form == SHARE else 1)
        return [
            ReportColumn(label, values[:, code], self.form, Shade(label, self.zeros[code], reaches[code]))
            for label, code in zip(self.legend(), self.shown, strict=True)
        ]

    def annotator_alphas(self) -> pl.Series:
        return pl.Series(self.agreement.pairs.annotator_alphas(), nan_to_null=True)
