"""Item sheets as people keep them are read rightly, or asked about."""

from pathlib import Path

import polars as pl
import pytest

import descant
from descant import DescantWarning, InputError

A, B, C = "Where have you been?", "Out in the rain.", "You look frozen."


@pytest.fixture
def read(tmp_path):
    def design(text, **options):
        (tmp_path / "items.csv").write_text(text, "utf-8")
        return descant.design(tmp_path / "items.csv", "ekman", 0, **options)

    return design


@pytest.mark.parametrize(
    "text",
    [
        f"Line,Speaker,Dialogue\n1,Ann,{A}\n2,Bo,{B}\n3,Ann,{C}",
        f"story,order,character,text\ns,2,Bo,{B}\ns,1,Ann,{A}\ns,3,Ann,{C}",
        f"Sr No.,Utterance,Speaker,Dialogue_ID,Utterance_ID\n7,{C},Ann,0,2\n8,{A},Ann,0,0\n9,{B},Bo,0,1",
        f"Scene;Character;Line\nDock;Ann;{A}\n;Bo;{B}\n;Ann;{C}",
        f"Line No.,Who,Was sie sagen\n1,Ann,{A}\n,Bo,{B}\n2,Ann,{C}",
    ],
)
def test_a_script_keeps_its_order_and_speakers(read, text):
    assert read(text).items["speaker", "text"].rows() == [
        ("Ann", A),
        ("Bo", B),
        ("Ann", C),
    ]
    assert read(text).settings.pages.layout == "story"


def test_chapters_are_documents_within_their_story(read):
    study = read(f"Story,Chapter,Sentence,Notes\nx,1,{A},\nx,1,{B},ok\ny,1,{C},\nx,2,{C},")
    assert study.items["document", "position"].rows() == [("x / 1", 1), ("x / 1", 2), ("y / 1", 1), ("x / 2", 1)]
    assert (
        "Columns: document from 'Story' and 'Chapter', text from 'Sentence'; kept but not shown: 'Notes'."
        in study.summary()
    )


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("order,word,chapter\n1,gift,1\n2,war,1", ["gift", "war"]),
        ("id,Wort\n1,Gift\n2,Krieg", ["Gift", "Krieg"]),
        ("item,frequency\ngift,3\nwar,9", ["gift", "war"]),
        (f"sentence_id,story\n1,{A}\n2,{B}", [A, B]),
        ("text\n1984\n9/11", ["1984", "9/11"]),
    ],
)
def test_unrelated_items_are_not_a_story(read, text, wanted):
    study = read(text)
    assert (study.items["text"].to_list(), study.settings.pages.layout) == (wanted, "terms")


@pytest.mark.parametrize(
    "text", [f"id,premise,hypothesis\n1,{A},{B}", f"word,sentence\nrain,{B}", f"7,{A}\n8,{B}", f"item,gloss\nrain,{B}"]
)
def test_an_unclear_text_column_is_asked_about(read, text):
    with pytest.raises(InputError, match="not clear which column is the text"):
        read(text)


def test_the_user_can_name_or_leave_out_any_column(read):
    study = read(f"speaker,eins,zwei\nAnn,{A},{B}", column=["text=Zwei", "speaker="])
    assert study.items.drop("item", "ask").rows() == [(B,)]


def test_a_row_with_nothing_to_show_is_named_and_left_out(read):
    with pytest.warns(DescantWarning, match=r"left out: 1 \(row 3\)"):
        assert read(f"id,speaker,text\n1,Ann,{A}\n2,Bo, \n3,Bo,{B}").items["item"].to_list() == ["1", "3"]


def test_a_term_that_is_not_asked_is_retired(read):
    study = read("text,ask\ngift,\nwar,no\nrain,")
    assert set(study.sequence["text"]) == {"gift", "rain"}


@pytest.mark.parametrize(("name", "header"), [("words.txt", ""), ("words.csv", "word\n")])
def test_the_encoding_can_be_named(cli, name, header):
    Path(name).write_text(f"{header}радость\nвойна\n", "cp1251")
    assert cli("design", name, "--scheme", "ekman", "--control-ratio", 0, "--encoding", "cp1251").exit_code == 0
    assert "радость" in Path("study/items.csv").read_text("utf-8")


def test_other_columns_stay_beside_their_items_and_take_no_role(tmp_path):
    sheet = {"Word": ["gift", "", "war", "gift"], "Genre": ["a", "b", "c", "d"], "speaker": ["Al", "Bo", "Cy", "Di"]}
    with pytest.warns(DescantWarning):
        folder = descant.design(pl.DataFrame(sheet), "ekman", column=["speaker="]).write(tmp_path)
    written = pl.read_csv(folder / "items.csv")
    assert written["item", "genre", "source_speaker"].rows() == [("gift", "a", "Al"), ("war", "c", "Cy")]
    assert "speaker" not in written and "genre" not in pl.read_csv(folder / "sequence.csv")
    descant.design(folder / "items.csv", "ekman", control_ratio=0).write(tmp_path / "again")
    assert pl.read_csv(tmp_path / "again" / "items.csv").equals(written)
