"""The arrays keep the promises of answers.py."""

from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import descant
from descant import DescantWarning, InputError
from descant.core.scheme import SCHEMES
from descant.io import read_items, read_ticks
from descant.io.encode.arrangement import sort_answers
from descant.io.encode.codes import encode_names, look_up
from descant.io.files.cells import as_text

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")


def natural(name):
    return name.rstrip("0123456789"), len(name.encode()), name


@pytest.mark.parametrize("pattern", ["{}", "i{:03}", "line{1}_{0}", "é{}x", "9000000000000000000{}"])
@pytest.mark.parametrize("size", [1, 300, 30_000])
def test_names_are_coded_exactly_in_natural_order(pattern, size):
    numbers = np.random.default_rng(size).integers(0, size, 2 * size)
    cells = [pattern.format(n, n % 7) for n in numbers] + ["i", "007"]
    codes, names = encode_names(pl.Series(cells))
    assert names.to_list() == sorted(set(cells), key=natural)
    assert (codes.dtype, names.gather(codes).to_list()) == (np.int32, cells)


def test_names_that_a_sample_of_a_long_column_misses_are_coded():
    numbers = np.tile(np.arange(4), 100_000)
    numbers[1::1001] = np.arange(400) + 4
    cells = "w" + pl.Series(numbers).cast(pl.String)
    codes, names = encode_names(cells)
    assert len(names) == 404
    assert (codes == numbers).all()


@pytest.mark.parametrize("kind", [pl.Int16, pl.UInt64, pl.Int128, pl.Categorical, pl.Date, pl.Duration("ms")])
@pytest.mark.parametrize("lowest", [-3, 5])
def test_a_long_column_of_numbers_or_categories_is_coded_like_its_text(kind, lowest):
    numbers = pl.Series(3 * np.random.default_rng(0).integers(lowest, 900, 300_000))
    cells = (numbers.cast(pl.String) if kind == pl.Categorical else numbers).cast(kind, strict=False)
    (codes, names), (text_codes, text_names) = encode_names(cells), encode_names(as_text(cells))
    assert names.to_list() == text_names.to_list()
    assert (codes == text_codes).all()


def test_a_long_pandas_column_of_few_words_keeps_its_gaps(monkeypatch):
    monkeypatch.setattr("descant.core.threads.BLOCK", 4)
    cells = ["joy", None, "fear|joy", ""] * 20
    frame = pd.DataFrame({"item": [f"i{n}" for n in range(80)], "labels": pd.array(cells, "str")})
    assert descant.read(frame).table()["labels"].to_list() == [cell or "" for cell in cells]


@pytest.mark.parametrize("size", [0, 1, 20_000])
def test_names_are_looked_up_as_in_a_dictionary(size):
    rng = np.random.default_rng(size)
    places = {name: n for n, name in enumerate([*(f"i{n}" for n in rng.permutation(size)), None][: size * 2])}
    wanted = [None, *(f"i{n}" for n in rng.integers(2 * size + 1, size=30_000))]
    found = look_up(pl.Series(wanted), pl.Series(list(places), dtype=pl.String))
    assert found.tolist() == [places.get(name, -1) for name in wanted]


@pytest.mark.parametrize("top", [3, 2**19 + 1, 2**30])
def test_sorting_agrees_with_python(top):
    rng = np.random.default_rng(0)
    keys, seconds = [rng.choice([0, 1, top], 200).astype(np.int32) for _ in range(3)], rng.random(200)
    ordered, extras = sort_answers([key.copy() for key in keys], {"seconds": seconds})
    assert list(zip(*ordered, extras["seconds"], strict=True)) == sorted(zip(*keys, seconds, strict=True))


ids = st.sampled_from(["a1", "a2", "a10", "007", "b"])
answers = st.lists(st.tuples(ids, ids, st.frozensets(st.sampled_from("xyzw")), st.integers(1, 3)), min_size=1)


