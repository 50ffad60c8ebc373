"""One study, in every layout and from every writer, gives the same answers or a refusal that names the cause."""

import io
import json
import re
import shlex
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import descant

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")

LABELS = {"words": ["joy", "fear", "anger"], "codes": [0, 1, 2], "phrases": ["Yes, very", "not at all", "None"]}
RATED = ("anger", "fear", "joy")
PEOPLE = ["Ann", "Bob", "Cy", "Di"]
CAUSES = "Which layout|Which is the item|Which column|holds \\d+ questions|has no \\w+ column|annotators\\?"


def study(rng, labels):
    """{item: {annotator: label}}, with a fifth of the answers missing."""
    answers = {}
    for n in range(rng.integers(40, 80)):
        truth, people = rng.integers(3), [who for who in PEOPLE if rng.random() > 0.2] or PEOPLE
        answers[f"s{n}"] = {who: labels[truth if rng.random() < 0.7 else rng.integers(3)] for who in people}
    return answers


def long(answers):
    return [{"item": i, "annotator": w, "label": a} for i, own in answers.items() for w, a in own.items()]


def long_with_other_titles(answers):
    return [{"WorkerId": row["annotator"], "feeling": row["label"], "text_id": row["item"]} for row in long(answers)]


def column_per_annotator(answers):
    return [{"item": item} | {who: own.get(who) for who in PEOPLE} for item, own in answers.items()]


def votes_beside_a_majority(answers):
    majority = [Counter(own.values()).most_common(1)[0][0] for own in answers.values()]
    return [row | {"label": top} for row, top in zip(column_per_annotator(answers), majority, strict=True)]


def column_per_item(answers):
    return [{"annotator": who} | {item: own.get(who) for item, own in answers.items()} for who in PEOPLE]


def options(answers):
    return sorted({label for own in answers.values() for label in own.values()})


def column_per_label(answers):
    labels = options(answers)
    return [
        {"item": row["item"], "annotator": row["annotator"]} | {str(o): int(o == row["label"]) for o in labels}
        for row in long(answers)
    ]


def row_per_label(answers):
    labels = options(answers)
    return [
        {"item": row["item"], "annotator": row["annotator"], "category": o, "present": int(o == row["label"])}
        for row in long(answers)
        for o in labels
    ]


def annotator_by_label(answers):
    labels = options(answers)
    return [
        {"item": item} | {f"{w}_{o}": int(own[w] == o) if w in own else None for w in PEOPLE for o in labels}
        for item, own in answers.items()
    ]


def numbered_votes(answers):
    rows = []
    for item, own in answers.items():
        row, given = {"item": item}, [*own.items(), *[(None, None)] * len(PEOPLE)]
        for n in range(len(PEOPLE)):
            row[f"annId{n + 1}"], row[f"label{n + 1}"] = given[n]
        rows.append(row)
    return rows


def listed_votes(answers):
    return [
        {"id": item, "annotations": json.dumps([*own.values()]), "annotators": json.dumps([*own])}
        for item, own in answers.items()
    ]


def nested_votes(answers):
    return [
        {"id": item, "annotations": json.dumps([{"worker": w, "label": a} for w, a in own.items()])}
        for item, own in answers.items()
    ]


def votes_by_name(answers):
    return [{"id": item, "votes": json.dumps(own)} for item, own in answers.items()]


def rated(answers):
    """Each label stands for three ratings."""
    labels = options(answers)
    for row in long(answers):
        yield row["item"], row["annotator"], {e: (labels.index(row["label"]) + n) % 4 for n, e in enumerate(RATED)}


def ratings(answers):
    return [{"item": i, "annotator": w, "label": e, "value": own[e]} for i, w, own in rated(answers) for e in RATED]


def ratings_by_aspect(answers):
    return [{"id": i, "aspect": e, "rater": w, "score": own[e]} for i, w, own in rated(answers) for e in RATED]


def ratings_in_columns(answers):
    return [{"item": item, "annotator": who} | own for item, who, own in rated(answers)]


def ratings_by_annotator_and_label(answers):
    rows = {item: {"item": item} | {f"{e}_{w}": None for e in RATED for w in PEOPLE} for item in answers}
    for item, who, own in rated(answers):
        rows[item] |= {f"{e}_{who}": own[e] for e in RATED}
    return list(rows.values())


