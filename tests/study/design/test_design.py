import json
import re
import tomllib
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import descant
from descant import DescantWarning, InputError
from descant.study.folder import read_materials
from descant.study.settings import Settings
from descant.study.store import database

WORDS = [f"word{letter}{other}" for letter in "abcdefghij" for other in "abcdefgh"]
STORY = pl.DataFrame(
    {
        "item": [f"line-{n:03}" for n in range(90)],
        "document": ["second"] * 45 + ["first"] * 45,
        "speaker": [None, "Ann", "Bob"] * 30,
        "text": [f"This is line {n}, as it is written." for n in range(90)],
        "ask": [False, True, True] * 30,
    }
)


def test_a_word_list_becomes_a_study_that_the_server_can_read(cli):
    Path("words.txt").write_text("\n".join(WORDS))
    result = cli("design", "words.txt", "--scheme", "plutchik", "--control-ratio", "1/5", "--json")
    facts = json.loads(result.stdout)
    assert (facts["items"], facts["places"], facts["controls_per_person"], facts["added_cost"]) == (80, 10, 10, 0.25)

    study = read_materials(Path("study"))
    assert study.items["item"].to_list() == WORDS
    assert study.settings.question.kind == "single"
    assert study.controls.filter(labels="joy")["text"].to_list() == ["joyful", "joyous", "joy"]
    sequence = pl.read_csv("study/sequence.csv")
    assert sequence.columns == ["submission", "order", "item", "text"]
    assert set(sequence.filter(pl.col("item").is_in(WORDS))["item"].value_counts()["count"]) == {5}


def test_study_toml_has_every_setting_with_its_comment(tmp_path):
    study = descant.design(WORDS, "ekman", title='A "quoted"\n# title')
    text = (study.write(tmp_path) / "study.toml").read_text()
    assert Settings.model_validate(tomllib.loads(text)).model_dump() == study.settings.model_dump()
    assert "# The version of this file's format.\nversion = 2\n" in text


def test_numpy_numbers_are_written_as_numbers(tmp_path):
    descant.design(WORDS, "ekman", answers_per_item=np.int64(3)).write(tmp_path)
    assert read_materials(tmp_path).settings.budget.answers_per_item == 3