@given(answers, st.randoms())
def test_encoding_is_canonical_and_loses_nothing(rows, random):
    def read(rows):
        cells = [(item, who, "|".join(ticks), seconds) for item, who, ticks, seconds in rows]
        frame = pl.DataFrame(cells, ["item", "annotator", "labels", "seconds"], orient="row")
        return descant.read(frame, labels=list("zyxw"))

    study = read(rows)
    assert study.table().equals(read(random.sample(rows, len(rows))).table())
    decoded = [(i, w, frozenset(cell.replace("|", "")), s) for i, w, cell, s in study.table().rows()]
    assert Counter(decoded) == Counter(rows)
    shard, sets = study.shard, [sorted(np.array(study.labels)[ticks]) for ticks in study.task.sets]
    order = list(zip(shard.item, shard.annotator, shard.choice, strict=True))
    assert order == sorted(order)
    assert sets == sorted(sets, key=lambda labels: (len(labels), labels))
    assert study.task.kind.name == ("single" if all(len(row[2]) == 1 for row in rows) else "multi")
    assert {array.dtype for array in (shard.item, shard.annotator, shard.choice)} == {np.dtype(np.int32)}


def test_items_are_ordered_by_document_and_position(save):
    items = save(
        "item,document,position,speaker,ask\nd,two,,Al,\nc,two,10,,no\nb,two,9,Bo,1\ne,one,9,,\na,,,,\n", "i.csv"
    )
    study = descant.read(save("item,labels\nb,joy\nd,joy\n"), items)
    assert study.items["item"].to_list() == list("aebcd")
    assert study.items["ask"].to_list() == [True, True, True, False, True]
    assert (study.shard.document.tolist(), study.shard.speaker.tolist()) == ([-1, 0, 1, 1, 1], [-1, -1, 1, -1, 0])
    assert read_items(items)["item"].to_list() == list("dcbea")


def test_lines_that_name_no_document_share_one(save):
    study = descant.read(save("item,labels\na,joy\nb,joy\n"), save("item,position\na,2\nb,1\n", "i.csv"))
    assert (study.items["item"].to_list(), study.shard.document.tolist()) == (["b", "a"], [0, 0])
    assert study.codebook.documents.to_list() == [None]


def test_the_answers_own_file_may_describe_the_items(save):
    study = descant.read(save("item,labels,text,document,position\na,joy,Hi,d,2\na,joy,Hi,d,2\nb,joy,Bye,d,1\n"))
    assert study.items.select("item", "text", "position").rows() == [("b", "Bye", 1), ("a", "Hi", 2)]


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ("item,document,position\na,d,1\nb,d,1.0\n", r"i\.csv, row 3: the items 'a' and 'b' are both at position 1 of"),
        ("item\na\n", r"answers\.csv, row 3: the item 'b' is not in .*i\.csv"),
        ("item,text\na,x\nb,y\na,z\n", "row 4: the item 'a' is listed twice"),
        ("item,position\na,first\n", "row 2: the position 'first' is not a number"),
        ("item,ask\na,maybe\n", "row 2: the ask 'maybe' is neither true nor false"),
        ("name,text\na,x\n", "no item column"),
    ],
)
def test_bad_items(items, message, save, read):
    with pytest.raises(InputError, match=message):
        read(save("item,labels\na,joy\nb,joy\n"), save(items, "i.csv"))


def test_controls_stand_apart_and_their_options_never_join_the_labels(save):
    answers = save('item,annotator,labels,order\ni1,a,喜,2\nc1,a,"Yes, I am",1\nc1,b,Blue,1\nc2,b,neutral,2\n')
    controls = save('item,labels,kind\nc2,,x\nc1,"yes, I am",y\nc1,"喜, Fear",\n', "c.csv")
    study = descant.read(answers, controls=controls, scheme="nakamura")
    checks = study.checks
    assert (study.labels, study.task.n_annotators) == (SCHEMES["nakamura"].labels, 2)
    assert checks.controls.rows() == [("c1", "y"), ("c2", "x")]
    assert [set(map(frozenset, keys)) for keys in checks.keys] == [
        {frozenset({"yes, i am"}), frozenset({"happiness", "fear"})}, {frozenset()},
    ]  # fmt: skip
    assert [checks.responses[n] for n in checks.response] == [{"yes, i am"}, {"blue"}, set()]
    assert (checks.order.tolist(), study.shard.order.tolist()) == ([1, 1, 2], [2])


