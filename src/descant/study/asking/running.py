"""Sends the requests, several at a time."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from descant.core.errors import InputError
from descant.core.progress import track
from descant.study.asking.endpoint import Endpoint, Unanswered
from descant.study.asking.journal import Entry, Journal
from descant.study.asking.replies import read_reply
from descant.study.asking.slots import Slots, object_schema

# So many in a row mean that the endpoint is down, or a quota spent.
MOST_FAILURES = 10


def answer_schema(questions: Sequence[Slots]) -> dict[str, object]:
    return object_schema({slots.question.name: slots.schema() for slots in questions})


def send_all(
    endpoint: Endpoint,
    journal: Journal,
    system: str,
    prompts: Mapping[str, str],
    questions: Sequence[Slots],
    concurrency: int,
) -> str | None:
    """`prompts` are by their request's hash. Returns the last failure, if there was one."""
    schema, failures, last_failure = answer_schema(questions), 0, None

    def send(request: str) -> None:
        nonlocal failures, last_failure
        if failures >= MOST_FAILURES:
            return
        try:
            completion = endpoint.complete(system, prompts[request], schema)
        except Unanswered as error:
            failures, last_failure = failures + 1, str(error)
            return
        except InputError:
            failures = MOST_FAILURES
            raise
        failures = 0
        rows = None if completion.refused else read_reply(completion.content, completion.tokens, questions)
        outcome = "refused" if completion.refused else "unusable" if rows is None else "answered"
        journal.add(Entry(endpoint.model, request, outcome, rows or [], completion.content, completion.model))

    first, *others = prompts
    send(first)  # alone, to find a wrong key or a missing feature with one request
    pool = ThreadPoolExecutor(concurrency)
    try:
        for _ in track(pool.map(send, others), f"Asking {endpoint.model}", len(others)):
            pass
    finally:
        pool.shutdown(cancel_futures=True)  # the replies under way are still saved
    return last_failure
