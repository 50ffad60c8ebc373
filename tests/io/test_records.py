"""JSON in files and in cells."""

import json

import pytest

import descant
from descant.io.files import records

ANSWER = {"item": "a", "annotator": "ann", "labels": ["joy"]}


@pytest.mark.parametrize(
    "odd", [{"item": "b", "annotator": "bob", "label": "fear"}, ANSWER | {"labels": ["\\o/"]}, ANSWER | {"item": None}]
)
def test_a_large_file_of_lines_reads_as_a_small_one(odd, monkeypatch):
    def cells():
        sheet = records.read_json("\n".join(map(json.dumps, [ANSWER, odd])).encode(), "a.jsonl")
        return {column.title: [records.parsed(cell) or cell for cell in sheet[column]] for column in sheet.columns}

    small = cells()
    monkeypatch.setattr(records, "QUICK_BYTES", 0)
    assert cells() == small


def test_half_an_emoji_inside_a_cell_of_json(save, said):
    path = save([["HITId", "WorkerId", "Answer.taskAnswers"], ["h", "w", json.dumps([{"mood": "joy \ud83d"}])]])
    assert said(path) == ["h w joy \ufffd"]


def test_highlights_that_start_with_their_text_are_no_free_text(save):
    span = {"text": "Hi", "start": 0, "end": 2, "label": "joy"}
    path = save([{"item": "a", "annotator": "ann", "text": "Hi there", "labels": [span]}], "a.jsonl")
    assert descant.read(path).labels == ("joy",)
