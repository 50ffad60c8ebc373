"""`ask`: a language model's answers to a study's own questions."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from os import PathLike
from typing import Any

import polars as pl

from descant.core.errors import InputError, option, warn
from descant.core.paths import user_path
from descant.core.phrases import quoted
from descant.io.authorship import is_edited
from descant.io.result import Result
from descant.io.writing import FileContent
from descant.server.content import PageContent
from descant.study.asking.endpoint import Endpoint, host_of
from descant.study.asking.journal import Journal
from descant.study.asking.prompts import item_prompts, system_prompt
from descant.study.asking.running import answer_schema, send_all
from descant.study.asking.slots import SLOTS
from descant.study.folder import read_materials

MOST_AT_ONCE = 256
OUTCOMES = ("answered", "refused", "unusable", "unanswered", "with media")


@dataclass(frozen=True, eq=False, repr=False)
class MachineAnswers(Result):
    shown = ("machines",)
    writer = "ask"

    machines: pl.DataFrame  # also those of other models that were asked the same, into the same folder
    run: dict[str, Any]

    def summary(self) -> str:
        run = self.run
        if not run["confirmed"]:
            return f"Nothing was sent. It takes {run['requests']:,} requests to {run['host']}."
        counts = ", ".join(f"{number:,} {name}" for name, number in run["items"].items() if number or name == "refused")
        lines = [f"Items put to {run['llm']} at {run['host']}: {counts}."]
        if run["reused"]:
            lines.append(f"Replies taken from earlier runs: {run['reused']:,}.")
        if run["items"]["unanswered"]:
            lines.append("Run it again to ask only the unanswered ones.")
        if run["lacking"]:
            lines.append(f"The endpoint does without: {', '.join(run['lacking'])}.")
        return "\n".join(lines)

    def facts(self) -> dict[str, Any]:
        return self.run

    def files(self) -> dict[str, FileContent]:
        return {"machines.csv": self.machines, "ask.json": self.run}


def ask(
    study: str | PathLike[str],
    endpoint: str,
    llm: str,
    *,
    out: str | PathLike[str] = "out",
    confirm: bool | Callable[[str], bool] = False,
    limit: int | None = None,
    concurrency: int = 8,
    timeout: float = 120,
) -> MachineAnswers:
    """Put a study's guidelines and questions to a language model. Any key comes from DESCANT_LLM_KEY.

    Args:
        study: The study folder. It need not have been served.
        endpoint: The address of an OpenAI-compatible API, such as "http://localhost:11434/v1".
        llm: The model's name there.
        out: Where replies are saved as they come, and machines.csv is written. A later run resumes from there.
        confirm: Nothing is sent unless this is True, or a function that says yes to the host and number of requests.
        limit: Send at most this many requests, as a trial.
        concurrency: How many requests are under way at once.
        timeout: The seconds to wait for a reply before trying again.

    Returns:
        The table `.machines`, which `aggregate` and the other analyses take as `machines=`.

    Example:
        >>> descant.ask("study", "http://localhost:11434/v1", "llama3.2", confirm=True)  # doctest: +SKIP
    """
    host, folder, materials = host_of(endpoint), user_path(out), read_materials(user_path(study))
    if not (llm.strip() and 1 <= concurrency <= MOST_AT_ONCE and timeout > 0 and (limit is None or limit >= 1)):
        raise InputError(
            f"{option('llm')} takes a name, {option('concurrency')} 1 to {MOST_AT_ONCE}, "
            f"and {option('timeout')} and {option('limit')} a number above 0."
        )
    asked = materials.settings.questions
    questions = [SLOTS[question.kind](question) for question in asked if question.kind in SLOTS]
    prompts = dict(item_prompts(materials))
    if not questions or not any(prompts.values()):
        raise InputError(f"{study} has nothing for a language model, which is asked for choices and ratings of texts.")
    if others := [question.name for question in asked if question.kind not in SLOTS]:
        warn(f"Only choices and ratings are put to a language model, so not {quoted(others)}.")
    content = PageContent(materials)
    system = system_prompt(materials, questions, {question.name: content.prompt(question) for question in asked})

    conditions = [[condition.model_dump() for condition in slots.question.conditions] for slots in questions]
    task = json.dumps([system, schema := answer_schema(questions), conditions])
    requests = {item: sha256((task + prompt).encode()).hexdigest() for item, prompt in prompts.items() if prompt}
    journal = Journal(folder)
    reused = {request for request in requests.values() if (llm, request) in journal.entries}
    due = {request: prompts[item] or "" for item, request in requests.items() if request not in reused}
    due = dict(list(due.items())[:limit])
    for name in ("machines.csv", "ask.json"):  # before anything is paid for
        if is_edited(folder, name, MachineAnswers.writer):
            raise InputError(
                f"{folder / name} is not as `ask` left it. Choose another {option('out')}, or move it away."
            )

    client, failure = Endpoint(endpoint, llm, timeout), None
    question = f"This sends your guidelines and items to {host}, in {len(due):,} requests for {llm}. Go on?"
    confirmed = not due or (confirm(question) if callable(confirm) else confirm)
    with client.client:
        if due and confirmed:
            journal.check_writable()
            failure = send_all(client, journal, system, due, questions, concurrency)
    own = [journal.entries.get((llm, request)) for request in requests.values()]
    if failure and not any(own):
        raise InputError(f"{host} answered no request: {failure} Check {option('endpoint')}, or try again later.")
    if failure:
        warn(f"Some requests to {host} failed. The last said: {failure}")
    counts = Counter(entry.outcome if entry else "unanswered" for entry in own)
    counts["with media"] = len(prompts) - len(requests)
    run = {
        "llm": llm,
        "served_models": sorted({entry.served_model for entry in own if entry}),
        "host": host,
        "confirmed": confirmed,
        "requests": len(due),
        "reused": len(reused),
        "items": {name: counts[name] for name in OUTCOMES},
        "lacking": sorted(client.lacking),
        "system_prompt": system,
        "first_prompt": next(filter(None, prompts.values())),
        "schema": schema,
    }
    result = MachineAnswers(machines_table(journal, requests, several=len(asked) > 1), run)
    if confirmed:
        result.write(folder)
    return result


def machines_table(journal: Journal, requests: dict[str, str], several: bool) -> pl.DataFrame:
    rows = [
        {"item": item, "annotator": llm} | row
        for llm in sorted({llm for llm, _ in journal.entries})
        for item, request in requests.items()
        if (entry := journal.entries.get((llm, request)))
        for row in entry.rows
    ]
    empty = pl.DataFrame(schema=dict.fromkeys(("item", "annotator", "question", "labels"), pl.String))
    table = pl.from_dicts(rows, infer_schema_length=None) if rows else empty
    return table if several else table.drop("question")
