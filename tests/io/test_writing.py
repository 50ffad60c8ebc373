"""Files are written whole, stay text in a spreadsheet, and are read back unchanged."""

import csv
import json
import re
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import descant
from descant.io import read_table
from descant.io.writing import as_csv, write_files

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")
TABLE = pl.DataFrame({"item": ["i1"], "n": [1]})


def contents(folder):
    return {path.name: path.read_text() for path in folder.glob("[!.]*")}


def is_run_as_formula(cell):
    return bool(re.match(r"\s*[=+@-]", cell)) and not re.fullmatch(r"[+-](\d+\.?\d*|\.\d+)", cell)


@given(st.lists(st.text("'=+-@1.x ,;\"\t\n|", min_size=1, max_size=5), min_size=1, max_size=8))
def test_any_text_stays_text_and_comes_back(tmp_path_factory, cells):
    table = pl.DataFrame({"item": "i", "=text": cells})
    path = write_files(tmp_path_factory.getbasetemp(), {"t.csv": table}) / "t.csv"
    with path.open(newline="") as file:
        assert not any(is_run_as_formula(cell) for row in csv.reader(file) for cell in row)
    assert read_table(path).equals(table)


def test_plain_numbers_are_not_guarded():
    table = pl.DataFrame({"id": ["-123", "007", "+1", "-1+1", "'=x"]})
    assert as_csv(table, header=False).split() == ["-123", "007", "+1", "'-1+1", "''=x"]


def test_floats_keep_small_values_and_lose_noise():
    table = pl.DataFrame({"p": [0.1 + 0.2, 1.234e-40, 1 / 3, float("nan"), 123456789.0], "position": 1234567.25})
    assert [line.split(",")[0] for line in as_csv(table).split()] == [
        "p",
        "0.3",
        "1.234e-40",
        "0.3333333",
        "",
        "123456789.0",
    ]
    assert as_csv(table).count("1234567.25") == 5


def test_every_kind_of_content(tmp_path):
    write_files(tmp_path, {"stale.csv": "old"})
    files = {"a.csv": iter([TABLE, TABLE]), "b": "é", "c": b"x", "d": {"k": 1}, "e": TABLE.clear(), "stale.csv": None}
    write_files(tmp_path, files)
    assert contents(tmp_path) == {
        "a.csv": "item,n\ni1,1\ni1,1\n",
        "b": "é",
        "c": "x",
        "d": '{\n  "k": 1\n}\n',
        "e": "item,n\n",
    }


def interrupted():
    yield TABLE
    raise KeyboardInterrupt


def test_an_interruption_leaves_no_trace(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        write_files(tmp_path / "new/out", {"a.csv": TABLE, "b.csv": interrupted()})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("moves", range(6))
def test_an_interruption_while_moving_restores_the_earlier_run(moves, tmp_path, monkeypatch):
    write_files(tmp_path, {"a": "old", "b": "old"})
    move, calls = Path.replace, iter(range(99))

    def failing(source, target):
        move(source, target)
        if next(calls) == moves:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(KeyboardInterrupt):
        write_files(tmp_path, {"a": "new", "b": None, "c": "new"})
    assert contents(tmp_path) == {"a": "old", "b": "old"}
    write_files(tmp_path, {"a": "newer"})


@pytest.mark.parametrize("out", [".", "answers.csv", "answers.csv/out", "link"])
def test_an_input_is_never_overwritten(out, save, cli, tmp_path):
    path = save("item,labels\ni1,JOY\ni2,joy\n")
    (tmp_path / "link").symlink_to(tmp_path)
    result = cli("convert", path, "--out", out)
    assert (result.exit_code, "Choose another --out" in result.stderr) == (2, True)
    assert (path.read_text(), len(list(tmp_path.iterdir()))) == ("item,labels\ni1,JOY\ni2,joy\n", 2)


def test_an_input_is_never_removed_as_stale(save, tmp_path):
    path = save("mine")
    write_files(tmp_path, {path.name: None}, [str(path)])
    assert path.exists()


@pytest.mark.parametrize("labels", [["=x", "+1"], ["'=x", "-"], ["a|b", "c"], ["[1]", "Yes, very"], ["1,2", "a;b"]])
@pytest.mark.parametrize("several", [True, False])
def test_converted_files_read_back_unchanged(labels, several, tmp_path):
    cells = [labels if several else labels[:1], labels[:1], labels[1:], ["Blue"]]
    frame = pl.DataFrame({"item": ["-123", "007", "=1+1", "c"], "annotator": "@a", "labels": cells, "text": "- Hi"})
    first = descant.convert(frame, controls=pl.DataFrame({"item": ["c"], "labels": ["Blue"]}))
    out = first.write(tmp_path)
    second = descant.convert(out / "answers.csv", out / "items.csv", out / "controls.csv")
    assert second.study.labels == tuple(sorted(labels))
    assert all(table.equals(second.files()[name]) for name, table in first.files().items())


def test_ratings_with_controls_read_back_unchanged(save, tmp_path):
    rated = save("item,annotator,label,value\ni,a,joy,0.1\ni,a,fear,9\n")
    chosen = save("item,annotator,labels\nc,a,Blue\nc,b,\n", "more.csv")
    first = descant.convert([rated, chosen], controls=save("item,labels\nc,Blue\n", "c.csv"))
    out = first.write(tmp_path / "out")
    assert descant.convert(out / "answers.csv", controls=out / "controls.csv").answers.equals(first.answers)


def test_pseudonymised_files_are_fit_to_publish(save, cli, tmp_path):
    path = save(
        "item,annotator,labels,text,ip,email\n"
        "i1,ann@example.org,joy,Ask bo@example.org at 10.1.2.3,10.0.0.7,x@example.org\n"
        "i2,ann@example.org,fear,I am A2WORKER99XYZ,10.0.0.7,x@example.org\n"
        "i2,A2WORKER99XYZ,joy,I am A2WORKER99XYZ,10.0.0.8,y@example.org\n"
    )
    result = cli("convert", path, "--pseudonymise", "--json")
    assert json.loads(result.stdout)["annotators"] == 2
    assert not re.search(r"@|10\.|WORKER", str(contents(tmp_path / "out")))
    people = read_table(tmp_path / "out/answers.csv").group_by("annotator").agg(pl.col("labels").sort())
    assert sorted(people["labels"].to_list()) == [["fear", "joy"], ["joy"]]
