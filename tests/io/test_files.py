"""A file as people save it gives the same result as a clean one, or a message with the cause."""

import gzip
import io
import json
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter

import descant
from descant import InputError
from descant.io import files, read_items, read_table
from descant.io.files import records, unpacking

CLEAN = "item,annotator,labels\n007,Zoë,dégoût|joy\n007,w2,\n1234567890123456789,w2,NA\n"
SAID = ["007 Zoë dégoût|joy", "007 w2", "1234567890123456789 w2 NA"]
ROWS = [line.split(",") for line in CLEAN.splitlines()]


def zipped(**members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def workbook(**sheets):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for n, row in enumerate(rows):
                sheet.write_row(n, 0, row)
    return data.getvalue()


def parquet(rows):
    data = io.BytesIO()
    pl.DataFrame(rows[1:], schema=rows[0], orient="row").write_parquet(data)
    return data.getvalue()


SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 without bom": CLEAN.encode("utf-16-le"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "header in another case": CLEAN.replace("item,annotator,labels", " Item , ANNOTATOR,Labels "),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "title": "Emotion study, March\n\n" + CLEAN,
    "title from a spreadsheet": "Emotion study,,\nBy:,Ann,\n,,\n" + CLEAN,
    "title as wide as the table": "Emotion study, March, 2026\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "trailing commas": CLEAN.replace("\n", ",,\n").replace("labels,,", "labels"),
    "joined files": CLEAN.replace("007,w2", "item,annotator,labels\n007,w2"),
    "titles like patterns": CLEAN.replace("\n", ",a,b\n").replace("labels,a,b", "labels,*,^a$"),
    "pandas index": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped(answers=CLEAN),
    "excel": workbook(Notes=[["See the other sheet"]], Data=[["A title"], [], *ROWS]),
    "parquet": parquet(ROWS),
    "json": json.dumps([dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]], indent=1),
    "json lines": '{"item": "007", "annotator": "Zoë", "labels": ["joy", "dégoût"]}\n\n'
    '{"annotator": "w2", "item": "007", "labels": []}\n'
    '{"item": 1234567890123456789, "annotator": "w2", "labels": "NA"}',
}


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("is_large", [False, True])
def test_saved_forms_read_as_the_clean_file(form, is_large, save, said, monkeypatch):
    if is_large:
        monkeypatch.setattr(files, "MAPPED_BYTES", 0)
        monkeypatch.setattr(records, "QUICK_BYTES", 0)
    assert said(save(SAVED[form], "no[extension]")) == SAID


@pytest.mark.parametrize(
    ("label", "encoding"),
    [
        ("喜", "cp932"),
        ("驚", "cp932"),
        ("とても嬉しい", "cp932"),
        ("it’s", "cp1252"),
        ("Ärger", "cp1252"),
        ("é", "cp1252"),
    ],
)
def test_legacy_encodings_are_told_apart(label, encoding, save):
    with pytest.warns(descant.DescantWarning, match=encoding):
        assert descant.read(save(f"item,labels\ni1,{label}\n".encode(encoding))).labels == (label,)


def test_an_encoding_can_be_named(save):
    assert descant.read(save("item,labels\ni1,радость\n".encode("cp1251")), encoding="cp1251").labels == ("радость",)


def test_decimal_commas(save, read):
    study = descant.read(save("item;annotator;label;value;seconds\ni1;w1;joy;0,25;1,5\ni2;w1;joy;-1,5;2\n"))
    assert study.shard.values.ravel().tolist() == [0.25, -1.5]
    assert study.shard.seconds.tolist() == [1.5, 2]
    assert read_items(save("Lines\nItem;Position\na;1,5\nb;2\n"))["position"].to_list() == [1.5, 2]
    with pytest.raises(InputError, match=r"row 2.*decimal comma or thousands"):
        read(save("item;label;value\ni1;joy;1,250\ni2;joy;900\n"))
    with pytest.raises(InputError, match=r"row 2.*decimal point or thousands"):
        read(save("item;label;value\ni1;joy;1.250\ni2;joy;0,5\n"))


def test_a_quote_typed_inside_a_cell(save):
    assert read_table(save('item,text\na,5" tall\nb,"x, y"\nc,he said "no\n'))["text"].to_list() == [
        '5" tall', "x, y", 'he said "no',
    ]  # fmt: skip


def test_excel_numbers_are_ids_as_shown_and_sheets_can_be_named(save, said):
    book = save(workbook(One=[["item", "labels"], [7, 1], [12, 2.5]], Two=[["item", "labels"], [8, "joy"]]), "b.xlsx")
    assert said(book) == said([f"{book}#one", f"{book}#Two"]) == ["12 2.5", "7 1", "8 joy"]


