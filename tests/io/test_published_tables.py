"""Published tables hold more than answers: summaries, sources, row numbers, and titles of their authors' own."""

import pytest

import descant
from descant import InputError

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")

LABELS = ("joy", "fear", "anger")
CROSSED = [(item, person) for item in range(6) for person in range(3)]


def table(path, **options):
    return descant.read(path, **options).table()


def sentence(n):
    return f"This is the line with number {n}"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "id,A1 mean,A1 joy,A1 fear,A2 mean,A2 joy,A2 fear\ns,2.5,1,4,3.5,2,5\n",
            ["s A1 fear 4", "s A1 joy 1", "s A2 fear 5", "s A2 joy 2"],
        ),
        ("item,rater,max_score,score\ns,a,4,3\nt,a,5,2\nu,a,3,1\n", ["s a score 3", "t a score 2", "u a score 1"]),
        (
            "item,Ann,Bob,gold_mood\ns,joy,fear,joy\nt,fear,fear,fear\n",
            ["s Ann joy", "s Bob fear", "t Ann fear", "t Bob fear"],
        ),
        ("item,mood,mood1,mood2\ns,joy,joy,joy\n", ["s mood1 joy", "s mood2 joy"]),
        (
            "id,joy_R,joy_R1,joy_R2,fear_R,fear_R1,fear_R2\ns,2.5,2,3,4.5,4,5\n",
            ["s R1 fear 4", "s R1 joy 2", "s R2 fear 5", "s R2 joy 3"],
        ),
        ("item,score_1,score_2,avg_score\ns,1,4,2.5\n", ["s rating 1", "s rating 4"]),
    ],
)
def test_summaries_are_no_answers(content, expected, save, said):
    assert said(save(content)) == expected


@pytest.mark.parametrize(
    "content",
    [
        "file,a,b,c,J,N,numResponses,meanJ\ns,7,8,9,2,1,3,0.5\nt,1,1,1,0,1,1,-1\n",
        "text,J,N,n_annotations,label\ns,2,1,3,J\nt,0,1,1,N\n",
    ],
)
def test_counts_among_other_numbers(content, save, said):
    assert said(save(content)) == ["s J", "s J", "s N", "t N"]


def test_a_row_of_words_does_not_hide_counts(save):
    with pytest.raises(InputError, match=r"row 2.*is not a number"):
        table(save("text,joy,fear,n_votes,label\n-,n,n,n,-\ns,2,1,3,joy\nt,0,1,1,fear\nu,4,1,5,joy\n"))


def test_the_keys_of_an_object_go_by_their_own_names(save):
    records = [{"id": n, "label_counts": {"joy": 10 * n, "fear": 100 - 10 * n}} for n in range(6)]
    assert table(save(records, "a.jsonl"))["labels"].value_counts(sort=True).rows() == [("fear", 450), ("joy", 150)]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ('uid,verb,heard\ns,say,"2, -1, 2"\nt,see,"-3, 0, 0"\n', "a.csv"),
        ([{"id": "s", "natural": [2, -1, 2]}, {"id": "t", "natural": [-3, 0, 0]}], "a.jsonl"),
        ("s\t1.0\t[2, -1, 2, 2, 2]\nt\t-1.0\t[-3, 0, 0, 0, 0]\nu\t1.0\t[2, 2, 2, 2, 2]\n", "a.txt"),
    ],
)
def test_listed_ratings_under_any_title(content, name, save):
    ratings = table(save(content, name))
    assert set(ratings.filter(item="s")["value"]) == {2, -1}
    assert set(ratings.filter(item="t")["value"]) == {-3, 0}


def test_listed_sliders_beside_their_source(save):
    sliders = [[10.5, -3.25, 40.5], [7.5, -1.5, 2.5, 9.5]]
    records = [{"premise": sentence(n), "task": "news", "id": n, "labels": own} for n, own in enumerate(sliders)]
    assert table(save(records, "a.jsonl")).group_by("item").len().sort("item").rows() == [("0", 3), ("1", 4)]


def test_the_words_of_a_response_are_no_votes(save):
    records = [
        {"id": n, "response": f"the dog{n} saw the cat{n} and a bird{n}", "ratings": [1, 2, 2]} for n in range(4)
    ]
    assert len(table(save(records, "a.jsonl"))) == 12


def test_voters_listed_under_each_label(save, said):
    lists = [{"joy": ["a", "b"], "fear": []}, {"joy": ["b"], "fear": ["a"]}]
    records = [{"id": n, "label_distribution": own} for n, own in enumerate(lists)]
    assert said(save(records, "a.jsonl")) == ["0 a joy", "0 b joy", "1 a fear", "1 b joy"]


def test_several_lists_of_records_raise_a_question(save):
    records = [{"id": 1, "expert_annotations": [{"mood": "joy"}], "crowd_annotations": [{"mood": "fear"}] * 2}]
    with pytest.raises(InputError, match="several lists of answers"):
        table(path := save(records, "a.jsonl"))
    assert table(path, answer="crowd_annotations")["labels"].to_list() == ["fear"] * 2


