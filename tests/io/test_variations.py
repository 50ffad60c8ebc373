"""Shapes that the same platforms and spreadsheets also produce."""

import json
from datetime import timedelta

import polars as pl
import pytest

import descant
from descant import DescantWarning, InputError
from descant.core.scheme import Scheme
from descant.io import read_items
from descant.io.lexicon import read_lexicon

pytestmark = pytest.mark.filterwarnings("ignore:.*every row has the same item")


def batch(titles, *rows, seconds="12"):
    own = ["HITId", "AssignmentId", "WorkerId", "WorkTimeInSeconds"]
    return [own + titles, *(["h", f"a{n}", f"w{n}", seconds, *row] for n, row in enumerate(rows, 1))]


@pytest.mark.parametrize(
    ("titles", "yes", "no"),
    [(["Answer.joy.joy", "Answer.fear.fear"], "true", "false"), (["Answer.joy", "Answer.fear"], "on", "")],
)
def test_mturk_checkboxes_that_each_have_their_own_name(titles, yes, no, save, said):
    path = save(batch([*titles, "Answer.comments"], [yes, no, "Nice task"], [yes, yes, ""]))
    assert said(path) == ["h w1 joy", "h w2 fear|joy"]


def test_several_items_to_a_hit_keep_their_texts(save):
    titles = ["Input.id1", "Input.text1", "Input.id2", "Input.text2", "Answer.e1", "Answer.e2"]
    study = descant.read(save(batch(titles, ["1", "We won it all", "2", "We lost it all", "joy", "fear"])))
    assert study.items["item", "text"].rows() == [("1", "We won it all"), ("2", "We lost it all")]


@pytest.mark.parametrize("seconds", ["1,234", "1.234", "1\xa0234", "1,234.00", "1234"])
def test_a_platforms_time_with_a_thousands_mark(seconds, save):
    assert descant.read(save(batch(["Answer.e"], ["joy"], seconds=seconds))).shard.seconds.tolist() == [1234]


def test_label_studio_in_cloud_storage(save, said):
    def annotation(n, label, **more):
        result = [{"from_name": "emotion", "value": {"choices": [label]}}]
        task = {"id": 5, "data": {"text": "Hello"}}
        return save(json.dumps({"id": n, "result": result, "completed_by": {"id": n}, "task": task} | more), str(n))

    files = [annotation(1, "joy"), annotation(2, "fear"), annotation(3, "joy", was_cancelled=True)]
    assert said(files) == ["5 1 joy", "5 2 fear"]


def test_qualtrics_is_converted_with_controls_and_keeps_a_number_whole(save):
    path = save('ResponseId,Finished,Q1,Q2\nR_1,True,"$1,000,none","none,b"\n')
    result = descant.convert(path, controls=save("item,labels\nQ2,b|none\n", "controls.csv"), answer="Q*")
    assert result.study.labels == ("$1,000", "none")
    assert result.answers.filter(item="Q2")["labels"].to_list() == ["b|none"]


def test_a_translated_form_knows_its_respondents(save, said):
    path = save("Zeitstempel,E-Mail-Adresse,Satz 1,Satz 2\n28.04.2026 20:47:59,a@example.org,Wut,Wut\n")
    assert said(path) == ["Satz 1 a@example.org Wut", "Satz 2 a@example.org Wut"]


def test_a_long_table_that_starts_with_a_time_is_no_form(save, said):
    assert said(save("timestamp,user,id,label\n2026-01-01 10:00,u1,7,joy\n")) == ["7 u1 joy"]


def test_a_markdown_table(save, said):
    path = save("| item | annotator | labels |\n|---|:---|---|\n| i1 | w1 | joy |\n| i2 | w1 | fear |\n")
    assert said(path) == ["i1 w1 joy", "i2 w1 fear"]


def test_a_row_of_totals_is_left_out(save):
    with pytest.warns(DescantWarning, match="row 4.*totals"):
        study = descant.read(save("item,joy,fear\ni1,2,1\ni2,0,3\nTotal,2,4\n"), format="counts")
    assert (study.shard.n_answers, study.account.read, study.account.set_aside) == (6, 3, {"totals": 1})
    with pytest.warns(DescantWarning, match="row 4.*totals"):
        assert len(read_items(save("item,position,text\ni1,1,a\ni2,2,b\nTotal,3,\n"))) == 2


