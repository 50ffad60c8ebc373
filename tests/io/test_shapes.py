"""The shapes in which data sets are published, and files as pandas, R and Excel write them."""

import io
import json
import zipfile
from datetime import time

import pandas as pd
import pytest
import xlsxwriter

import descant
from descant import DescantWarning, InputError

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")

VOTES = {"s1": ["joy", "joy", "fear"], "s2": ["fear", "anger", "fear"]}
PEOPLE = ["w1", "w2", "w3"]
NAMED = sorted(f"{item} {who} {vote}" for item, own in VOTES.items() for who, vote in zip(PEOPLE, own, strict=True))
UNNAMED = sorted(f"{item} {vote}" for item, own in VOTES.items() for vote in own)


def by_name(votes):
    return dict(zip(PEOPLE, votes, strict=True))


def nested(votes):
    return [{"id": n, "annotator_id": who, "label": vote} for n, (who, vote) in enumerate(by_name(votes).items())]


def workbook(fill):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        fill(book)
    return data.getvalue()


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (lambda votes: {"labels": votes}, UNNAMED),
        (lambda votes: {"gold_label": "joy", "annotator_labels": [*votes, ""]}, UNNAMED),
        (lambda votes: {"label": "joy"} | {f"label{n}": vote for n, vote in enumerate(votes)}, UNNAMED),
        (lambda votes: {"votes": "|".join(votes)}, UNNAMED),
        (lambda votes: {"annotations": str([[vote] for vote in votes]), "annotators": str(PEOPLE)}, NAMED),
        (lambda votes: {"annotations": by_name(votes), "annotators": ",".join(PEOPLE)}, NAMED),
        (lambda votes: {"annotators": nested(votes), "label": "joy"}, NAMED),
        (lambda votes: {"annotators": {"label": votes, "annotator_id": PEOPLE}, "tokens": ["a", "a", "b"]}, NAMED),
        (
            lambda votes: {
                "annotations": ",".join(votes),
                "annotators": ",".join(PEOPLE),
                "other_info": {"annotators group": "a,a,b", "other annotations": {"rude": "0,0,1"}},
            },
            NAMED,
        ),
    ],
)
@pytest.mark.parametrize("form", ["list", "keyed", "wrapped"])
def test_votes_in_json(record, expected, form, save, said):
    keyed = {item: record(votes) for item, votes in VOTES.items()}
    records = [{"id": item} | own for item, own in keyed.items()]
    whole = {"list": records, "keyed": keyed, "wrapped": {"version": 2, "data": records}}[form]
    assert said(save(json.dumps(whole), "a.json")) == expected


def test_votes_joined_in_a_cell_with_no_header(save):
    text = "".join(f"{'AB'[n % 2]},This is line number {n},{'-'.join(VOTES['s1'])}\n" for n in range(6))
    assert descant.read(save(text)).shard.counts.tolist() == [3] * 6


def test_a_list_without_repeats_is_one_answer(save, said):
    assert said(save([{"id": 1, "labels": ["joy", "fear"]}, {"id": 2, "labels": ["joy"]}])) == ["1 fear|joy", "2 joy"]


def test_a_damaged_list(save):
    rows = [[n, "['joy', 'jo" if n == 2 else str(VOTES["s1"]), str(PEOPLE)] for n in range(4)]
    with pytest.raises(InputError, match=r"row 4.*is not a list"):
        descant.read(save([["id", "annotations", "annotators"], *rows]))


def test_lists_of_unequal_length(save):
    records = [{"id": n, "annotations": VOTES["s1"], "annotators": PEOPLE[: 3 - (n == 11)]} for n in range(12)]
    with pytest.raises(InputError, match=r"row 12.*not as long"):
        descant.read(save(records))


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records"])
def test_pandas_orientations(orient, save, said):
    frame = pd.DataFrame([line.split() for line in NAMED], columns=["item", "annotator", "label"])
    assert said(save(frame.to_json(orient=orient))) == NAMED


def test_ids_that_start_again_in_each_document(save, said):
    assert said(save("document,item,label\nd1,0,joy\nd1,1,joy\nd2,0,fear\n")) == ["d1 0 joy", "d1 1 joy", "d2 0 fear"]


def test_a_row_for_each_ticked_label(save):
    rows = [[n, who, label] for n in range(5) for who in "ab" for label in ("joy", "fear")]
    study = descant.read(save([["item", "annotator", "label"], *rows]))
    assert (study.table()["labels"].to_list(), study.account.kept) == (["fear|joy"] * 10, 20)
    with pytest.raises(InputError, match="the labels of one answer"):
        descant.read(save([["item", "annotator", "label"], *rows[:6]]))


def test_counts_show_by_their_total_and_a_nameless_row_is_set_aside(save):
    study = descant.read(save(",count,joy,fear,class,tweet\n0,3,2,1,0,Hi\n1,3,0,3,1,Oh\n2,2,1,1,0,\n"))
    assert (study.labels, study.shard.n_answers, study.account.set_aside) == (("fear", "joy"), 6, {"nameless": 1})


