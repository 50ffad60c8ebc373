"""The whole pipeline on a bundled story and a simulated crowd."""

import time
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl

from descant.api.conversion import convert
from descant.api.design import Design, design
from descant.api.payments import pay
from descant.api.report import Report, report
from descant.core.dataset import SEPARATOR
from descant.core.errors import InputError
from descant.core.paths import user_path
from descant.io.result import Result, earlier_tables
from descant.io.writing import write_files
from descant.reporting.label_findings import LabelFindings
from descant.server.assignment import Assigner
from descant.server.content import PageContent
from descant.simulation import Simulation, simulate_story
from descant.study.checks import checked_catalogue
from descant.study.consistency import record_study
from descant.study.folder import read_materials
from descant.study.store import database, people, work

TITLE = "The Last Ferry"
NOTICE = "This is a demo. The crowd is simulated: no person gave these answers, and the two groups are made up."
MARKER = "SIMULATED.txt"
PEOPLE = 24
# Some places stay open, so that the study can be served and tried.
PLACES = 30
REWARD = 1.5
MACHINE_NOISE, MACHINE_BIAS = 0.2, 0.15


@dataclass(frozen=True, eq=False, repr=False)
class Demo(Result):
    report: Report
    # What each step before the report said, by its command.
    steps: dict[str, str]
    study_files: dict[str, Any]

    shown = ("report",)
    writer = "demo"

    def facts(self) -> dict[str, Any]:
        return self.report.facts() | {"simulated": True}

    def files(self) -> dict[str, Any]:
        return self.study_files | self.report.files()

    def summary(self) -> str:
        steps = [f"{command}: " + said.replace("\n", "\n  ") for command, said in self.steps.items()]
        return "\n".join([NOTICE, "", *steps, "", self.report.summary()])

    def write(self, out: str | PathLike[str]) -> Path:
        folder = user_path(out)
        if (log := folder / f"{database.NAME}-wal").exists() and log.stat().st_size:
            raise InputError(f"{folder} is being served, or holds answers in {log.name}. Choose another folder.")
        return write_files(folder, earlier_tables(folder) | self.files(), writer=self.writer)


def demo(seed: int = 0) -> Demo:
    """Design a study, collect simulated answers, pay, screen, aggregate and report.

    Args:
        seed: Draws another simulated crowd.

    Returns:
        The report, and every step's files.

    Example:
        >>> descant.demo().facts()["simulated"]
        True
    """
    crowd = simulate_story(seed, PEOPLE, PEOPLE)
    study = design(
        crowd.items,
        crowd.scheme,
        controls=crowd.controls,
        answers_per_item=PLACES,
        questions_per_person=2 * len(crowd.items),
        title=TITLE,
        seed=seed,
    )
    rates = study.settings.pay.model_copy(update={"reward": REWARD})
    study = replace(study, settings=study.settings.model_copy(update={"pay": rates}))
    with TemporaryDirectory() as scratch:
        folder = study.write(scratch)
        collect(crowd, study, folder)
        payments, answers = pay(folder), convert(folder).answers
        payments.write(folder / "pay")
        made = [path for path in sorted(folder.rglob("[!.]*")) if path.is_file()]
        files: dict[str, Any] = {path.relative_to(folder).as_posix(): path.read_bytes() for path in made}

    # Group B is the dissenters, and two who read like the rest.
    kind = pl.col("kind")
    in_b = (kind == "dissenter") | (kind == "honest") & (pl.int_range(pl.len()).over(kind) < 2)
    groups = crowd.annotators.select("annotator", group=pl.when(in_b).then(pl.lit("B")).otherwise(pl.lit("A")))
    machines = simulated_machine(crowd, seed)
    result = report(
        answers,
        study.items,
        study.controls,
        machines=machines,
        scheme=crowd.scheme,
        annotators=groups,
        by="group",
        title=TITLE,
    )
    found = result.findings
    assert isinstance(found, LabelFindings)
    for part in (result.agreement, found.evaluation, found.filters):
        files |= {} if part is None else part.files()
    files |= {
        MARKER: NOTICE + "\n",
        "answers.csv": answers,
        "truth.csv": crowd.truth,
        "truth_annotators.csv": crowd.annotators,
        "groups.csv": groups,
        "simulated_machine.csv": machines,
        "kept.csv": found.kept.table(),
    }
    steps = {
        "design": study.summary().partition("\n")[0],
        "serve": f"{PEOPLE} simulated people took part, and gave {len(answers):,} answers.",
        "pay": payments.summary(),
    }
    return Demo(replace(result, notice=NOTICE), steps, files)


def simulated_machine(crowd: Simulation, seed: int) -> pl.DataFrame:
    """Its probabilities follow the true shares loosely, and favour the first label."""
    shares = crowd.truth.select("^p_.*$")
    said = shares.to_numpy() + np.random.default_rng(seed).normal(0, MACHINE_NOISE, shares.shape)
    said[:, 0] += MACHINE_BIAS
    table = pl.DataFrame(said.clip(0, 1).round(2), shares.columns, orient="row")
    return crowd.truth.select("item", annotator=pl.lit("simulated machine")).hstack(table)


def collect(crowd: Simulation, study: Design, folder: Path) -> None:
    """Take each simulated person through the server's own assignment of items, on a simulated clock."""
    assert crowd.controls is not None
    # The design gave the controls new ids.
    renamed = dict(crowd.controls.join(study.controls, "text").select("item", "item_right").rows())
    answers = crowd.answers.with_columns(pl.col("item").replace(renamed))
    materials, now = read_materials(folder), time.time()
    with database.writing(folder, create=True) as db:
        record_study(db, materials, checked_catalogue(materials), accept_edits=False)
        people.add_consent(db, (content := PageContent(materials)).consent_version, content.consent)
        assigner, question = Assigner(db, content, lambda: now), materials.settings.question.name
        for (name,), own in answers.group_by("annotator", maintain_order=True):
            said = {
                item: [{"label": label} for label in (cell or "").split(SEPARATOR) if label]
                for item, cell in own["item", "labels"].rows()
            }
            seconds = dict(own["item", "seconds"].rows())
            assigner.admit(name, None, "")
            assigner.deal(people.sittings_of(db, name)[0])
            while (sitting := assigner.find(name)) and sitting.page:
                page = work.assignments(db, sitting, range(sitting.page, sitting.page + assigner.content.page_size))
                now += (taken := sum(seconds[row.item] for row in page))
                assigner.record(
                    sitting, {row.turn: work.Reply("answered", {question: said[row.item]}) for row in page}, taken
                )
                assigner.open_page(sitting, page[-1].turn + 1)
