"""A column is an answer, or part of the item, on evidence. Without any, descant asks. The crowds are simulated."""

import random

import pytest

import descant
from descant import InputError

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")

MEANS = {"few": 10, "some": 45, "many": 80}


def shown_once(effect):
    """Each person sees each image once, with one of three words."""
    draw = random.Random(0)
    seen = [(image, person, draw.choice(list(MEANS))) for image in range(40) for person in range(12)]
    rows = [[i, p, word, round(10 + effect * MEANS[word] + draw.uniform(-9, 9))] for i, p, word in seen]
    return [["item", "annotator", "word", "value"], *sorted(rows, key=lambda row: (row[0], row[2]))]


def test_a_column_that_the_answers_follow_may_be_part_of_the_item(save):
    path = save(shown_once(effect=1))
    with pytest.raises(InputError, match=r"(?s)differ in 'word'.*item=\[.item., .word.\]"):
        descant.read(path)
    assert descant.read(path, item="item").table()["item"].n_unique() == 40
    assert descant.read(path, item=["item", "word"]).table()["item"].n_unique() > 100


def test_a_sorted_column_without_effect_is_neither_answer_nor_item(save):
    answers = descant.read(save(shown_once(effect=0))).table()
    assert (len(answers), answers["item"].n_unique()) == (480, 40)


def test_values_that_each_belong_to_one_item_are_no_answers(save):
    rows = [[i, p, f"take{i}-{(i + p) % 2}", "ab"[i * p % 3 % 2]] for i in range(20) for p in range(6)]
    with pytest.raises(InputError, match="differ in 'recording'"):
        descant.read(save([["item", "annotator", "recording", "label"], *rows]))


def test_a_word_in_a_title_is_no_evidence(save):
    path = save([["item", "annotator", "value", "bin_label"], *([n, n // 10, 5 * n, n % 7] for n in range(20))])
    with pytest.raises(InputError, match="whether people answered 'bin_label'"):
        descant.read(path)
    assert descant.read(path, answer="value").labels == ("value",)


def test_an_emotion_known_beforehand(save):
    rows = [[n // 3, n % 3, ["joy", "fear"][n // 3 % 2], 1 + n % 5, 1 + n % 4] for n in range(30)]
    with pytest.raises(InputError, match="whether people answered 'emotion'"):
        descant.read(save([["item", "annotator", "emotion", "fluent", "vivid"], *rows]))


def test_columns_that_together_tell_answers_apart(save):
    rows = [
        [i, p, voice, turn, "ab"[(i + p) % 2]] for i in range(4) for p in (0, 1) for voice in "mf" for turn in (1, 2)
    ]
    with pytest.raises(InputError, match="'voice', 'turn' together"):
        descant.read(save([["item", "annotator", "voice", "turn", "label"], *rows]), answer="label")


def test_an_annotators_own_column_of_labels_is_not_passed_over(save):
    titles = [f"coder{n}_{title}" for n in (1, 2) for title in ("label", "correct")]
    rows = [[n, "ab"[n % 2], ["yes", "no"][n % 3 % 2], "ab"[n % 3 % 2], ["yes", "no"][n % 2]] for n in range(12)]
    path = save([["item", *titles], *rows])
    with pytest.raises(InputError, match="may hold further answers"):
        descant.read(path)
    assert set(descant.read(path, answer="coder*").table()["question"]) == {"label", "correct"}


def test_options_in_a_title_do_not_make_it_bookkeeping(save):
    rows = [[n // 3, n % 3, "ab"[n % 2], ["source", "agent"][n % 5 % 2]] for n in range(30)]
    answers = descant.read(save([["item", "annotator", "label", "stance (source/agent)"], *rows])).table()
    assert answers["question"].n_unique() == 2


def test_the_finer_id_is_the_item_without_annotators(save):
    rows = [[f"d{n // 2}", f"{n // 6}.jpg", 1 + n % 5] for n in range(24)]
    assert descant.read(save([["description_id", "image_name", "rating"], *rows])).table()["item"].n_unique() == 12