def test_the_seed_fixes_the_sequence():
    first, again, other = (descant.design(WORDS, "plutchik", seed=seed).sequence for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_a_story_stays_in_order_with_its_narration():
    study = descant.design(STORY, "nakamura", questions_per_person=25)
    assert (study.settings.question.kind, study.settings.question.neutral) == ("multi", "neutral")
    assert set(study.controls["kind"]) == {"passage"}
    own = dict(study.items["sequence_item", "item"].rows())
    assert not set(study.controls["item"]) & set(STORY["item"])
    for _, shown in study.sequence.group_by("submission"):
        lines = [int(own[item][5:]) for item in shown["item"] if item in own]
        assert lines == sorted(lines)
        assert all(line - 1 in lines for line in lines if line % 3 == 1)
        asked = shown.filter("ask")
        assert asked["order"].to_list() == list(range(1, 26))
        assert set(asked["speaker"]) == {"Ann", "Bob"}


@pytest.mark.filterwarnings("ignore::descant.DescantWarning")
@pytest.mark.parametrize("stream", [False, True])
def test_no_id_gives_a_control_away_and_results_have_the_owners_ids(stream, tmp_path):
    study = descant.design(STORY, "nakamura")
    study.write(tmp_path)
    assert all(re.fullmatch("q[0-9a-f]{16}", item) for item in study.sequence["item"])
    asked = study.sequence.filter("ask").join(study.controls["item", "labels"], "item", "left")
    said = pl.when(pl.col("text").str.contains("line 1,")).then(pl.lit("fear")).otherwise(pl.lit("anger"))
    asked.select("item", annotator="submission", labels=pl.coalesce("labels", said)).write_csv(tmp_path / "said.csv")
    files = (tmp_path / name for name in ("said.csv", "items.csv", "controls.csv"))
    labels = descant.aggregate(*files, model="mv", stream=stream).labels
    assert sorted(labels["item"]) == STORY.filter("ask")["item"].to_list()
    assert labels.filter(labels="fear")["item"].to_list() == ["line-001"]


def test_numbered_terms_keep_their_ids_and_controls_follow_the_pattern():
    terms = pl.DataFrame({"item": [f"t{n:03}" for n in range(60)], "text": [f"word{n}" for n in range(60)]})
    study = descant.design(terms, "plutchik")
    assert set(study.sequence["item"]) - set(study.controls["item"]) == set(terms["item"])
    assert study.controls["item"].str.contains(r"^t\d{3}$").all()
    assert descant.design(terms, "plutchik", controls=study.controls, seed=1).controls.equals(study.controls)


def test_designing_again_gives_no_id_to_another_item():
    first = descant.design(STORY, "nakamura")
    again = descant.design(STORY.tail(-3), "nakamura", controls=first.controls.tail(-1), seed=1)
    assert again.items["item", "sequence_item"].equals(first.items["item", "sequence_item"].tail(-3))
    assert again.controls.equals(first.controls.tail(-1))


@pytest.mark.filterwarnings("ignore:Each person meets only")
@pytest.mark.parametrize(
    ("name", "text", "wanted"),
    [
        ("list.txt", 'Well, well.\r\n\r\n"No," she said.\r\n', ["Well, well.", '"No," she said.']),
        ("list.txt", "word\nnull\n007\n", ["null", "007"]),
        ("list.csv", "apple\nice cream\n", ["apple", "ice cream"]),
        ("list.csv", "gift\nwar\ntask\nrain\n", ["gift", "war", "task", "rain"]),
        ("list.csv", "My words\n\nword\ngift\nwar\n", ["gift", "war"]),
        ("table.csv", "id,headline\n1,We won it all\n2,We lost it all\n", ["We won it all", "We lost it all"]),
        ("table.txt", "id,text\n1,apple\n2,pear\n", ["apple", "pear"]),
    ],
)
def test_lists_are_read_as_they_are_typed(tmp_path, name, text, wanted):
    (tmp_path / name).write_text(text, newline="")
    assert descant.design(tmp_path / name, "ekman").items["text"].to_list() == wanted


def test_a_japanese_story_gets_japanese_controls():
    study = descant.design(STORY.with_columns(text=pl.lit("おはようございます。")), "nakamura-ja")
    assert study.settings.language == "ja"
    assert all("怒り" in text for text in study.controls.filter(labels="怒")["text"])


@pytest.mark.parametrize("items", [WORDS, STORY])
@pytest.mark.parametrize("labels", [["valence"], ["toxic", "ok"], ["noun", "verb"], ["sports", "politics", "joy"]])
def test_no_control_is_written_for_a_label_whose_meaning_is_unknown(items, labels):
    with pytest.raises(InputError, match="cannot write controls"):
        descant.design(items, labels=labels, kind="ratings")


def test_controls_are_real_words_and_sentences():
    assert descant.design(WORDS, "ekman").controls.filter(labels="anger")["text"].to_list()[-1] == "angry"
    lines = descant.design(STORY, labels=["Happy", "angry"]).controls
    assert all("happiness" in text for text in lines.filter(labels="Happy")["text"])


def test_options_are_in_the_language_of_the_pages():
    with pytest.raises(InputError, match="has English labels"):
        descant.design(WORDS, "ekman", language="ja")
    with pytest.warns(DescantWarning, match="nakamura-ja"):
        assert "怒" in descant.design(STORY, "nakamura", language="ja").settings.question.labels
    own = descant.design(STORY, labels=["喜び", "悲しみ", "怒り"])
    assert (own.settings.language, own.settings.question.neutral.isascii()) == ("ja", False)


def test_labels_in_another_language_need_their_own_controls():
    with pytest.raises(InputError, match="`controls=`"):
        descant.design(WORDS, labels=["Freude", "Wut"])
    assert descant.design(WORDS, labels=["Freude", "Wut"], control_ratio=0).sequence["item"].is_in(WORDS).all()


def test_a_real_item_is_never_also_a_control():
    assert "joyful" not in descant.design([*WORDS, "Joyful"], "plutchik").controls["text"]
    with pytest.raises(InputError, match="also a real item"):
        descant.design(WORDS, "plutchik", controls=pl.DataFrame({"item": WORDS[:1], "labels": ["joy"]}))


def test_own_controls_keep_their_answers_and_lose_telling_ids():
    own = pl.DataFrame(
        {
            "item": ["control_1", "control_1", "attention_1"],
            "labels": ["Anger", "disgust", "blue"],
            "text": ["Ich hasse dich!", None, "Choose blue."],
            "kind": [None, None, "Attention"],
            "options": [None, None, "Red|Blue"],
        }
    )
    controls = descant.design(STORY, "nakamura", controls=own).controls
    assert controls["item"].str.contains("^q[0-9a-f]{16}$").all()
    assert controls["item"].n_unique() == 2
    assert controls["labels", "kind"].rows() == [("anger", "passage"), ("disgust", "passage"), ("Blue", "attention")]
    with pytest.raises(InputError, match="'blue' is not one of"):
        descant.design(STORY, "nakamura", controls=own.drop("options"))


def test_a_control_shows_its_text_under_any_usual_title_and_never_its_id_unannounced():
    own = pl.DataFrame({"id": ["c1"], "Sentence": ["I am glad."], "labels": ["joy"]})
    assert descant.design(WORDS, "ekman", controls=own).controls["text"].item() == "I am glad."
    with pytest.warns(DescantWarning, match="shown their ids"):
        descant.design(WORDS, "ekman", controls=own.rename({"Sentence": "Satz"}))


def test_a_single_choice_cannot_have_a_key_of_two_labels():
    own = pl.DataFrame({"text": ["bittersweet"], "labels": ["joy, sadness"]})
    assert descant.design(WORDS, "ekman", kind="multi", controls=own).controls["labels"].item() == "joy|sadness"
    with pytest.raises(InputError, match="people choose one option"):
        descant.design(WORDS, "ekman", kind="single", controls=own)


def test_select_takes_the_terms_that_vary_most_in_every_lexicon():
    first = pl.DataFrame({"term": WORDS[:4], "joy": [1, 1, 9, 1], "fear": [0, 1, 1, 1]})
    second = first.head(3)
    with pytest.warns(DescantWarning, match="meets only"):
        study = descant.design(WORDS, labels=["joy", "fear"], lexicons=[first, second], select=2)
    assert study.items["item"].to_list() == WORDS[1:3]


def test_media_are_copied_under_names_that_tell_nothing(cli):
    Path("clips").mkdir()
    Path("clips/angry.wav").write_bytes(b"sound")
    Path("clips/items.csv").write_text("item,media\na1,angry.wav\n")
    assert cli("design", "clips/items.csv", "--scheme", "ekman", "--control-ratio", 0).exit_code == 0
    (name,) = read_materials(Path("study")).items["media"]
    assert "angry" not in Path("study/sequence.csv").read_text()
    assert Path("study", name).read_bytes() == b"sound"

    Path("clips/angry.wav").unlink()
    result = cli("design", "clips/items.csv", "--scheme", "ekman", "--control-ratio", 0, "--out", "other")
    assert (result.exit_code, Path("other").exists()) == (2, False)


def test_a_study_that_has_been_served_is_never_overwritten(tmp_path):
    descant.design(WORDS, "plutchik").write(tmp_path)
    (tmp_path / database.NAME).touch()
    before = (tmp_path / "study.toml").read_text()
    with pytest.raises(InputError, match="has been served"):
        descant.design(WORDS, "ekman").write(tmp_path)
    assert (tmp_path / "study.toml").read_text() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs labels"),
        ({"scheme": "ekman", "control_ratio": "60%"}, "from 0 to 1/2"),
        ({"scheme": "ekman", "control_ratio": "half"}, "not a number"),
        ({"scheme": "ekman", "control_ratio": "1e400"}, "not a number"),
        ({"scheme": "ekman", "questions_per_person": 2.5}, "a whole number"),
        ({"scheme": "ekman", "select": 3}, "Give both"),
        ({"labels": ["a|b", "c"]}, "cannot contain"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        descant.design(WORDS, **options)


def test_a_bipolar_scale_can_be_stated(tmp_path):
    with pytest.warns(DescantWarning, match="Name its ends"):
        descant.design(WORDS, labels=["mood"], scale="1:9:bipolar", control_ratio=0).write(tmp_path)
    question = read_materials(tmp_path).settings.question
    assert (question.kind, question.lowest, question.highest, question.bipolar) == ("ratings", 1, 9, True)


@pytest.mark.parametrize("items", [[1, 2, 3], [{"text": "gift"}]])
def test_a_list_holds_texts(items):
    with pytest.raises(descant.InputError, match="as strings"):
        descant.design(items, "plutchik", 0)