def test_a_file_and_its_sheets_may_have_a_hash_in_their_names(save, said):
    sheets = {"Rater #1": [["item", "labels"], ["i", "joy"]], "Rater #2": [["item", "labels"], ["i", "fear"]]}
    book = save(workbook(**sheets), "round #1.xlsx")
    assert said(book) == ["i Rater #1 joy", "i Rater #2 fear"]
    assert said(f"{book}#Rater #2") == ["i fear"]


@pytest.mark.parametrize("books", [["ab"], ["ab", "cd"]])
def test_the_sheets_of_zipped_workbooks_are_all_read(books, save, said):
    members = {f"{people}.xlsx": workbook(**{who: [ROWS[0], ["i", who, "joy"]] for who in people}) for people in books}
    assert said(save(zipped(**members), "all.zip")) == [f"i {who} joy" for who in "".join(books)]


def test_a_name_may_start_with_a_tilde(save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read_items(save("item\ni\n", "~items.csv").name)["item"].to_list() == ["i"]


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"task": [1, 1, 2], "worker": ["a", "b", "a"], "label": [["x", "y"], [], ["y"]]}),
        pd.DataFrame({"task": [1.0, 1, 2], "performer": ["a", "b", "a"], "label": [{"x", "y"}, set(), ("y",)]}),
        pd.DataFrame({"Item": [1, "1", 2], "annotator": ["a", "b", "a"], "labels": ["x|y", np.nan, "y"]}, dtype=object),
        pd.DataFrame({"item": [1, 1, 2], "annotator": list("aba"), "labels": ["x|y", "", "y"]}).set_index("item"),
        pd.DataFrame({"item": [1, 1, 2], "annotator": list("aba"), "labels": ["x|y", None, "y"]}).astype("category"),
        pl.DataFrame({"item": [1, 1, 2], "annotator": list("aba"), "labels": [["x", "y"], [], ["y"]]}),
        pl.DataFrame({"item": [1, 1, 2], "annotator": map(Path, "aba"), "labels": ["x|y", "", "y"]}),
        pl.LazyFrame({"item": list("112"), "annotator": list("aba"), "labels": ["x|y", None, "y"]}).cast(
            pl.Categorical
        ),
    ],
)
def test_frames_of_any_types(frame, said):
    assert said(frame) == ["1 a x|y", "1 b", "2 a y"]


def test_arrow_tables_and_hugging_face_data_sets_are_frames(said):
    table = pa.table({"item": [1, 1, 2], "annotator": list("aba"), "label": [0, 1, -1]})
    assert said(table) == said(table.to_batches()[0]) == ["1 a 0", "1 b 1", "2 a -1"]
    # A stand-in for datasets.Dataset, whose ClassLabel is stored as a number.
    features = {"item": object(), "annotator": object(), "label": SimpleNamespace(names=["joy", "fear"])}
    assert said(SimpleNamespace(features=features, to_polars=lambda: pl.from_arrow(table))) == ["1 a joy", "1 b fear"]


def test_ids_come_back_in_the_types_of_the_frame():
    frame = pl.DataFrame({"task": [10, 2], "worker": pl.Series([7, 7], dtype=pl.UInt8), "label": ["1", "2"]})
    assert descant.read(frame).table().rows() == [(2, 7, "2"), (10, 7, "1")]
    assert descant.convert(frame).answers.dtypes == [pl.Int64, pl.UInt8, pl.String]


@pytest.mark.parametrize(("given", "returned"), [("str", pl.String), ("category", pl.Categorical)])
def test_pandas_annotators_come_back_as_text_unless_they_were_categories(given, returned):
    frame = pd.DataFrame({"item": "i", "annotator": pd.Series(["a", "b"], dtype=given), "labels": "joy"})
    assert descant.read(frame).table()["annotator"].dtype == returned


def test_a_long_column_of_free_text_is_refused(save, read):
    with pytest.raises(InputError, match="more than 1,000 different labels"):
        read(save("item,labels\n" + "".join(f"i{n},thought {n}\n" for n in range(6_000))))


def test_a_quote_inside_a_cell_after_the_first_batch(save, said):
    rows = [f"i{n},w,joy,{'a 5' + chr(34) + ' nail' if n == 2000 else 'plain'}" for n in range(3000)]
    assert len(said(save("\n".join(["item,annotator,labels,text", *rows, ""])))) == 3000


def test_the_encoding_also_holds_for_the_items(save, said):
    answers, items = save("item,labels\nя,joy\n".encode("cp1251")), save("item\nя\n".encode("cp1251"), "items.csv")
    assert said(answers, items, encoding="cp1251") == ["я joy"]


