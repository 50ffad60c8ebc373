"""Reading against a bare `polars.read_csv`, each platform's reader at ten times its usual size, and refusals.

python -m benchmarks.reading
"""

import csv
import gzip
import json
import warnings
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time
from typing import Any
from unittest.mock import patch

import numpy as np
import polars as pl

import descant

LABELS = ("anger", "disgust", "fear", "joy", "sadness")
CLEAN_ROWS = 5_000_000
USUAL_ANSWERS = 10_000
SURVEY_ITEMS = 50


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        began = perf_counter()
        work()
        times.append(perf_counter() - began)
    return min(times)


def votes(n: int) -> pl.DataFrame:
    """Simulated answers in random order: five to an item, 2,000 annotators, string ids."""
    rng = np.random.default_rng(0)
    return pl.DataFrame(
        {
            "item": "item" + pl.Series(rng.permutation(n) // 5).cast(pl.String),
            "annotator": "w" + pl.Series(rng.integers(2_000, size=n)).cast(pl.String),
            "labels": pl.Series(LABELS).gather(rng.integers(len(LABELS), size=n)),
        }
    )


def mturk(n: int, item: str, who: str, label: str) -> dict[str, Any]:
    boxes = {f"Answer.mood.{option}": str(option == label).lower() for option in LABELS}
    return {"HITId": item, "AssignmentId": n, "WorkerId": who, "Input.text": f"The line {item}"} | boxes


def label_studio(n: int, item: str, who: str, label: str) -> dict[str, Any]:
    result = [{"from_name": "mood", "type": "choices", "value": {"choices": [label]}}]
    return {"id": item, "data": {"text": item}, "annotations": [{"id": n, "completed_by": who, "result": result}]}


def label_studio_csv(n: int, item: str, who: str, label: str) -> dict[str, Any]:
    return {"annotation_id": n, "annotator": who, "id": item, "lead_time": 2.5, "mood": label, "text": item}


def appen(n: int, item: str, who: str, label: str) -> dict[str, Any]:
    times = {"_started_at": "3/24/2016 17:56:23", "_created_at": "3/24/2016 17:57:02"}
    return {"_unit_id": item, "_id": n, "_worker_id": who, "mood": label, "text": item} | times


def toloka(n: int, item: str, who: str, label: str) -> dict[str, Any]:
    own = {"task_id": item, "assignment_id": n, "worker_id": who, "status": "APPROVED"}
    return {"INPUT:text": item, "OUTPUT:mood": label} | {f"ASSIGNMENT:{name}": cell for name, cell in own.items()}


def prodigy(n: int, item: str, who: str, label: str) -> dict[str, Any]:
    return {"text": item, "_input_hash": item, "_session_id": who, "accept": [label], "answer": "accept"}


def goemotions(n: int, item: str, who: str, label: str) -> dict[str, Any]:
    boxes = {option: int(option == label) for option in LABELS}
    return {"text": item, "id": item, "rater_id": who, "example_very_unclear": False} | boxes


def crowd_kit(n: int, item: str, who: str, label: str) -> dict[str, Any]:
    return {"task": item, "worker": who, "label": [label]}


def save(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def save_records(record: Callable[..., dict[str, Any]], path: Path, n: int) -> None:
    records = [record(number, *vote) for number, vote in enumerate(votes(n).iter_rows())]
    if record in (label_studio, prodigy):
        path.write_text(json.dumps(records) if record is label_studio else "\n".join(map(json.dumps, records)))
    else:
        save(path, [records[0], *(row.values() for row in records)])


def save_survey(own: list[str], path: Path, n: int) -> None:
    answers = votes(n)["labels"].to_numpy().reshape(-1, SURVEY_ITEMS)
    rows = ([*["2026-01-01 10:00:00", f"R{person}"][: len(own)], *row] for person, row in enumerate(answers))
    save(path, [own + ["What is felt?"] * SURVEY_ITEMS, *rows])


EXPORTS: dict[str, Callable[[Path, int], None]] = {
    record.__name__: partial(save_records, record)
    for record in (mturk, label_studio, label_studio_csv, appen, toloka, prodigy, goemotions, crowd_kit)
} | {
    "qualtrics": partial(save_survey, ["StartDate", "ResponseId"]),
    "google_forms": partial(save_survey, ["Timestamp"]),
}


def refused(path: Path) -> None:
    with suppress(descant.InputError):
        descant.read(path)
        raise SystemExit(f"{path.name} was not refused")


def bad_files() -> dict[str, bytes]:
    table = votes(1_000_000)
    prose = table.with_columns(labels=pl.format("Well, I felt {} things", pl.int_range(len(table))))
    return {
        "free text, 1M rows": prose.write_csv().encode(),
        "truncated, 1M rows": table.write_csv(quote_style="always").encode()[:-3],
        "a 100 MB cell": b"item,labels\ni1," + b"a" * 10**8 + b"\n",
        "nested 10M deep": b"[" * 10**7,
        "gzip of 16 GiB": gzip.compress(bytes(2**24)) * 1024,
    }


def checks_against_none(path: Path) -> tuple[float, float]:
    """Processor time of a reading, and of one that is told the layout and checks neither header copies nor repeats."""
    times = {True: [], False: []}
    for checks in (True, False) * 7:
        with ExitStack() as stack:
            if not checks:
                stack.enter_context(patch("descant.io.recognition.check_repeats"))
                stack.enter_context(patch("descant.io.files.grid.without_header_copies", lambda sheet: sheet))
            began = process_time()
            descant.read(path, format=None if checks else "long")
            times[checks].append(process_time() - began)
    return min(times[True]), min(times[False])


def main() -> None:
    warnings.simplefilter("ignore", descant.DescantWarning)
    with TemporaryDirectory() as folder:
        path = Path(folder, "answers")
        votes(CLEAN_ROWS).write_csv(path)
        bare, ours = seconds(partial(pl.read_csv, path), 7), seconds(partial(descant.read, path), 7)
        print(f"{CLEAN_ROWS:,} rows: polars {bare:.2f} s, descant {ours:.2f} s: {ours / bare:.1f}x (floor 6, target 3)")
        checked, unchecked = checks_against_none(path)
        print(f"recognising and checking add {checked / unchecked - 1:.1%} of processor time (floor 10%)")
        print(f"\n{'answers':18}{USUAL_ANSWERS:>10,}{10 * USUAL_ANSWERS:>10,}   ratio (floor 12)")
        for name, write in EXPORTS.items():
            times = []
            for n in (USUAL_ANSWERS, 10 * USUAL_ANSWERS):
                write(path, n)
                assert descant.read(path).shard.n_answers == n
                times.append(seconds(partial(descant.read, path)))
            print(f"{name:18}{times[0]:>8.3f} s{times[1]:>8.3f} s{times[1] / times[0]:>8.1f}")
        print("\nrefused in (floor 2 s)")
        for name, content in bad_files().items():
            path.write_bytes(content)
            print(f"{name:20}{seconds(partial(refused, path), 1):>6.2f} s")


if __name__ == "__main__":
    main()
