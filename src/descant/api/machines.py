"""`alt_test` and `score`: how machines' answers compare with a crowd's."""

from collections.abc import Sequence

from descant.api.pipeline import Answers, Rule, Screened, given, read_and_screen
from descant.api.questions import ByQuestion, by_question
from descant.core.errors import InputError, TooFewAnswers, option
from descant.core.scale import ScaleOption
from descant.core.scheme import Scheme
from descant.io.machines import Machines
from descant.io.options import Source, Sources, Where
from descant.measures.alt_test import USUAL_EPSILON, AltTest, run_alt_test
from descant.measures.machine_scores import Scores, score_machines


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
    return by_question(read_and_screen(arguments), lambda each: run_alt_test(each.kept, machines_on(each), epsilon))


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
    return by_question(read_and_screen(arguments), lambda each: score_machines(each.kept, machines_on(each), seed))


def machines_on(question: Screened) -> Machines:
    if question.machines is None:
        raise TooFewAnswers(f"No machine answered this question. Give their answers with {option('machines')}.")
    return question.machines
