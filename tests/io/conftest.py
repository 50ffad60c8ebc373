import csv
import io
import json
import warnings
from pathlib import Path

import polars as pl
import pytest

import descant
from descant.core.dataset import Account
from descant.io import streaming
from descant.io.reader import Reader


@pytest.fixture
def save(tmp_path):
    """Saves text, bytes, or rows as CSV, or records as JSON, and gives the path."""

    def save(content, name="answers.csv"):
        if isinstance(content, list) and isinstance(content[0], dict):
            content = "\n".join(map(json.dumps, content)) if name.endswith("jsonl") else json.dumps(content)
        elif isinstance(content, list):
            text = io.StringIO()
            csv.writer(text, delimiter="\t" if name.endswith("tsv") else ",").writerows(content)
            content = text.getvalue()
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def in_memory(*args, **options):
    study = descant.read(*args, **options)
    return study.table(), study.account


def streamed(answers, items=None, controls=None, **options):
    """In several batches and partitions, unless the input has to be seen whole."""
    with pytest.MonkeyPatch.context() as patch:
        reader = Reader(answers, items, controls, options)
        paths = [path for path in reader.sources if isinstance(path, Path) and path.is_file()]
        patch.setattr(streaming, "BATCH_ROWS", max(3, sum(path.read_bytes().count(b"\n") for path in paths) // 4))
        patch.setattr(streaming, "PARTITION_ROWS", streaming.estimated_rows(reader) // 3 + 1)
        if (request := reader.batch_request(500_000)) is None:
            return in_memory(answers, items, controls, **options)
        parts = list(streaming.read_share(reader, request, 0, 1))
    table = pl.concat([part.table() for part in parts if part.shard.n_answers], how="diagonal_relaxed")
    return table, sum((part.account for part in parts), Account(0, 0))


@pytest.fixture(params=[in_memory, streamed])
def read(request):
    """Gives the table of answers and the account. Bad input meets every path."""
    return request.param


@pytest.fixture
def said():
    """What was answered, as sorted 'item annotator labels' lines. Warnings are other tests' concern.

    The input is read both in memory and streamed, which must agree.
    """

    def lines(table):
        table = table.drop("seconds", "order", strict=False)
        cells = (
            (f"{cell:g}" if isinstance(cell, float) else str(cell) for cell in row if cell is not None)
            for row in table.iter_rows()
        )
        return sorted(" ".join(row).strip() for row in cells)

    def said(*args, **options):
        with warnings.catch_warnings(action="ignore", category=descant.DescantWarning):
            (table, account), (other, its_account) = in_memory(*args, **options), streamed(*args, **options)
        assert (lines(other), its_account) == (lines(table), account)
        return lines(table)

    return said
