"""`alt_test` and `score`: how machines' answers compare with a crowd's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from descant.api.pipeline import Answers, Rule, Screened, given, read_and_screen
from descant.api.questions import ByQuestion, by_question
from descant.core.dataset import Question
from descant.core.errors import InputError, TooFewAnswers, option
from descant.core.scale import ScaleOption
from descant.core.scheme import Scheme
from descant.io.machines import Machines
from descant.io.options import Source, Sources, Where
from descant.io.result import Result, account_lines
from descant.measures.alt_test import FEWEST_ITEMS, compare_with_each_person, verdicts
from descant.measures.evaluation.figures import HEADINGS
from descant.measures.machine_scores import score_machines

USUAL_EPSILON = 0.1
FEWEST_PEOPLE = 3
BIASES_IN_SUMMARY = 3


@dataclass(frozen=True, eq=False, repr=False)
class AltTest(Result):
    """`table` has a row for each machine, and `people` one for each machine and person."""

    table: pl.DataFrame
    people: pl.DataFrame
    epsilon: float
    answers: Question
    inputs: dict[str, str]

    figures = ("epsilon",)
    shown = ("table", "people")

    def summary(self) -> str:
        lines = [
            *account_lines(self.answers.account),
            f"May a machine replace these annotators? (epsilon {self.epsilon:g})",
        ]
        for machine, rate, advantage, passes in self.table.iter_rows():
            if not (people := len(self.people.filter(machine=machine))):
                lines.append(f"{machine}: not tested, since it shares {FEWEST_ITEMS} items with nobody.")
                continue
            few = f" The test is meant for {FEWEST_PEOPLE} people or more." * (people < FEWEST_PEOPLE)
            lines.append(
                f"{machine}: {'passes' if passes else 'fails'}. It could replace {round(rate * people):,} of "
                f"{people:,} people (winning rate {rate:.2f}), and is as good as a person on {advantage:.0%} of "
                f"items.{few}"
            )
        return "\n".join(lines)

    def facts(self) -> dict[str, Any]:
        return {"epsilon": self.epsilon, "machines": self.table.to_dicts(), "inputs": self.inputs}

    def files(self) -> dict[str, pl.DataFrame]:
        return {"alt_test.csv": self.table, "alt_test_by_annotator.csv": self.people}


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Result):
    """Every table starts with `machine`. See docs/comparing-machines.md."""

    scores: pl.DataFrame
    worth: pl.DataFrame
    bias: pl.DataFrame
    answers: Question
    inputs: dict[str, str]

    shown = ("scores", "worth", "bias")

    def summary(self) -> str:
        lines = [*account_lines(self.answers.account), "Each machine and one person, scored against the other people:"]
        for machine in self.worth["machine"]:
            lines.append("\n  ".join(self._lines(machine)))
        return "\n".join(lines)

    def _lines(self, machine: str) -> Iterator[str]:
        shown = pl.col("metric").is_in([self.answers.task.kind.metrics[0], "macro-f1"])
        scores = self.scores.filter(shown, machine=machine)
        said = (
            f"{HEADINGS[metric]} {score:.3f} (a person {person:.3f})"
            for metric, score, person in scores["metric", "score", "person"].drop_nulls().rows()
        )
        yield f"{machine}, on {scores['items'][0]:,} items: {', '.join(said)}."
        answers, low, high = self.worth.filter(machine=machine)["answers", "low", "high"].row(0)
        ends = "" if low is None else f" (95% interval {low:.1f} to {'no limit' if high is None else f'{high:.1f}'})"
        yield (
            "Its error is too small for these answers to measure."
            if answers is None
            else f"As it stands, it is worth {answers:.1f} people's answers{ends}."
        )
        clear = self.bias.filter(pl.col("low") * pl.col("high") > 0, machine=machine)
        if biases := clear.sort(-pl.col("bias").abs()).head(BIASES_IN_SUMMARY)["label", "bias"].rows():
            yield f"Furthest from people's mean: {', '.join(f'{label} {bias:+.2f}' for label, bias in biases)}."

    def facts(self) -> dict[str, Any]:
        return {name: getattr(self, name).to_dicts() for name in self.shown} | {"inputs": self.inputs}

    def files(self) -> dict[str, pl.DataFrame]:
        return {f"machine_{name}.csv": getattr(self, name) for name in self.shown}


def alt_test(
    answers: Answers,
    machines: Sources,
    epsilon: float = USUAL_EPSILON,
    *,
    items: Source | None = None,
    controls: Source | None = None,
    rule: Rule | None = None,
    bar: float | None = None,
    item: str | Sequence[str] = (),
    annotator: str | None = None,
    answer: str | Sequence[str] = (),
    question: str | None = None,
    where: Where | None = None,
    labels: Sequence[str] = (),
    scheme: str | Scheme | None = None,
    scale: ScaleOption | None = None,
    format: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    known: Source | None = None,
    participants: Source | None = None,
) -> AltTest | ByQuestion[AltTest]:
    """Test whether a machine may replace the annotators, by the method of Calderon, Reichart and Dror (2025).

    Args:
        answers: People's answers: files, frames, a study folder, or what `read` returned.
        machines: The machines' answers, as one or more tables. See `aggregate`.
        epsilon: How much more often a person may win, in return for the machine's lower cost. The authors suggest 0.2
            for experts, 0.15 for skilled annotators and 0.1 for a crowd.
        items, controls: See `read`.
        rule, bar: See `screen`. Without controls, nobody is screened by default.
        item, annotator, answer, question, where, format, separator, encoding: See `read`.
        labels, scheme, scale, known, participants: See `read`.

    Returns:
        `.table`, with each machine's `winning_rate`, `advantage` and whether it `passes`, and `.people`, with its test
        against each person. With several questions, `result[name]` has those of each.

    Example:
        >>> crowd = descant.simulate(items=60, answers_per_item=3, annotators=3, kind="single", spammers=0)
        >>> descant.alt_test(crowd.answers, machines=crowd.truth, epsilon=0.1).table["passes"].to_list()
        [True]
    """
    arguments = given(alt_test, locals())
    if not 0 <= epsilon < 1:
        raise InputError(f"{option('epsilon', epsilon)} must be from 0 to below 1. For a crowd, 0.1 is usual.")
    return by_question(read_and_screen(arguments), lambda question: alt_test_on(question, epsilon))


def alt_test_on(question: Screened, epsilon: float) -> AltTest:
    machines, kept = machines_on(question), question.kept
    people = compare_with_each_person(kept, machines, epsilon)
    if people.is_empty():
        raise TooFewAnswers(
            f"The alt-test needs people with {FEWEST_ITEMS} items that a machine and another person also answered, and "
            "nobody has so many. `score` compares machines with the crowd as a whole."
        )
    return AltTest(verdicts(people, machines.names), kept.codebook.typed(people), epsilon, kept, question.inputs)


def score(
    answers: Answers,
    machines: Sources,
    *,
    items: Source | None = None,
    controls: Source | None = None,
    seed: int = 0,
    rule: Rule | None = None,
    bar: float | None = None,
    item: str | Sequence[str] = (),
    annotator: str | None = None,
    answer: str | Sequence[str] = (),
    question: str | None = None,
    where: Where | None = None,
    labels: Sequence[str] = (),
    scheme: str | Scheme | None = None,
    scale: ScaleOption | None = None,
    format: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    known: Source | None = None,
    participants: Source | None = None,
) -> Scores | ByQuestion[Scores]:
    """Score any predictions against the crowd, beside the score of a single person.

    Args:
        answers: People's answers: files, frames, a study folder, or what `read` returned.
        machines: The predictions, as one or more tables. See `aggregate`.
        items, controls: See `read`.
        seed: Fixes which answers stand for the single person, and the intervals.
        rule, bar: See `screen`. Without controls, nobody is screened by default.
        item, annotator, answer, question, where, format, separator, encoding: See `read`.
        labels, scheme, scale, known, participants: See `read`.

    Returns:
        `.scores` beside a person's, each machine's `.worth` in human answers, and its `.bias` on each label. With
        several questions, `result[name]` has those of each.

    Example:
        >>> result = descant.score("answers.csv", "truth.csv", controls="controls.csv")
        >>> row = result.scores.filter(metric="rmse").row(0, named=True)
        >>> row["machine"], row["score"] < row["person"]
        ('truth', True)
    """
    arguments = given(score, locals())
    if seed < 0:
        raise InputError(f"{option('seed')} must be 0 or more.")
    return by_question(read_and_screen(arguments), lambda question: scores_on(question, seed))


def scores_on(question: Screened, seed: int = 0) -> Scores:
    return Scores(*score_machines(question.kept, machines_on(question), seed), question.kept, question.inputs)


def machines_on(question: Screened) -> Machines:
    if question.machines is None:
        raise TooFewAnswers(f"No machine answered this question. Give their answers with {option('machines')}.")
    return question.machines