def test_controls_that_do_not_fit_are_pointed_out(save):
    answers, controls = save("item,labels\ni1,joy\nc1,joy\n"), save("item,labels\nc1,joy\nc2,joy\n", "c.csv")
    with pytest.warns(DescantWarning) as caught:
        study = descant.read(answers, save("item\ni1\nc1\n", "i.csv"), controls)
    assert "no answer mentions the controls 'c2'" in str(caught[0].message)
    assert "'c1' are also in" in str(caught[1].message)
    assert study.items["item"].to_list() == ["i1"]


def test_known_answers_add_their_labels_and_sets(save, read):
    answers = save("item,labels\ni1,joy|fear\ni2,joy\n")
    study = descant.read(answers, known=save("item,labels\ni2,Anger|JOY\ni9,joy\n", "k.csv"))
    assert study.labels == ("Anger", "fear", "joy")
    assert (study.shard.known[0], study.task.sets[study.shard.known[1]].tolist()) == (-1, [True, False, True])
    with pytest.raises(InputError, match="row 3: the item 'i2' has another known answer"):
        read(answers, known=save("item,labels\ni2,joy\ni2,fear\n", "k.csv"))


def test_ticks_of_a_truth_file():
    ticks = read_ticks(pl.Series(["Happiness|fear", None]), SCHEMES["ekman"].labels, SCHEMES["ekman"])
    assert ticks.astype(int).tolist() == [[0, 0, 1, 1, 0, 0], [0] * 6]
    with pytest.raises(InputError, match=r"truth\.csv, row 3: 'calm'"):
        read_ticks(pl.Series(["joy", "calm"]), ["joy"], name="truth.csv")


def values(study):
    return [[None if np.isnan(value) else value for value in row] for row in study.shard.values.tolist()]


def test_ratings_keep_repeats_and_count_blanks(save):
    rows = ["i1,a,joy,5", "i1,a,fear,1", "i1,a,joy,3", "i1,b,fear,2", "i1,b,joy,"]
    for ordered in (rows, rows[::-1]):
        study = descant.read(save("\n".join(["item,annotator,label,value", *ordered, ""])))
        assert values(study) == [[1, 3], [None, 5], [2, None]]
    assert (study.task.scale, study.account.set_aside, study.shard.values.dtype) == ((1, 5), {"skipped": 1}, np.float32)


def test_order_says_which_ratings_were_given_together(save):
    text = "item,annotator,label,value,order\ni,a,joy,5,1\ni,a,fear,1,1\ni,a,joy,3,2\ni,a,fear,4,2\n"
    assert values(descant.read(save(text))) == [[1, 5], [4, 3]]


def test_ratings_without_annotators_are_not_paired(save):
    assert values(descant.read(save("item,label,value\ni,joy,5\ni,fear,1\n"))) == [[1, None], [None, 5]]


def test_controls_among_ratings(save, read):
    rated = save("item,annotator,label,value\ni,a,joy,0\ni,a,fear,9\nc1,a,joy,8\nc1,a,fear,1\n")
    chosen = save("item,annotator,labels\nc2,a,Blue\n", "more.csv")
    controls = save("item,labels\nc1,joy\nc2,blue\n", "c.csv")
    checks = descant.read([rated, chosen], controls=controls).checks
    assert [checks.responses[n] for n in checks.response] == [{"joy"}, {"blue"}]
    with pytest.raises(InputError, match=r"more\.csv, row 2: this is a choice, but other answers are ratings"):
        read([rated, chosen])