def test_a_sheet_or_a_zipped_file_for_each_annotator(save, said):
    def fill(book):
        for who, rows in {"ann": [[1, 2], [3, 3], [2, 1]], "bob": [[1, 1], [], [3, 1]]}.items():
            sheet = book.add_worksheet(who)
            for n, row in enumerate([["joy", "fear"], *rows]):
                sheet.write_row(n, 0, row)

    assert said(save(workbook(fill), "b.xlsx"), format="ratings")[-2:] == ["row3 bob fear 1", "row3 bob joy 3"]
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for who in ("ann", "bob"):
            archive.writestr(f"{who}/answers.csv", "id,label\n1,joy#fear\n2,joy\n")
    assert said(save(data.getvalue(), "all.zip")) == ["1 ann fear|joy", "1 bob fear|joy", "2 ann joy", "2 bob joy"]


def test_sheets_that_differ_are_offered_in_groups(save, cli):
    def fill(book):
        for name, titles in {"a": ["id", "label"], "b": ["id", "label"], "c": ["item", "answer"], "d": "xy"}.items():
            sheet = book.add_worksheet(name)
            for n, row in enumerate([titles, [1, "joy"], [2, "fear"]]):
                sheet.write_row(n, 0, row)

    refusal = cli("convert", save(workbook(fill), "b.xlsx").name, "--out", "o").stderr
    assert "descant convert 'b.xlsx#a' 'b.xlsx#b' --out o\n" in refusal


def test_one_and_one_point_zero(save, said):
    assert said(save("item,rater1,rater2\na,1,1.0\nb,0,\n")) == ["a rater1 1", "a rater2 1", "b rater1 0"]
    files = [save("item,annotator,label\n7,a,1\n", "a.csv"), save("item,annotator,label\n7.0,b,1.0\n", "b.csv")]
    assert said(files) == ["7 a 1", "7 b 1"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"item","Ann","Bob"\n"a","NA",NA\n"b",NA,"x,NA,y"\n', ["a Ann NA", "b Bob NA|x|y"]),
        ('"item","labels"\n"a","joy"\n"a",NA\n', ["a joy"]),
        ('"item"\t"labels"\n"1"\t"a"\t"joy"\n', ["a joy"]),
        ("item,Ann,Bob\na,joy,NA\nb,NA,joy\nc,joy,joy\n", ["a Ann joy", "b Bob joy", "c Ann joy", "c Bob joy"]),
        ("item,label\na,1\nb,NA\nc,0\n", ["a 1", "c 0"]),
    ],
)
def test_files_from_r(text, expected, save, said):
    assert said(save(text)) == expected


@pytest.mark.parametrize(("other", "skipped"), [("fear", {"skipped": 1}), ("fear|joy", {})])
def test_a_rare_blank_among_single_choices_is_a_skip(other, skipped, save, read):
    rows = [[n, "" if n == 5 else other if n == 150 else "joy"] for n in range(200)]
    assert read(save([["item", "labels"], *rows]))[1].set_aside == skipped


@pytest.mark.parametrize("mark", ["\t", ","])
def test_quotation_marks_that_are_text(mark, save, said):
    texts = ['"Come in', "It is cold", 'Sit down."', '"No" she said']
    path = save(
        "".join(
            f"{n}{mark}{text}{mark}{label}\n"
            for n, text, label in [("item", "text", "labels"), *((n, text, "joy") for n, text in enumerate(texts))]
        )
    )
    assert len(said(path)) == 4
    assert descant.read(path).items["text"].to_list() == texts


def test_merged_headers_and_time_cells(save, said):
    def wide(book):
        sheet = book.add_worksheet()
        for first, last, title in [((0, 0), (1, 0), "item"), ((0, 1), (0, 2), "Ann"), ((0, 3), (0, 4), "Bob")]:
            sheet.merge_range(*first, *last, title)
        sheet.write_row(1, 1, ["joy", "fear"] * 2)
        sheet.write_row(2, 0, ["a", 1, 0, 1, 1])

    def timed(book):
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["item", "labels", "seconds"])
        sheet.write_row(1, 0, ["a", "joy"])
        sheet.write_datetime(1, 2, time(0, 1, 5), book.add_format({"num_format": "mm:ss"}))

    assert said(save(workbook(wide))) == ["a Ann joy", "a Bob fear|joy"]
    assert descant.read(save(workbook(timed))).shard.seconds.tolist() == [65]


def test_a_mark_for_thousands(save):
    study = descant.read(save('item,labels,seconds\na,joy,"1,250.75"\nb,joy,"2,100"\n'))
    assert study.shard.seconds.tolist() == [1250.75, 2100]


def test_a_stray_cell_far_from_the_table(save):
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["item", "labels"])
        sheet.write("XFD1048576", "x")

    with pytest.raises(InputError, match=r"stray cell.*XFD1048576"):
        descant.read(save(workbook(fill)))


def test_a_slider_is_ratings(save):
    with pytest.warns(DescantWarning, match="0 to 100"):
        study = descant.read(
            save([["item", "annotator", "answer"], *([n // 3, n % 3, n * 37 % 101] for n in range(60))])
        )
    assert study.task.kind.name == "ratings"
