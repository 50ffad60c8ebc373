"""`descant release`, read back with the loaders that its users will use."""

import json
import re

import numpy as np
import polars as pl
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from polars.testing import assert_frame_equal

import descant
from descant.reporting.release.demographics import safe_counts
from descant.reporting.release.splits import draw_splits
from descant.reporting.typesetting import latex_text, markdown_text
from tests.reporting.test_methods import questions, ratings
from tests.reporting.test_page import MARKUP, crowd

pytestmark = pytest.mark.filterwarnings(
    "ignore::descant.DescantWarning", "ignore:ConjunctiveGraph", "ignore:The inplace"
)

CROWDS = ["brighter-deu", "emotify", "friends", "game-show", "headlines", "medical", "weather", "whiser"]


def assert_loads(folder, cache):
    """With Hugging Face's loader and with Croissant's, every file gives its rows."""
    import datasets
    import mlcroissant

    front = yaml.safe_load((folder / "README.md").read_text("utf-8").split("---\n")[1])
    for config in front["configs"]:
        name = None if config["config_name"] == "default" else config["config_name"]
        loaded = datasets.load_dataset(str(folder), name, cache_dir=str(cache))
        for file in config["data_files"]:
            assert loaded[file["split"]][:50] == pl.read_parquet(folder / file["path"]).head(50).to_dict(
                as_series=False
            )
    described = mlcroissant.Dataset(folder / "croissant.json")
    assert not described.metadata.ctx.issues.errors
    table = pl.read_parquet(folder / "data" / "train.parquet")
    record = next(iter(described.records("train")))
    assert (len(record), record["train/item"].decode()) == (table.width, table["item"][0])


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_UPDATE_DOWNLOAD_COUNTS", "0")


@pytest.fixture(scope="module")
def study():
    """Simulated. An item's text names the label that most people give it."""
    answers, items = crowd(["joy", "anger", "fear"], items=200, people=12)
    vote = descant.aggregate(answers, model="vote").labels.select("item", "labels")
    items = items.join(vote, "item").select(
        "item",
        document=pl.int_range(pl.len()) // 4,
        text=pl.col("text") + " " + pl.col("labels").str.replace_all("|", " ", literal=True),
        source=pl.lit("fables"),
        private=pl.lit("hidden note"),
        part=pl.int_range(pl.len()).mod(3).replace_strict({0: "Train", 1: "dev ", 2: "test"}),
    )
    return answers.with_columns(seconds=12.345), items


def joined(splits):
    return pl.concat(table.with_columns(split=pl.lit(name)) for name, table in splits.items())


@pytest.mark.parametrize("name", CROWDS)
def test_real_crowds_load(shared, tmp_path, name):
    folder = shared / "data" / "crowd" / name
    items, controls = (next(folder.glob(file), None) for file in ("items.csv", "controls.csv"))
    result = descant.release(sorted(folder.glob("*answers.csv")), items, controls)
    sizes = np.array([len(table) for table in result.splits.values()])
    # Emotify's documents are its four genres.
    assert name == "emotify" or sizes / sizes.sum() == pytest.approx([0.8, 0.1, 0.1], abs=0.03)
    assert_loads(result.write(tmp_path / name), tmp_path / "cache")


def test_the_command_writes_what_loads_and_names_nobody(cli, tmp_path, study):
    for name, table in zip(("private-answers.csv", "items.csv"), study, strict=True):
        table.write_csv(tmp_path / name)
    result = cli("release", "private-answers.csv", "--items", "items.csv", "--column", "source", "--title", MARKUP)
    assert result.exit_code == 0
    assert_loads(folder := tmp_path / "release", tmp_path / "cache")
    tables = [pl.read_parquet(path).write_json() for path in folder.rglob("*.parquet")]
    everything = "".join([*tables, *(path.read_text("utf-8") for path in folder.iterdir() if path.is_file())])
    assert "fables" in everything
    assert not re.findall(rf"secret-|12\.34|hidden note|private-answers|{tmp_path.name}", everything)
    assert yaml.safe_load((folder / "README.md").read_text("utf-8").split("---\n")[1])["pretty_name"] == MARKUP

    assert cli("release", "private-answers.csv", "--sizes", "9", "0", "1").exit_code == 0
    assert not (folder / "data" / "validation.parquet").exists()
    (folder / "README.md").write_text("Filled in.")
    assert cli("release", "private-answers.csv").exit_code == 2
    assert (folder / "README.md").read_text() == "Filled in."


