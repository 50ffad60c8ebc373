import sys

import numpy as np
import polars as pl
import pytest
from huggingface_hub import hf_hub_download

import descant
from descant.engine import InMemory
from descant.models.targets import Targets
from descant.models.text import embeddings, regression
from descant.models.text.ngrams import count_characters, count_words

MODEL = "Xenova/all-MiniLM-L6-v2"
CUES = ["うれしい", "こわい", "かなしい"]


@pytest.fixture(scope="module")
def study(crowds):
    """Japanese lines with no spaces, each holding a word that cues its label."""
    rng = np.random.default_rng(0)
    cue, (item, who) = rng.integers(3, size=300), crowds.assign(rng, 300, 2, 10)
    texts = ["".join(rng.choice(list("山川海空花鳥風月雨雪"), 8)) + CUES[n] for n in cue]
    truth = 0.15 + 0.55 * np.eye(3)[cue]
    answers = crowds.ticked(item, who, crowds.draw(rng, truth[item]))
    return answers, pl.DataFrame({"item": np.arange(300), "text": texts}), truth


@pytest.fixture(scope="module")
def hub_model():
    pytest.importorskip("onnxruntime")
    try:
        return hf_hub_download(MODEL, "tokenizer.json") and hf_hub_download(MODEL, "onnx/model.onnx")
    except OSError:
        pytest.skip(f"the model hub did not give {MODEL}")


@pytest.mark.parametrize("anchors", [4096, 60])
def test_text_helps_and_shuffled_text_costs_nothing(crowds, study, anchors, monkeypatch):
    monkeypatch.setattr(regression, "ANCHORS", anchors)
    answers, items, truth = study

    def error(items, **options):
        return ((crowds.in_order(descant.aggregate(answers, items, **options)) - truth) ** 2).mean()

    helped = error(items, text=True)
    assert helped < 0.4 * error(items)
    assert error(items, text=True, shards=4) == pytest.approx(helped, rel=1e-3)
    assert error(items.with_columns(pl.col("text").shuffle(0)), text=True) < 1.02 * error(items)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("texts", [["same"], [None, "", " ", "only this"], ["x" * 100_000, "y", "🙂"]])
def test_texts_that_say_nothing_change_little(study, texts):
    answers, items, _ = study
    items = items.with_columns(text=pl.Series((texts * 300)[:300]))
    plain, helped = (descant.aggregate(answers, items, text=text).estimate.shares for text in (False, True))
    assert helped == pytest.approx(plain, abs=0.04)


def test_an_items_prediction_never_sees_its_own_answers(study):
    texts, totals = study[1]["text"].head(50), np.random.default_rng(1).normal(size=(1, 50))

    def predict(totals):
        targets = InMemory([Targets(totals, np.full(50, 0.5))])
        _, (predicted,) = regression.fit_text_map(InMemory([texts]), targets, regression.CHARACTERS, texts.to_list())
        return predicted[0]

    change = predict(totals + 10 * (np.arange(50) == 7)) - predict(totals)
    assert abs(change[7]) < 1e-4 < 0.1 < change.max()


def test_ngrams_ignore_case_spacing_and_width_and_stay_within_a_text():
    counts = count_characters(pl.Series(["Ab  C", "ａｂ c", ""]))
    assert (counts[[0]] != counts[[1]]).nnz == 0
    assert counts.sum(1).tolist() == [6 + 5 + 4 + 3, 18, 1]


def test_words_and_their_pairs_stay_within_a_text():
    counts = count_words(pl.Series(["Not  good!", "", "not good !", "good not!"]))
    assert counts.sum(1).tolist() == [3 + 2, 0, 5, 5]
    assert (counts @ counts.T).toarray()[0].tolist() == [5, 0, 5, 3]


def test_word_order_is_evidence(crowds):
    rng = np.random.default_rng(3)
    bites, (item, who) = rng.integers(2, size=200), crowds.assign(rng, 200, 2, 10)
    texts = [f"{['the dog bites the man', 'the man bites the dog'][b]} {rng.integers(10**9)}" for b in bites]
    answers = crowds.ticked(item, who, crowds.draw(rng, (0.2 + 0.6 * np.eye(2)[bites])[item]))
    result = descant.aggregate(answers, pl.DataFrame({"item": np.arange(200), "text": texts}), text=True)
    assert dict(result.parameters["context"]["source", "explains"].rows())["words"] > 0.7


def test_embeddings_put_like_meanings_together(hub_model):
    texts = pl.Series(["I am so very happy today", "The tax form", "What a joy"])
    vectors = embeddings.embed(MODEL, texts)
    assert vectors[0] @ vectors[2] > vectors[0] @ vectors[1] + 0.2
    assert embeddings.embed(MODEL, texts[1:2])[0] == pytest.approx(vectors[1], abs=1e-4)  # padding changes nothing


def test_a_model_in_a_folder_links_words_that_share_no_letters(crowds, hub_model):
    moods = "happy glad joyful cheerful merry delighted pleased elated jolly thrilled content upbeat sunny blissful"
    animals = "dog cat horse cow sheep goat pig rabbit mouse wolf fox bear deer lion"
    item, who = crowds.assign(np.random.default_rng(2), 28, 2, 6)
    items = pl.DataFrame({"item": np.arange(28), "text": f"{moods} {animals}".split()})
    folder = hub_model.removesuffix("model.onnx") + ".."
    result = descant.aggregate(crowds.ticked(item, who, np.eye(2, dtype=bool)[item // 14]), items, text_model=folder)
    assert dict(result.parameters["context"]["source", "adds"].rows())["sentence embeddings"] > 0.4
    assert result.run["options"]["text_model"] == folder


def test_a_bad_model_or_a_missing_extra_is_explained(study, tmp_path, monkeypatch):
    pytest.importorskip("onnxruntime")
    answers, items, _ = study
    with pytest.raises(descant.InputError, match=r"it has no tokenizer\.json"):
        descant.aggregate(answers, items, text_model=str(tmp_path))
    for name in "tokenizer.json", "model.onnx":
        (tmp_path / name).write_text("damaged")
    with pytest.raises(descant.InputError, match="Cannot load"):
        descant.aggregate(answers, items, text_model=str(tmp_path))
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(descant.InputError, match="text extra"):
        descant.aggregate(answers, items, text_model=str(tmp_path))
