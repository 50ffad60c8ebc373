"""Reading best-worst tuples and pairs."""

import polars as pl
import pytest

import descant

TUPLES = [("joy", "tax", "war", "rain", "joy", "war", "A"), ("war", "rain", "tax", "joy", "rain", "tax", "B")]
PAIRS = [("joy", "tax", "joy", "tax", "A"), ("tax", "war", "war", "tax", "B"), ("war", "joy", "tie", "tie", "A")]


def read_text(tmp_path, text, **options):
    (path := tmp_path / "answers.csv").write_text(text)
    return descant.read(path, **options)


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("item1,item2,item3,item4,best,worst,annotator", "joy,war", "rain,tax"),
        ("Item1,Item2,Item3,Item4,BestItem,WorstItem,WorkerId", " Joy,WAR ", "rain,tax"),
        ("word_1,word_2,word_3,word_4,most_positive,least_positive,rater", "1,3", "2,3"),
        ("item1,item2,item3,item4,best,worst,annotator", "0,2", "1,2"),
        ("text_a,text_b,text_c,text_d,best,worst,annotator", "A,C", "b,c"),
        ("item1,item2,item3,item4,best,worst,annotator", "Item 1,item3", "item2,item3"),
    ],
)
def test_choices_may_be_ids_or_positions(tmp_path, header, first, second):
    answers = read_text(tmp_path, f"{header}\njoy,tax,war,rain,{first},A\nwar,rain,tax,joy,{second},B\n")
    assert answers.table().rows() == TUPLES


@pytest.mark.parametrize(
    ("header", "winners"),
    [
        ("left,right,winner,annotator", "joy war tie"),
        ("left,right,label,worker", "joy war draw"),  # crowd-kit
        ("left,right,winner,annotator", "left right tie"),
        ("left,right,winner,annotator", "1 2 0"),  # evalica's Winner
        ("model_a,model_b,winner,annotator", "model_a model_b tie"),
        ("item1,item2,winner,annotator", "1 2 Tie"),
    ],
)
def test_pairs_in_their_usual_shapes(header, winners):
    rows = [(*pair[:2], winner, pair[-1]) for pair, winner in zip(PAIRS, winners.split(), strict=True)]
    assert descant.read(pl.DataFrame(rows, header.split(","), orient="row")).table().rows() == PAIRS


def test_any_columns_can_be_named(tmp_path):
    text = "p,q,r,s,top,bottom,who\n" + "\n".join(map(",".join, TUPLES))
    options = {"format": "comparisons", "item": list("pqrs"), "answer": ["top", "bottom"], "annotator": "who"}
    assert read_text(tmp_path, text, **options).table().rows() == TUPLES


def test_small_numbers_as_ids_are_not_taken_for_positions():
    table = pl.DataFrame({"item1": [3, 2], "item2": [1, 3], "item3": [2, 1], "best": [3, 1], "worst": [1, 2]})
    assert descant.read(table).table().sort("item1").equals(table.sort("item1"))


def test_faulty_rows_are_counted_and_named(tmp_path):
    rows = ["a,b,c,a,c", "a,b,c,b,b", "a,b,c,z,a", "a,a,c,a,c", "a,b,c,,", "a,,,a,", "b,c,,c,", "a,b,c,,b"]
    with pytest.warns(descant.DescantWarning) as said:
        answers = read_text(tmp_path, "\n".join(["item1,item2,item3,best,worst", *rows]))
    faults = {"best equal to worst": 3, "choice not shown": 4, "item shown twice": 5, "item shown alone": 7}
    assert answers.account.set_aside == dict.fromkeys([*faults, "skipped"], 1)
    assert all(any(f"row {row}: {fault}" in str(each.message) for each in said) for fault, row in faults.items())
    assert set(answers.table()["best", "worst"].rows()) == {("a", "c"), ("c", "b"), (None, "b")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("left,right,winner\na,b,0\nb,c,1\n", "which side"),
        ("shown,best,worst\na b c,a,c\n", "item1 and item2"),
        (",".join(f"item{n}" for n in range(1, 10)) + ",best,worst\n" + "a,b,c,d,e,f,g,h,i,a,b\n", "limit is 8"),
    ],
)
def test_what_cannot_be_read_is_refused(tmp_path, text, message):
    with pytest.raises(descant.InputError, match=message):
        read_text(tmp_path, text)


def test_a_member_that_the_items_lack_is_named(tmp_path):
    with pytest.raises(descant.InputError, match=r"row 3: the item 'z'"):
        read_text(tmp_path, "left,right,winner\na,b,a\na,z,a\n", items=pl.DataFrame({"item": ["a", "b"]}))


def test_labels_for_pairs_of_texts_are_not_comparisons():
    table = pl.DataFrame({"item": [1, 1, 2], "text1": "x", "text2": "y", "label": ["same", "other", "other"]})
    assert descant.read(table).labels == ("other", "same")


def test_a_column_that_tells_dimensions_apart_is_not_pooled():
    rows = [(f"a{n}", f"b{n}", f"a{n}", who, asked) for n in range(9) for who in "AB" for asked in ("joy", "fear")]
    table = pl.DataFrame(rows, ["left", "right", "winner", "annotator", "emotion"], orient="row")
    with pytest.raises(descant.InputError, match="'emotion'"):
        descant.read(table)
    assert list(descant.read(table, question="emotion").questions) == ["joy", "fear"]
