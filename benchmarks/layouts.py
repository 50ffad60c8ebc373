"""How reading grows with the rows and with the columns, for the exports and layouts that `reading` does not time.

python -m benchmarks.layouts [NAME...]
"""

import json
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

import numpy as np

import descant
from benchmarks.reading import LABELS, save

# Rows and columns: a usual table, one ten times as long, a wide one, and one ten times as wide.
SHAPES = ((2_000, 5), (20_000, 5), (50, 200), (50, 2_000))
TIME = "2026-01-01 10:00:00"

# Each function gives the records for one row of simulated answers, which has a label for each of its columns.
Said = dict[int, str]
Records = list[dict[str, Any]]


def column_per_annotator(row: int, said: Said) -> Records:
    return [{"item": f"i{row}"} | {f"rater {n}": label for n, label in said.items()}]


def column_per_person(row: int, said: Said) -> Records:
    return [{"item": f"i{row}"} | {f"A{n}X": label for n, label in said.items()}]


def column_per_item(row: int, said: Said) -> Records:
    return [{"annotator": f"w{row}"} | {f"s{n}x": label for n, label in said.items()}]


def rating_per_item(row: int, said: Said) -> Records:
    return [{"annotator": f"w{row}"} | {f"s{n}x": 20 * LABELS.index(label) + row % 19 for n, label in said.items()}]


def annotator_by_label(row: int, said: Said) -> Records:
    boxes = {f"rater{n}_{box}": int(box == label) for n, label in said.items() for box in LABELS}
    return [{"item": f"i{row}"} | boxes]


def items_per_row(row: int, said: Said) -> Records:
    items = {f"item{n}": f"i{row // 5}x{n}" for n in said}
    return [{"annotator": f"w{row}"} | items | {f"label{n}": label for n, label in said.items()}]


def column_per_question(row: int, said: Said) -> Records:
    return [{"item": f"i{row // 5}", "annotator": f"w{row % 25}"} | {f"emotion {n}": said[n] for n in said}]


def column_per_label(row: int, said: Said) -> Records:
    boxes = {f"tag{n}x": int(label == "joy") for n, label in said.items() if n % 2 == 0}
    return [{"item": f"i{row // 5}", "annotator": f"w{row % 25}"} | boxes]


def ratings(row: int, said: Said) -> Records:
    values = {f"score {n}": LABELS.index(label) for n, label in said.items() if n % 2 == 0}
    return [{"item": f"i{row // 5}", "annotator": f"w{row % 25}"} | values]


