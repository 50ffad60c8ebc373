import csv
import io
import json
import warnings

import pytest

import descant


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


@pytest.fixture
def said():
    """What was answered, as sorted 'item annotator labels' lines. Warnings are other tests' concern."""

    def said(*args, **options):
        with warnings.catch_warnings(action="ignore", category=descant.DescantWarning):
            table = descant.read(*args, **options).table().drop("seconds", "order", strict=False)
        return sorted(" ".join(map(str, row)).strip() for row in table.iter_rows())

    return said