def test_keys_inside_records_are_accounted_for(save):
    records = [{"id": n, "ratings": [{"worker": w, "label": "joy", "age": 30} for w in "ab"]} for n in range(2)]
    assert "left 'ratings.age'" in descant.read(save(records, "a.jsonl")).account.describe_columns()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("text,rude_G1,annotator_G1,rude_G2,annotator_G2\ns,1,Ann,0,Bob\n", ["s Ann 1", "s Bob 0"]),
        ("id,label_1,label_2,label_3\ns,,joy,fear\nt,joy,,joy\n", ["s 2 joy", "s 3 fear", "t 1 joy", "t 3 joy"]),
        ("item,Rude (Expert 1),Rude (Expert 2)\ns,yes,no\n", ["s Rude (Expert 1) yes", "s Rude (Expert 2) no"]),
        ("essay_id,rater1_score,rater2_score\ns,2,3\n", ["s rater1_score rating 2", "s rater2_score rating 3"]),
    ],
)
def test_people_in_a_wide_table(content, expected, save, said):
    assert said(save(content)) == expected


@pytest.mark.parametrize(
    ("titles", "cells"),
    [
        ("id,image_id", lambda item, person: [3 * item + person, f"picture{item}"]),
        ("task,text", lambda item, person: [["news", "blogs"][item % 2], sentence(item)]),
        ("doc_id,system", lambda item, person: [item // 2, "AB"[item % 2]]),
        ("premise,hypothesis", lambda item, person: [sentence(item // 3), sentence(item % 3)]),
        ("word1,word2", lambda item, person: ["ab"[item // 3], "xyz"[item % 3]]),
        ("word,pair_id", lambda item, person: [["just", "only"][item % 2], f"p{item}"]),
        ("paper,venue", lambda item, person: [f"p{item}", "here"]),
    ],
)
def test_the_item_is_what_people_share(titles, cells, save):
    rows = [[*cells(item, person), person, LABELS[(item + person // 2) % 3]] for item, person in CROSSED]
    answers = table(save([[*titles.split(","), "annotator", "label"], *rows]))
    assert answers["item"].value_counts()["count"].to_list() == [3] * 6


@pytest.mark.parametrize("person", ["id", "listener"])
def test_two_columns_that_could_each_name_the_people(person, save):
    rows = [[f"t{item}", who, LABELS[(item + who // 2) % 3]] for item, who in CROSSED]
    with pytest.raises(InputError, match=f"track is the item, and {person} the annotator"):
        table(save([["track", person, "label"], *rows]))


def test_rows_of_votes_that_share_their_id(save):
    records = [{"id": n // 2, "ending": sentence(n), "labels": ["joy", "joy", "fear"]} for n in range(6)]
    with pytest.raises(InputError, match="'ending' is part of the item"):
        table(save(records, "a.jsonl"))


def test_a_scale_under_no_telling_title(save):
    def rows(answer):
        return [["item", "rater1", "rater2", "rater3"], *([n, *(answer(n, k) for k in range(3))] for n in range(90))]

    scale = save(rows(lambda n, k: 1 + n % 4 + (n // 4 + k) % 2))
    with pytest.raises(InputError, match=r'look like a numeric scale(?s:.*)scale="1:5"'):
        table(scale)
    assert "value" in table(scale, scale="1:5")
    assert "labels" in table(save(rows(lambda n, k: 1 + (n + k * (n // 5)) % 5), "classes.csv"))


def test_a_flag_is_not_on_the_scale_beside_it(save):
    rows = [[n // 3, n % 3, 1 + n % 5, int(n % 7 == 0)] for n in range(30)]
    answers = table(save([["item", "annotator", "enjoyment", "skimmed"], *rows]), answer=["enjoyment", "skimmed"])
    assert set(answers["label"].drop_nulls()) == {"enjoyment"}


def test_a_condition_under_an_answers_title(save):
    rows = [[n // 3, n % 3, ["music", "speech"][n % 3 % 2], 1 + n % 3, 1 + n % 5, 1 + n % 4] for n in range(30)]
    answers = table(save([["item", "annotator", "emotion", "training", "anger", "fear"], *rows]))
    assert set(answers["label"]) == {"anger", "fear"}


def test_remarks_that_are_mostly_one_stock_phrase(save):
    rows = [[n // 3, n % 3, LABELS[n // 3 % 3], sentence(n) if n < 9 else "all fine"] for n in range(30)]
    assert "question" not in table(save([["item", "annotator", "label", "why"], *rows]))


def test_a_worded_question_is_no_bookkeeping(save):
    titles = ["item", "annotator", "It is funny", "It is kind", "The facts in it are all correct"]
    rows = [[item, who, *(["No", "Yes"][(item + who + k) % 2] for k in range(3))] for item, who in CROSSED]
    assert descant.read(save([titles, *rows])).labels == tuple(sorted(titles[2:]))


def test_a_log_without_a_header_is_no_form(save):
    rows = [[f"2024-05-01 10:00:{10 + n}", n % 3, f"s{n // 3}", LABELS[n % 2]] for n in range(18)]
    with pytest.raises(InputError, match=r"no header(?s:.*)col3 is the item, and col2 the annotator; col4 is the"):
        table(save(rows))