@pytest.mark.parametrize("last", ["total,1,0", "total,0,0"])
def test_total_is_also_a_word(last, save):
    lexicon = read_lexicon(save(f"term,joy,fear\ngift,1,0\nwar,0,1\n{last}\n"), Scheme(("joy", "fear")))
    assert "total" in lexicon.terms


def test_binary_ids_and_durations():
    frame = pl.DataFrame({"item": [b"\xff\x01", b"a"], "labels": ["joy", "fear"], "seconds": timedelta(seconds=1.5)})
    assert descant.read(frame).table()["item", "seconds"].rows() == [("61", 1.5), ("ff01", 1.5)]


def test_answers_to_controls_alone(save):
    path, controls = save("item,annotator,labels\nc1,w1,joy\n"), save("item,emotion\nc1,joy\n", "controls.csv")
    with pytest.raises(InputError, match="every answer is to a control"):
        descant.convert(path, controls=controls)
    screening = descant.screen(path, controls, labels=["joy", "fear"])
    assert (screening.annotators["verdict"].to_list(), len(screening.kept)) == (["kept"], 0)


@pytest.mark.parametrize("rows", [1, 40])
@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("cp932", "喜 驚 怒 哀 喜び 恥 安 好 昂 厭 怖 とても嬉しい"),
        ("cp1252", "it’s Ärger é état dégoût £5 Größe “hi”"),
    ],
)
def test_short_labels_in_a_legacy_encoding(encoding, labels, rows, save, said):
    for label in labels.split():
        text = "item,annotator,labels\n" + "".join(f"i{n},w1,joy\ni{n},w2,{label}\n" for n in range(rows))
        assert said(save(text.encode(encoding)))[1] == f"i0 w2 {label}"


def test_pseudonyms_depend_on_no_id():
    def published(*people):
        frame = pl.DataFrame({"item": "i1", "annotator": people, "labels": ["joy", "fear", "anger", "trust"]})
        return descant.convert(frame, pseudonymise=True).answers

    assert published("a", "b", "c", "d").equals(published("z", "c", "b", "a"))


def test_pseudonymised_output_names_no_file_and_no_other_column(save):
    path = save("item,labels,text\ni1,joy,From 2001:db8::ff00:42\nc1,joy,\n", "margarethe.csv")
    controls = save("item,labels,worker\nc1,joy,margarethe\n", "controls.csv")
    result = descant.convert(path, controls=controls, annotator="file", pseudonymise=True)
    published = f"{result.facts()} {result._repr_html_()} {[table.write_csv() for table in result.files().values()]}"
    assert "margarethe" not in published
    assert "db8" not in published


def test_mturk_checkboxes_that_carry_their_items_number(save, said):
    titles = ["Input.word1", "Input.word2", "Answer.fear1.on", "Answer.fear2.on", "Answer.joy1.on", "Answer.joy2.on"]
    path = save(batch(titles, ["gift", "war", "true", "true", "true", "false"]))
    assert said(path) == ["gift w1 fear|joy", "war w1 fear"]


@pytest.mark.parametrize(("dash", "joy", "doubt"), [("-", "1", "1"), (" - ", "1", "1"), (" - ", "joy", "self-doubt")])
def test_qualtrics_split_columns_without_import_ids(dash, joy, doubt, save, said):
    texts = [f"Feeling {n}{dash}{label}" for n in "ab" for label in ("joy", "self-doubt")]
    rows = [["t", "R_1", joy, "", joy, doubt], ["t", "R_2", "", doubt, "", ""]]
    path = save(
        [["StartDate", "ResponseId", "Q1_1", "Q1_2", "Q2_1", "Q2_2"], ["Start Date", "Response ID", *texts], *rows]
    )
    assert said(path) == ["Q1 R_1 joy", "Q1 R_2 self-doubt", "Q2 R_1 joy|self-doubt"]