REFUSED = {
    "is empty": [b"", "\n\n", "item,annotator,labels\n", "[]", ",,\n,,\n"],
    "is a picture": [b"\x89PNG\r\n\x1a\n" + bytes(range(256)), b"\xff\xd8\xff\xe0" + bytes(99)],
    "is a PDF": [b"%PDF-1.7\n"],
    "is a web page": ["<!DOCTYPE html><title>Sign in</title>"],
    "is not text": [np.random.default_rng(0).bytes(5_000)],
    "truncated": [
        'item,annotator,labels\ni1,w1,joy\ni1,w2,"jo',
        "item,annotator,labels\ni1,w1,joy\ni1,w",
        "item,annotator,labels\ni1,w",
        "item,annotator,labels\ni1,w1,joy\ni2,w1,joy\ni1,w2,jo",
        "item,labels\ni1,喜\ni2,喜".encode()[:-1],
        SAVED["json"][:-20],
        SAVED["json"][:-1],
        SAVED["json lines"][:-5],
        SAVED["gzip"][:-12],
        SAVED["excel"][:-200],
        SAVED["parquet"][:-30],
    ],
    "row 3: it has 4 cells, but the header has 3": ["item,annotator,labels\ni1,w1,joy\ni1,w2,joy,fear\n"],
    "row 3: a cell is longer than the limit": [
        f"item,labels\ni1,joy\ni2,{'a' * 1_000_001}\n",
        json.dumps([{"item": n, "labels": "a" * (1 if n < 2 else 1_000_001)} for n in range(3)]),
    ],
    "more than 100 levels": ["[" * 100_000, '{"item": ' + "[" * 101 + "]" * 101 + "}"],
    "more than 1,000 different labels": ["item,labels\n" + "".join(f"i{n},l{n % 1001}\n" for n in range(3003))],
    "20,001 columns": [",".join(map(str, range(20_001))) + "\n"],
    "not a JSON object": ["[[1, 2]]"],
    "aggregated": [
        "item,labels,answers,confidence,tied,p_joy\ni1,joy,3,,false,1\n",
        "_unit_id,_unit_state,_trusted_judgments,mood,mood:confidence\n1,finalized,3,joy,0.7\n",
        "INPUT:text\tOUTPUT:mood\tCONFIDENCE:mood\nhello\tjoy\t98%\n",
    ],
}


@pytest.mark.parametrize(
    ("cause", "content"),
    [pytest.param(cause, content, id=f"{cause} {n}") for cause in REFUSED for n, content in enumerate(REFUSED[cause])],
)
@pytest.mark.parametrize("command", [["convert"], ["aggregate", "--stream"]], ids=["in memory", "streamed"])
def test_a_refusal_names_the_file_and_the_cause(cause, content, command, save, cli, tmp_path):
    result = cli(*command, save(content).name)
    assert result.exit_code == 2
    assert "answers.csv" in result.stderr
    assert cause in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "pack", [gzip.compress, lambda data: zipped(a=data), lambda data: zipped(a=zipped(mimetype=data))]
)
def test_the_unpacked_size_has_a_limit(pack, save, monkeypatch, read):
    monkeypatch.setattr(unpacking, "UNPACKED_ALLOWANCE_BYTES", 2**20)
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MiB"):
        read(save(pack(b"0" * 2**21)))


def test_brackets_in_text_are_not_nesting(save, said):
    assert said(save([{"item": "i1", "labels": "joy", "note": '\\"' + "[" * 500}], "a.json")) == ["i1 joy"]


def test_half_an_emoji_in_json(save):
    texts = ["cut \ud83d", "whole 😀", "\\ud83d"]
    path = save([{"item": n, "labels": "joy", "text": text} for n, text in enumerate(texts)], "a.json")
    assert descant.read(path).items["text"].to_list() == ["cut \ufffd", *texts[1:]]


def test_half_an_emoji_in_a_list_of_labels(save, said):
    assert said(save([["item", "labels"], ["i", json.dumps(["joy \ud83d"])]])) == ["i joy ?"]


@pytest.mark.parametrize(
    "cell", ['[{"text":"a"b"}]', '[{"start":0,"end":2,"label":"a"},]', '[{"start":00,"end":2,"label":"a"}]']
)
def test_damaged_marks_are_refused(cell, save):
    with pytest.raises(InputError, match=r"answers\.csv.*(JSON|no list of highlights)"):
        descant.read(save([["item", "annotator", "labels", "text"], ["i", "w", cell, "hello"]]))


def test_paths_that_are_not_files(tmp_path, read):
    with pytest.raises(InputError, match=r"nowhere\.csv cannot be read: No such file"):
        read("nowhere.csv")
    with pytest.raises(InputError, match=r"folder with no study\.toml"):
        descant.read(tmp_path)
