"""The general layouts, and what a cell says."""

import pandas as pd
import pytest

import descant
from descant import DescantWarning, InputError

SINGLE = ["i1 ann joy", "i1 bob joy", "i2 ann joy", "i2 cy fear"]


@pytest.mark.parametrize(
    "text",
    [
        "Task,Worker ID,Answer\ni1,ann,joy\ni1,bob,joy\ni2,ann,joy\ni2,cy,fear\ni2,bob,\n",
        "item,rater,source,feeling\ni1,ann,a,joy\ni1,bob,a,joy\ni2,ann,b,joy\ni2,cy,b,fear\n",
        "annotator,i1,i2\nann,joy,joy\nbob,joy,\ncy,,fear\n",
        "text_id,annotator_id,joy,fear\ni1,ann,1,0\ni1,bob,1,0\ni2,ann,1,0\ni2,cy,0,1\ni2,bob,,\n",
        "item,rater,joy,fear\ni1,ann,1.00,0\ni1,bob,1.0,0\ni2,ann,1.0E+00,0\ni2,cy,0.0,1\n",
        "item,annotator,joy,fear\ni1,ann,x,\ni1,bob,X,\ni2,ann,TRUE,\ni2,cy,,x\n",
        "annotator,item1,item2,label2,label1\nann,i1,i2,joy,joy\nbob,i1,,,joy\ncy,,i2,fear,\n",
    ],
)
def test_layouts_are_recognised(text, save, said):
    assert said(save(text)) == SINGLE


def test_a_column_for_each_annotator(save, said):
    path = save("item,text,A,B,C,notes\ni1,Hi,joy,joy,-,odd\ni2,Oh,joy,-,joy,\ni3,No,,anger,anger,\n")
    assert said(path) == ["i1 A joy", "i1 B joy", "i2 A joy", "i2 C joy", "i3 B anger", "i3 C anger"]


def test_no_column_is_lost_for_being_varied(save):
    rows = [[f"i{n}", "same", f"l{n}", f"l{n + 1}"] for n in range(12)]
    assert descant.read(save([["item", "a", "b", "c"], *rows]), format="column-per-annotator").shard.n_answers == 36
    rows = [[f"i{n}", "w", 0, n / 7] for n in range(12)]
    assert descant.read(save([["item", "rater", "joy", "fear"], *rows]), format="ratings").labels == ("fear", "joy")


def test_columns_can_be_named(save, said, read):
    path = save("site,device,who,q1,q2\na,phone,ann,joy,x\na,desk,ann,fear,y\n")
    assert said(path, item=["site", "device"], annotator="WHO", answer="q1") == ["a desk ann fear", "a phone ann joy"]
    with pytest.raises(InputError, match=r"no column that matches .answer=.q3.*'site', 'device'"):
        read(path, item="site", answer="q3")


def test_a_key_of_several_columns_never_merges_items(save):
    assert descant.read(save("a,b,labels\nx y,z,joy\nx,y z,joy\n"), item=["a", "b"]).shard.n_items == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("thing,annotator,labels\na,w,joy\n", "no item column.*'thing'.*item="),
        ("item,annotator\na,w\n", "no labels column"),
        ("item,annotator,labels,Labels\na,w,joy,fear\n", "columns 3 and 4 are both called"),
        ("item,annotator,labels\na,w,joy\n,v,joy\n", "row 3: this answer has no item"),
        ("item,annotator,labels\na,w,joy\nb,,joy\n", "row 3: this answer has no annotator"),
        ("item,annotator,labels,seconds\na,w,joy,soon\n", "row 2: the seconds 'soon' is not a number"),
        ("id,text,labels\n1,Hi,joy\n2,Hi,fear\n", "(?s)texts repeat.*item=.text.*item=.id"),
    ],
)
def test_bad_tables(text, message, save, read):
    with pytest.raises(InputError, match=message):
        read(save(text))


NUMBERS = "item,joy,fear\ni1,2,1\ni2,0,1\ni3,0,0\n"


@pytest.mark.parametrize("text", [NUMBERS, "item,a,b\ni1,0,1\ni2,1,1\n", "a,b\n1,2\n3,0\n"])
def test_numbers_get_a_question_and_never_a_guess(text, save, read):
    with pytest.raises(InputError, match=r"(?s)Which layout.*format=.ratings"):
        read(save(text))