def test_the_columns_equal_the_aggregation_and_the_individual_answers(study):
    result, labels = descant.release(*study), descant.aggregate(*study).labels.sort("item")
    items, answers = joined(result.splits).sort("item"), result.answers
    assert items["labels"].list.join("|").equals(labels["labels"])
    assert_frame_equal(items.select("^p_.*$", "confidence"), labels.select("^p_.*$", "confidence"))
    counted = answers.group_by("item").agg(pl.col("labels").list.contains("joy").sum(), pl.first("split")).sort("item")
    assert counted["labels"].to_list() == items["votes_joy"].to_list()
    assert counted["split"].equals(items["split"])
    assert items["label_joy"].to_list() == items["labels"].list.contains("joy").to_list()

    def by_person(table):
        return table.sort("item").group_by("annotator").agg("labels").sort("annotator")["labels"].to_list()

    # The same people's answers, under names whose order tells nothing.
    ours, real = (
        by_person(answers.with_columns(pl.col("labels").list.sort().list.join("|"))),
        by_person(study[0].with_columns(pl.col("labels").str.split("|").list.sort().list.join("|"))),
    )
    assert sorted(ours) == sorted(real)
    assert ours != real
    assert answers.group_by("item").agg("annotator")["annotator"].list.first().unique().to_list() == ["annotator-01"]
    renamed = study[0].reverse().with_columns(pl.col("annotator").hash(1).cast(pl.String))
    assert descant.release(renamed, study[1]).answers.equals(answers)