def unused_columns(row: int, said: Said) -> Records:
    facts = {f"fact {n}": row // 5 % (n + 2) for n in said}
    return [{"item": f"i{row // 5}", "annotator": f"w{row % 25}", "label": said[0]} | facts]


def row_per_label(row: int, said: Said) -> Records:
    keys = ({"item": f"i{n}", "annotator": f"w{row}"} for n in said)
    return [key | {"label": box} for key, label in zip(keys, said.values(), strict=True) for box in (label, "calm")]


def counts(row: int, said: Said) -> Records:
    votes = {f"tag{n}x": LABELS.index(label) for n, label in said.items() if n % 2 == 0}
    return [{"item": f"i{row}", "total": sum(votes.values())} | votes]


def numbered_votes(row: int, said: Said) -> Records:
    return [{"item": f"i{row}"} | {f"label{n}": label for n, label in said.items()}]


def listed_votes(row: int, said: Said) -> Records:
    return [{"id": row, "votes": [*said.values()], "annotators": [f"w{n}" for n in said]}]


def nested_votes(row: int, said: Said) -> Records:
    return [{"id": row, "annotations": [{"annotator": f"w{n}", "label": label} for n, label in said.items()]}]


def pairs(row: int, said: Said) -> Records:
    return [{"left": f"a{n}", "right": f"b{row}", "winner": "left" if said[n] < "f" else "right"} for n in said]


def spans(row: int, said: Said) -> Records:
    text = {"item": f"i{row}", "text": "So very glad"}
    return [text | {"annotator": f"w{n}", "start": n % 5, "end": 7, "label": label} for n, label in said.items()]


def mturk(row: int, said: Said) -> Records:
    inputs = {f"Input.text{n}": f"The line {row // 5} {n}" for n in said}
    return [{"HITId": row // 5, "WorkerId": f"w{row}"} | inputs | {f"Answer.mood{n}": said[n] for n in said}]


def qualtrics(row: int, said: Said) -> Records:
    return [{"StartDate": TIME, "ResponseId": f"R{row}"} | {f"{n}_Q{n % 2}": label for n, label in said.items()}]


def google_forms(row: int, said: Said) -> Records:
    return [{"Timestamp": TIME} | {f"What is felt? [line {n}]": label for n, label in said.items()}]


def appen(row: int, said: Said) -> Records:
    return [{"_unit_id": row // 5, "_id": row, "_worker_id": row % 25} | {f"mood{n}": said[n] for n in said}]


def toloka(row: int, said: Said) -> Records:
    return [{"INPUT:text": row // 5, "ASSIGNMENT:worker_id": row % 25} | {f"OUTPUT:mood{n}": said[n] for n in said}]


def label_studio(row: int, said: Said) -> Records:
    result = [{"from_name": f"mood{n}", "value": {"choices": [label]}} for n, label in said.items()]
    return [{"id": row, "data": {"text": row}, "annotations": [{"id": row, "completed_by": 1, "result": result}]}]


def potato(row: int, said: Said) -> Records:
    return [{"instance_id": row, "user_id": f"w{n}", "labels": {"mood": {said[n]: said[n]}}} for n in said]


def argilla(row: int, said: Said) -> Records:
    return [{"id": row, "responses": {"mood": [{"value": label, "user_id": f"w{n}"} for n, label in said.items()]}}]


def doccano(row: int, said: Said) -> Records:
    return [{"id": f"{row}x{n}", "text": "Hi", "label": [label], "Comments": []} for n, label in said.items()]


def zooniverse(row: int, said: Said) -> Records:
    tasks = [{"task": f"T{n}", "value": label} for n, label in said.items()]
    return [{"classification_id": row, "user_name": row % 25, "subject_ids": row // 5, "annotations": tasks}]


def jspsych(row: int, said: Said) -> Records:
    trial = {"trial_type": "html-keyboard-response", "subject": f"w{row}", "rt": 900}
    return [trial | {"stimulus": f"s{n}", "response": label} for n, label in said.items()]


def gorilla(row: int, said: Said) -> Records:
    trial = {"Participant Private ID": row, "Zone Type": "response_button_text"}
    return [trial | {"Trial Number": n, "Response": label, "stimulus": f"s{n}"} for n, label in said.items()]


def sagemaker(row: int, said: Said) -> Records:
    given = [{"workerId": f"w{n}", "annotationData": {"content": json.dumps({"mood": said[n]})}} for n in said]
    return [{"datasetObjectId": row, "annotations": given}]


def lewidi(row: int, said: Said) -> Records:
    people = ",".join(f"w{n}" for n in said)
    return [{"id": row, "annotation task": "mood", "annotators": people, "annotations": ",".join(said.values())}]


FORMS = (
    column_per_annotator, column_per_person, column_per_item, rating_per_item, annotator_by_label, items_per_row,
    column_per_question, column_per_label, ratings, unused_columns, row_per_label, counts, numbered_votes, listed_votes,
    nested_votes, pairs, spans, mturk, qualtrics, google_forms, appen, toloka, label_studio, potato, argilla, doccano,
    zooniverse, jspsych, gorilla, sagemaker, lewidi,
)  # fmt: skip


def write(path: Path, records: Records) -> None:
    if any(isinstance(value, list | dict) for value in records[0].values()):
        path.write_text(json.dumps(records))
    else:
        save(path, [records[0], *(record.values() for record in records)])


def simulated(form: Any, rows: int, columns: int) -> Records:
    labels = np.random.default_rng(0).choice(LABELS, (rows, columns)).tolist()
    return [record for row, said in enumerate(labels) for record in form(row, dict(enumerate(said)))]


def processor_seconds(path: Path) -> float:
    began = process_time()
    descant.read(path)
    return process_time() - began


def main() -> None:
    warnings.simplefilter("ignore", descant.DescantWarning)
    print(f"{'processor seconds':22}" + "".join(f"{f'{rows:,} x {columns:,}':>13}" for rows, columns in SHAPES), end="")
    print("  longer   wider (floor 12)")
    with TemporaryDirectory() as folder:
        path = Path(folder, "answers")
        for form in (form for form in FORMS if form.__name__ in sys.argv[1:] or not sys.argv[1:]):
            times = []
            for shape in SHAPES:
                write(path, simulated(form, *shape))
                times.append(min(processor_seconds(path) for _ in range(2)))
            ratios = f"{times[1] / times[0]:8.1f}{times[3] / times[2]:8.1f}"
            print(f"{form.__name__:22}" + "".join(f"{seconds:13.3f}" for seconds in times) + ratios)


if __name__ == "__main__":
    main()