def test_the_answer_to_the_layout_question(save, said, read):
    path = save(NUMBERS)
    assert said(path, format="counts") == ["i1 fear", "i1 joy", "i1 joy", "i2 fear"]
    assert descant.read(path, format="counts").account.set_aside == {"blank": 1}
    assert descant.read(path, format="ratings").shard.values.tolist() == [[1, 2], [1, 0], [0, 0]]
    assert said(path, format="column-per-annotator")[:2] == ["i1 fear 1", "i1 joy 2"]
    with pytest.raises(InputError, match="row 2: the joy '2' is neither ticked nor unticked"):
        read(path, format="column-per-label", answer=["joy", "fear"])
    with pytest.raises(InputError, match="row 2: the joy '2' is neither ticked nor unticked"):
        read(path, format="column-per-label")
    with pytest.raises(InputError, match=r"row 2: the joy '0\.5' is not a count"):
        read(save("item,joy,fear\ni1,0.5,1\n"), format="counts")


def test_a_wide_table_with_no_item_column(save, said):
    assert said(save("clip,joy,fear\na,1,0\nb,0,1\n"), format="counts") == ["a joy", "b fear"]
    assert said(save("joy,fear\n1,0\n0,1\n"), format="counts") == ["row1 joy", "row2 fear"]
    votes = ["row1 A joy", "row1 B joy", "row2 A fear"]
    assert said(save("A,B\njoy,joy\nfear,\n"), format="column-per-annotator") == votes
    frame = pd.DataFrame({"A": ["joy", "fear"], "B": ["joy", None]}, index=["row1", "row2"])
    assert said(frame.iloc[::-1], format="column-per-annotator") == votes


def test_numbered_raters_need_no_question(save, said):
    path = save("id,Rater 1,Rater 2,label\n1,0,1,0\n2,1,,1\n")
    assert said(path) == ["1 Rater 1 0", "1 Rater 2 1", "2 Rater 1 1"]


@pytest.mark.parametrize("label", ["None", "NA", "null", "0", "false", "nan", "N/A", "[noise]"])
def test_words_for_nothing_are_labels(label, save, said):
    assert said(save(f"item,labels\ni2,{label}\ni2,{label}\ni2,joy\n")) == sorted([f"i2 {label}"] * 2 + ["i2 joy"])
    assert said(save(f"item,a,b\ni1,{label},joy\ni2,joy,\n")) == [f"i1 a {label}", "i1 b joy", "i2 a joy"]


def test_none_of_these_skipped_and_not_shown_stay_apart(save, said):
    assert said(save("item,labels\ni1,joy\ni2,\n")) == ["i1 joy", "i2"]
    assert descant.read(save("item,label\ni1,joy\ni2, \ni3,joy\n")).account.set_aside == {"skipped": 1}
    wide = descant.read(save("item,a,b\ni1,joy,\ni2,[],joy\n"))
    assert (wide.table()["labels"].to_list(), wide.account.set_aside) == (["joy", "", "joy"], {})


def test_ids_stay_as_typed(save, said):
    assert said(save("item,annotator,labels\n1,1,0\n1,2,0\n2,1,1\n2,2,1\n")) == ["1 1 0", "1 2 0", "2 1 1", "2 2 1"]
    ids = ["007", "7", "7.0", "1e3", "A", "a", "1231000000000000008", "1231000000000000009", "NA"]
    study = descant.read(save([["item", "annotator", "labels"], *([name, name, "joy"] for name in ids)]))
    assert sorted(study.items["item"]) == sorted(study.codebook.annotators) == sorted(ids)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,annotator,labels\nx,a,joy\nx,b,joy\n", "item column looks wrong"),
        ("item,labels\ni1,joy\ni1 ,joy\ni2,joy\n", "'i1 ' and 'i1' count as two items"),
        ("item,labels\n1.231E+18,joy\ni2,joy\n", "long id that was rounded"),
        ("item,who,labels\ni1,a,joy\ni2,b,joy\n", "no annotator column.*'who'"),
    ],
)
def test_doubtful_ids_get_a_warning(text, message, save, read):
    with pytest.warns(DescantWarning, match=message):
        read(save(text))


def test_case_spacing_and_unicode_form_make_one_label(save):
    cells = ["Très  bien", "très bien", " très bien", "très bien", "TRE\u0300S BIEN", "ｊｏｙ|joy", "joy"]
    assert descant.read(save([["item", "labels"], *enumerate(cells)])).labels == ("joy", "très bien")


