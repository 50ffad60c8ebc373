"""What share of a large crowd would mark each word.

A logistic regression learns, from the texts that several people marked, how one person's answer predicts another's
mark on a word: a lone marked word says more than one of forty, and a neighbour's mark says something too. Each answer
so gives an estimate of the word's share. Their mean departure from what the word's length and place alone predict is
scaled up by the Spearman-Brown formula, and many answers outweigh the regression.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.special import expit

from descant.core.arrays import Bools, Floats, Ints
from descant.core.dataset import Question
from descant.core.words import word_table
from descant.models.ragged import expand_rows

# The regression counts for this many answers beside a word's own, and for fewer while it has little to learn from.
PRIOR_ANSWERS = 20
ENOUGH_TO_LEARN = 80  # answers beyond each text's first
ROWS_TO_LEARN_FROM = 50_000
NEWTON_STEPS = 8
SHORT_WORD = 3


@dataclass(frozen=True, eq=False)
class MarkedWords:
    """A cell is one answer's view of one word. Cells are in the order of the answers, and then of the words."""

    question: Question

    @cached_property
    def words(self) -> pl.DataFrame:
        """row (of the item), word, start and end, for the items that have answers."""
        items, counts = self.question.items, self.question.shard.counts
        texts = items["text"] if "text" in items else pl.repeat(None, len(items), dtype=pl.String, eager=True)
        return word_table(texts.set(pl.Series(counts == 0), None))

    @cached_property
    def item(self) -> Ints:
        """(words,)"""
        return self.words["row"].to_numpy().astype(np.int64)

    @cached_property
    def first_word(self) -> Ints:
        """(items + 1,)"""
        return np.searchsorted(self.item, np.arange(self.question.shard.n_items + 1))

    @cached_property
    def first_cell(self) -> Ints:
        """(answers + 1,)"""
        return np.concatenate([[0], np.diff(self.first_word)[self.question.shard.item].cumsum()])

    @cached_property
    def cells(self) -> tuple[Ints, Ints]:
        """(cells,) each one's answer, and its word."""
        return expand_rows(self.first_word, self.question.shard.item)

    @cached_property
    def answers(self) -> Ints:
        """(words,) how many people saw each."""
        answers: Ints = self.question.shard.counts.take(self.item)
        return answers

    @cached_property
    def spans(self) -> pl.DataFrame:
        """Each span's label, and the cells first:last of the words that it touches."""
        shard, contents = self.question.shard, self.question.codebook.contents
        assert contents is not None and shard.content is not None
        spans = contents.gather(shard.content).to_frame("span").with_row_index("answer")
        spans = spans.filter(pl.col("span").list.len() > 0).explode("span").unnest("span")
        answer = spans["answer"].to_numpy()
        item = shard.item[answer].astype(np.int64)

        def along(items: Ints, offsets: pl.Series) -> Ints:
            """Offsets as places on one line through all the texts."""
            return np.asarray((items << 32) + offsets.to_numpy())

        first = np.searchsorted(along(self.item, self.words["end"]), along(item, spans["start"]), "right")
        last = np.searchsorted(along(self.item, self.words["start"]), along(item, spans["end"]))
        last = np.where(spans["end"] > spans["start"], last, first)
        shift = self.first_cell[answer] - self.first_word[item]
        return spans.select("label", first=first + shift, last=last + shift)

    def marks(self, label: str) -> Bools:
        """(cells,)"""
        spans, size = self.spans.filter(label=label), self.first_cell[-1] + 1
        opened, closed = (np.bincount(spans[end].to_numpy(), minlength=size) for end in ("first", "last"))
        marks: Bools = (opened - closed).cumsum()[:-1] > 0
        return marks

    def votes(self, marks: Bools) -> Ints:
        """(words,) how many people marked each."""
        _, word = self.cells
        return np.bincount(word[marks], minlength=len(self.words))

    @cached_property
    def word_features(self) -> Floats:
        """(words, 6) a constant, length, shortness, the text's length, place in the text, and being last."""
        length = (self.words["end"] - self.words["start"]).to_numpy()
        size = np.diff(self.first_word).take(self.item)
        place = np.arange(len(size)) - self.first_word.take(self.item)
        about_place = np.log(size), place / size, place == size - 1
        return np.array([np.ones(len(size)), np.log(length), length <= SHORT_WORD, *about_place], np.float32).T


def estimate_shares(marked: MarkedWords, marks: Bools, context: bool = True) -> Floats:
    """(words,) for one label. Without `context`, only a word's own marks count."""
    votes, answers, (_, word) = marked.votes(marks), marked.answers, marked.cells
    second_opinions = (marked.question.shard.counts - 1).clip(0).sum()
    prior_answers = PRIOR_ANSWERS * min(second_opinions / ENOUGH_TO_LEARN, 1)
    compared = np.flatnonzero(answers.take(word) > 1)
    if not len(compared) or not marks.any():
        return votes / np.maximum(answers, 1)
    if len(compared) > ROWS_TO_LEARN_FROM:
        compared = np.random.default_rng(0).choice(compared, ROWS_TO_LEARN_FROM)

    about_word = marked.word_features if context else marked.word_features[:, :1]
    about_answer = answer_features(marked, marks) if context else [marks.astype(np.float32)]
    own, sampled = marks[compared], word[compared]
    others = (votes[sampled] - own) / (answers[sampled] - 1)
    expected = expit(about_word @ logistic_regression(about_word[sampled], others))
    features = np.column_stack([about_word[sampled], *(feature[compared] for feature in about_answer)])
    for_word, for_answer = np.split(logistic_regression(features, others), [about_word.shape[1]])

    odds = (about_word @ for_word).take(word)
    for weight, feature in zip(for_answer, about_answer, strict=True):
        odds += weight * feature
    departure = expit(odds) - expected.take(word)
    total = np.bincount(word, departure, len(votes))
    one = departure[compared]
    reliability = np.clip(one @ ((total[sampled] - one) / (answers[sampled] - 1)) / max(float(one @ one), 1e-12), 0, 1)
    predicted = np.clip(expected + total / (1 + (answers - 1) * reliability), 0, 1)
    shares: Floats = (prior_answers * predicted + votes) / (prior_answers + answers)
    return shares


def answer_features(marked: MarkedWords, marks: Bools) -> list[Floats]:
    """Each (cells,): what an answer says about a word."""
    answer, word = marked.cells
    mark, same_answer = marks.astype(np.float32), answer[1:] == answer[:-1]
    neighbours = np.zeros_like(mark)
    neighbours[1:] += marks[:-1] & same_answer
    neighbours[:-1] += marks[1:] & same_answer
    in_answer = np.bincount(answer[marks], minlength=len(marked.first_cell))
    amount = np.log1p(in_answer, dtype=np.float32).take(answer)
    length, text_length = (marked.word_features[:, column].take(word) for column in (1, 3))
    nothing = (amount == 0).astype(np.float32)
    return [mark, neighbours, amount, nothing, *(mark * other for other in (neighbours, amount, length, text_length))]


def logistic_regression(features: Floats, shares: Floats) -> Floats:
    """Weights under a standard normal prior, by Newton's method."""
    features, weights = features.astype(float), np.zeros(features.shape[1])
    for _ in range(NEWTON_STEPS):
        chance = expit(features @ weights)
        curvature = (features.T * (chance * (1 - chance))) @ features + np.eye(len(weights))
        weights += np.linalg.solve(curvature, features.T @ (shares - chance) - weights)
    return weights.astype(np.float32)