@pytest.mark.parametrize("helper", ["the items' text", "machines' answers"])
def test_held_out_labels_owe_nothing_to_text_or_machines(study, helper):
    answers = study[0].filter(pl.col("annotator").is_in(["secret-0", "secret-1"]))
    machine = descant.aggregate(study[0], model="vote").labels.select("item", "labels")
    options = {"text": True} if "text" in helper else {"machines": machine}
    plain, helped = descant.release(answers, study[1]), descant.release(answers, study[1], **options)
    for split in ("validation", "test"):
        assert_frame_equal(plain.splits[split], helped.splits[split])
    assert not plain.splits["train"]["p_joy"].equals(helped.splits["train"]["p_joy"])
    assert f"In train, the model also drew on {helper}" in helped.card


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(1, 300), st.integers(1, 6))
def test_documents_and_equal_texts_stay_together(seed, size, length):
    random = np.random.default_rng(seed)
    texts = [f"{' ' * (n % 2)}{'Tt'[n % 2]}ext {random.integers(size * 20)}" for n in range(size)]
    items = pl.DataFrame({"document": np.arange(size) // length, "text": texts})
    splits = draw_splits(items, random.random((size, 3)) < 0.2, (8, 1, 1), seed)
    items = items.with_columns(pl.col("text").str.strip_chars().str.to_lowercase(), split=splits.codes)
    for key in ("document", "text") if "Equal texts are in one split" in splits.how else ("document",):
        assert items.group_by(key).agg(pl.col("split").n_unique())["split"].max() == 1


@pytest.mark.parametrize("length", [1, 5])
def test_splits_are_balanced_even_for_a_rare_label(length):
    ticks = np.random.default_rng(0).random((5000, 4)) < [0.5, 0.2, 0.05, 0.006]
    items = pl.DataFrame({"document": np.arange(5000) // length})
    draws = [draw_splits(items, ticks, (8, 1, 1), seed).codes for seed in (0, 0, 1)]
    assert np.array_equal(draws[0], draws[1])
    assert not np.array_equal(draws[0], draws[2])
    for code, share in enumerate((0.8, 0.1, 0.1)):
        assert ticks[draws[0] == code].sum(axis=0) == pytest.approx(share * ticks.sum(axis=0), rel=0.03, abs=1.5)


def test_a_short_line_that_all_documents_share_is_marked(study):
    items = study[1].with_columns(text=pl.when(pl.int_range(pl.len()) % 4 == 0).then(pl.lit("Yes.")).otherwise("text"))
    with pytest.warns(descant.DescantWarning, match="seen_in_train"):
        test = descant.release(study[0], items).splits["test"]
    assert len(test) == 20
    assert test["seen_in_train"].equals(test["text"] == "Yes.")


def test_one_story_cannot_be_split(study):
    with pytest.warns(descant.DescantWarning, match="No item is left for validation or test"):
        assert list(descant.release(study[0], study[1].with_columns(document=1)).splits) == ["train"]


def test_the_owners_splits_are_followed(study):
    result = descant.release(*study, split="part")
    assert sorted(result.splits["validation"]["item"]) == sorted(study[1].filter(part="dev ")["item"])
    with pytest.raises(descant.InputError, match="has 'fables' in the column 'source'"):
        descant.release(*study, split="source")


@pytest.mark.parametrize(("items", "has_correlation"), [(30, False), (100, True)])
def test_no_correlation_rests_on_a_handful_of_items(items, has_correlation):
    simulated = descant.simulate(items, 5, labels=3, documents=0, seed=1)
    *_, correlation = descant.release(simulated.answers).contents.baselines[0].columns
    assert np.isfinite(correlation.values).any() == has_correlation


def test_baselines(study):
    result = descant.release(*study, sizes=(2, 0, 1))
    names, micro, macro, _ = (column.values for column in result.contents.baselines[0].columns)
    assert micro[names.index("Ridge regression on words and characters")] > max(micro[0], 0.8)
    pairs = result.answers.join(result.splits["test"], "item")
    own, gold = (
        pairs.select(pl.col(column).list.contains(label).alias(label) for label in ("joy", "anger", "fear")).to_numpy()
        for column in ("labels", "labels_right")
    )
    person = names.index("One person, against the released labels")
    hits, misses = (own & gold).sum(axis=0), (own != gold).sum(axis=0)
    assert micro[person] == pytest.approx(hits.sum() / (hits.sum() + misses.sum() / 2))
    assert macro[person] == pytest.approx(np.mean(hits / (hits + misses / 2)))
    assert micro[person + 1] < micro[person]


def test_several_questions(tmp_path):
    rated = ratings(valence=(-3, 3))
    feeling = pl.when(pl.col("value") > 0).then(pl.lit("a b")).otherwise(pl.lit("a_b"))
    result = descant.release(questions(feeling=rated.select("item", "annotator", label=feeling), valence=rated))
    columns = result.splits["train"].columns
    assert {"feeling.label_a b", "feeling.votes_a_b", "valence.value_valence"} <= {*columns}
    assert not {"valence.labels", "valence.label_valence"} & {*columns}
    assert result.answers["rating_valence"].sum() == rated["value"].sum()
    assert_loads(result.write(tmp_path / "out"), tmp_path / "cache")


@given(st.lists(st.sampled_from(["a", "b", "c", "d", None]), max_size=40))
def test_no_count_of_people_is_under_five_even_by_subtraction(groups):
    counts = [people for _, people in safe_counts(pl.Series(groups, dtype=pl.String))]
    assert not counts or (min(counts) >= 5 and sum(counts) == len(groups))


def test_demographics_are_counted_in_the_card_only_and_a_withdrawal_stops_it(study):
    people = pl.DataFrame(
        {"annotator": [f"secret-{k}" for k in range(12)], "language": ["Welsh"] * 7 + ["Manx"] * 4 + [""]}
    )
    result = descant.release(*study, annotators=people, by="language")
    assert "| language | Welsh | 7 |" in result.card
    assert "Manx" not in result.card
    assert "Welsh" not in json.dumps(result.croissant) + result.answers.write_json()
    export = people.rename({"annotator": "Participant id"}).with_columns(
        pl.col("language").replace("", "CONSENT_REVOKED"), Status=pl.lit("APPROVED")
    )
    with pytest.raises(descant.InputError, match="withdrew consent"):
        descant.release(*study, annotators=export, by="language")
    result = descant.release(*study, annotators=export, by="language", participants=export)
    assert result.answers["annotator"].n_unique() == 11


@given(st.text("ab_*`[]()<>!&#|~\\-+=$:/. ", min_size=1).filter(str.strip))
def test_users_text_stays_text_in_markdown_and_latex(text):
    (_, inline, _) = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown_text(text))
    assert "".join(token.content for token in inline.children if token.type == "text") == " ".join(text.split())
    assert not re.search(r"[\\$&#_~]", re.sub(r"\\[$&#_]|\\text[a-z]+\{\}", "", latex_text(text)))


def test_highlights_and_free_text(tmp_path):
    items = pl.DataFrame({"item": [f"i{n}" for n in range(20)], "text": [f"😀 so glad {n}" for n in range(20)]})
    rows = [(f"i{n}", f"w{k}", 5 * (n % 2), 9 * (n % 2)) for n, k in np.ndindex(20, 3)]
    marked = pl.DataFrame(rows, schema=["item", "annotator", "start", "end"], orient="row")
    said = marked.select("item", "annotator", why="My name is Ada Quill, and this is why I chose " + pl.col("item"))
    asked = {"words": descant.read(marked, items), "why": descant.read(said, items, answer="why", format="text")}
    study = descant.Dataset({name: each.only_question() for name, each in asked.items()})

    result = descant.release(study)
    assert "Quill" not in result.answers.write_json() + result.card
    for row in joined(result.splits).iter_rows(named=True):
        spans = [row["text"][start:end] for start, end in zip(row["span_starts"], row["span_ends"], strict=True)]
        assert spans == row["span_texts"] == ["glad"] * (int(row["item"][1:]) % 2)
    assert sorted(map(tuple, result.answers["span_ends"])) == [()] * 30 + [(9,)] * 30

    result = descant.release(study, free_text=True)
    assert result.answers["text"].str.contains("Quill").sum() == 60
    assert_loads(result.write(tmp_path / "out"), tmp_path / "cache")
    with pytest.raises(descant.InputError, match="free text"):
        descant.release(asked["why"])