@pytest.mark.parametrize(
    ("cells", "labels", "expected"),
    [
        (["1,2,3"], (), ["1|2|3"]),
        (["joy;fear", "anger"], (), ["fear|joy", "anger"]),
        (["joy, fear", "joy", "fear"], (), ["fear|joy", "joy", "fear"]),
        (["Yes, very", "Yes, a bit", "No"], (), ["Yes, very", "Yes, a bit", "No"]),
        (["Yes, but rarely", "Yes"], (), ["Yes, but rarely", "Yes"]),
        (["sad (grief,loss)", "joy"], (), ["sad (grief,loss)", "joy"]),
        (["['b', 'a']", '["a"]', "[]", "['a' 'b']", "{'a'}", "set()"], (), ["a|b", "a", "", "a|b", "a", ""]),
        (["joy, calm, fear", "fear"], ("joy, calm", "fear"), ["joy, calm|fear", "fear"]),
        (["a|b|c", "c", "A|B"], ("a|b", "c"), ['["a|b", "c"]', '["c"]', '["a|b"]']),
    ],
)
def test_a_cell_is_split_into_its_labels(cells, labels, expected, save, said):
    path = save([["item", "labels"], *enumerate(cells)])
    assert said(path, labels=labels) == [f"{n} {cell}".strip() for n, cell in enumerate(expected)]


def test_a_separator_can_be_named(save, said):
    assert said(save("item,labels\ni1,joy + fear\n"), separator="+") == ["i1 fear|joy"]


def test_schemes(save, said, read):
    path = save("item,labels\ni1,喜|Fear\ni2,Neutral\n")
    assert said(path, scheme="nakamura") == ["i1 happiness|fear", "i2"]
    assert said(path, scheme="nakamura-ja") == ["i1 喜|怖", "i2"]
    with pytest.raises(InputError, match=r"answers\.csv, row 3: 'jyo' is not one of .*Is it 'joy'\?.*labels="):
        read(save("item,labels\ni1,joy\ni1,fear|jyo\ni2,jyo\n"), scheme="ekman")


def test_free_text_is_noticed(save, read):
    comments = [["item", "labels"], *([f"i{n // 3}", f"I felt this was about {n} things"] for n in range(12))]
    with pytest.raises(InputError, match="look like free text"):
        read(save(comments))
    own_text = [["item", "labels"], *([n // 3, f"This is the text of line {n // 3}"] for n in range(90))]
    with pytest.raises(InputError, match="look like free text"):
        read(save(own_text))


def test_files_may_have_different_layouts(save, said):
    files = [save("item,annotator,labels\ni1,ann,joy;fear\n", "a.csv"), save("annotator,i1,i2\nbob,joy,joy\n", "b.csv")]
    assert said(files) == ["i1 ann fear|joy", "i1 bob joy", "i2 bob joy"]


def test_one_file_for_each_annotator(save, said):
    files = [save("item,labels\ni1,joy\ni2,joy\n", "ann.csv"), save("item,labels\ni1,joy\ni2,fear\n", "bob.csv")]
    assert said(files) == said(files, annotator="file") == ["i1 ann joy", "i1 bob joy", "i2 ann joy", "i2 bob fear"]
    assert said(files, annotator="none") == ["i1 joy", "i1 joy", "i2 fear", "i2 joy"]


def test_two_annotators_who_agree_on_everything_are_still_two(save, said):
    files = [save("item,labels\ni1,joy\n", name) for name in ("ann.csv", "bob.csv")]
    assert said(files, annotator="file") == ["i1 ann joy", "i1 bob joy"]


def test_batches_of_votes_get_no_annotators(save):
    files = [save("item,labels\ni1,joy\ni1,joy\n", "a.csv"), save("item,labels\ni1,fear\ni2,fear\n", "b.csv")]
    assert descant.read(files).task.anonymous


def test_equal_rows_all_count_but_a_file_counts_once(save):
    text = "item,annotator,labels\ni1,a,joy\ni1,a,joy\ni2,a,joy\n"
    study = descant.read([save(text), save(text), save(text, "copy.csv")])
    assert (study.shard.n_answers, study.account.read, study.account.set_aside) == (3, 9, {"duplicate": 6})