def ratings_in_rows_by_annotator(answers):
    rows = {(item, e): {"item": item, "emotion": e} | dict.fromkeys(PEOPLE) for item in answers for e in RATED}
    for item, who, own in rated(answers):
        for emotion in RATED:
            rows[item, emotion][who] = own[emotion]
    return list(rows.values())


LAYOUTS = [
    long, long_with_other_titles, column_per_annotator, votes_beside_a_majority, column_per_item, column_per_label,
    row_per_label, annotator_by_label, numbered_votes, listed_votes, nested_votes, votes_by_name,
    ratings, ratings_by_aspect, ratings_in_columns, ratings_by_annotator_and_label, ratings_in_rows_by_annotator,
]  # fmt: skip


def with_unrelated_columns(rng, rows):
    makers = {
        "timestamp": lambda n: f"2026-01-{n % 28 + 1:02} 10:{n % 60:02}",
        "notes": lambda n: "seen twice" if n % 9 == 0 else None,
        "batch": lambda n: int(rng.integers(1, 4)),
        "browser": lambda n: str(rng.choice(["Firefox", "Chrome"])),
        "rt_ms": lambda n: int(rng.integers(300, 9000)),
        "project": lambda n: "pilot",
        "row_id": lambda n: n,
    }
    chosen = rng.choice(list(makers), rng.integers(4), replace=False)
    return [row | {str(title): makers[title](n) for title in chosen} for n, row in enumerate(rows)]


def as_r(rows):
    def cell(value):
        return "NA" if value is None else '"' + value.replace('"', '""') + '"' if type(value) is str else str(value)

    lines = [["", *rows[0]], *([str(n), *row.values()] for n, row in enumerate(rows, 1))]
    return "".join(",".join(map(cell, line)) + "\n" for line in lines)


def as_excel(rows):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for n, line in enumerate([list(rows[0]), *(row.values() for row in rows)]):
            sheet.write_row(n, 0, line)
    return data.getvalue()


def as_parquet(rows):
    pl.DataFrame(rows, infer_schema_length=None).write_parquet(data := io.BytesIO())
    return data.getvalue()


WRITERS = {
    "pandas": lambda rows: pd.DataFrame(rows).to_csv(),
    "pandas tsv": lambda rows: pd.DataFrame(rows).to_csv(sep="\t", index=False),
    "pandas json": lambda rows: pd.DataFrame(rows).to_json(),
    "pandas split": lambda rows: pd.DataFrame(rows).to_json(orient="split"),
    "pandas table": lambda rows: pd.DataFrame(rows).to_json(orient="table"),
    "polars": lambda rows: pl.DataFrame(rows, infer_schema_length=None).write_csv(),
    "polars parquet": as_parquet,
    "R": as_r,
    "Excel": as_excel,
}


def said_in(table):
    columns = ["item", "annotator", *(["label", "value"] if "value" in table else ["labels"])]
    assert "question" not in table
    return sorted(tuple(str(cell).removesuffix(".0") for cell in row) for row in table.select(columns).rows())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_same_answers_or_a_refusal_that_names_the_cause(layout, save, cli, tmp_path, seeds=range(1)):
    for seed in seeds:
        for n, (writer, write) in enumerate(WRITERS.items()):
            rng = np.random.default_rng([seed, LAYOUTS.index(layout), n])
            answers = study(rng, LABELS[rng.choice(list(LABELS))])
            plain = ratings(answers) if layout.__name__.startswith("ratings") else long(answers)
            expected = sorted(tuple(map(str, row.values())) for row in plain)
            path = save(write(with_unrelated_columns(rng, layout(answers))), f"{seed} {writer}")
            try:
                assert said_in(descant.read(path).table()) == expected, path
            except descant.InputError as refusal:
                assert re.search(CAUSES, str(refusal)), refusal
                readings = []
                for command in re.findall("descant (convert .*)", cli("convert", path).stderr):
                    assert cli(*shlex.split(command)).exit_code == 0
                    readings.append(pl.read_csv(tmp_path / "out/answers.csv", infer_schema=False))
                assert any("annotator" in one and said_in(one) == expected for one in readings), refusal
