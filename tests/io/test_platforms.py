"""Each platform's export, in small files of its shape."""

import json

import pytest

import descant
from descant import DescantWarning, InputError

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")


def batch(columns, *rows, status="Approved", first=0):
    """An untouched MTurk download, whose rows lack the last two cells. A row starts with its HIT and worker."""
    header = [
        "HITId",
        "WorkerId",
        *columns,
        "AssignmentId",
        "AssignmentStatus",
        "WorkTimeInSeconds",
        "Approve",
        "Reject",
    ]
    return [header, *([*row, f"A{n}", status, 12] for n, row in enumerate(rows, first))]


@pytest.mark.parametrize(
    ("columns", "rows", "expected"),
    [
        (["Answer.mood"], [["h", "w", "joy|fear"], ["h", "v", "{}"]], ["h v", "h w fear|joy"]),
        (["Answer.mood.label"], [["h", "w", "Yes, very"], ["h", "v", ""]], ["h w Yes, very"]),
        (["Answer.mood.labels"], [["h", "w", '["joy","fear"]'], ["h", "v", "[]"]], ["h v", "h w fear|joy"]),
        (["Answer.m.a.on", "Answer.m.b.on"], [["h", "w", "true", "false"], ["h", "v", "false", "false"]], ["h w a"]),
        (["Answer.a", "Answer.b"], [["h", "w", "TRUE", "TRUE"], ["h", "v", "FALSE", "FALSE"]], ["h v", "h w a|b"]),
        (["Answer.taskAnswers"], [["h", "w", '[{"m": {"a": true, "b": true, "c": false}}]']], ["h w a|b"]),
        (["Input.id", "Input.label", "Answer.m"], [["h", "w", "07", "x", "joy"]], ["07 w joy"]),
        (
            ["Input.word_2", "Input.word_10", "Answer.t_10.a", "Answer.t_10.b", "Answer.t_2.a", "Answer.t_2.b"],
            [["h", "w", "sun", "rain", "false", "true", "true", "false"]],
            ["rain w b", "sun w a"],
        ),
    ],
)
def test_mturk(columns, rows, expected, save, said):
    assert said(save(batch(columns, *rows))) == expected


def test_mturk_text_times_and_comments(save):
    rows = [[f"h{n % 2}", f"w{n}", f"Line {n % 2}", "joy", f"Thanks for task {n}"] for n in range(10)]
    study = descant.read(save(batch(["Input.text", "Answer.mood", "Answer.comment"], *rows)))
    assert (study.labels, study.items["text"].to_list()) == (("joy",), ["Line 0", "Line 1"])
    assert set(study.shard.seconds) == {12}


def test_rows_that_are_all_rejected(save, cli):
    result = cli("convert", save(batch(["Answer.m"], *[["h", w, "joy"] for w in "abc"], status="Rejected")))
    assert result.exit_code == 2
    assert "3 rows read, 3 set aside as rejected" in result.stderr


def test_overlapping_downloads_count_a_record_once_and_the_later_status_decides(save, said):
    early = save(batch(["Answer.m"], ["h", "a", "joy"], ["h", "b", "joy"], status="Submitted"), "early.csv")
    late = batch(["Answer.m"], ["h", "b", "joy"], ["g", "c", "fear"], first=1)
    late[1][-2] = "Rejected"
    late = save(late, "late.csv")
    assert said([early, late]) == said([late, early]) == ["g c fear", "h a joy"]
    assert descant.read([early, late]).account.set_aside == {"duplicate": 1, "rejected": 1}


@pytest.mark.parametrize("redacted", ["", "XXXX"])
def test_redacted_record_ids_do_not_make_duplicates(redacted, save):
    header, *rows = batch(["Answer.m"], ["h", "a", "joy"], ["h", "b", "joy"], ["g", "b", "joy"])
    assert descant.read(save([header, *([*row[:3], redacted, *row[4:]] for row in rows)])).shard.n_answers == 3


def annotation(number, person, *choices, control="mood", **more):
    result = [{"type": "choices", "from_name": control, "value": {"choices": list(choices)}}] if choices else []
    return {"id": number, "completed_by": person, "result": result, "lead_time": 2.5} | more


def task(number, *annotations, text="Hello"):
    guess = [annotation(0, 0, "anger")]
    return {"id": number, "data": {"text": text}, "annotations": annotations, "drafts": guess, "predictions": guess}


def test_label_studio_keeps_every_annotation(save, said):
    path = save([task(1, annotation(1, 1, "joy"), annotation(2, 2, "joy"), annotation(3, 3, "fear"))], "a.json")
    assert said(path) == ["1 1 joy", "1 2 joy", "1 3 fear"]


def test_label_studio_counts_what_is_not_an_answer(save):
    tasks = [task(1, annotation(1, 1, "joy"), annotation(2, 1, was_cancelled=True), annotation(3, 2)), task(2)]
    study = descant.read(save(tasks, "a.json"))
    assert (study.shard.n_answers, study.account.set_aside) == (1, {"cancelled": 1, "skipped": 1, "unannotated": 1})


def test_label_studio_with_two_controls(save, said):
    path = save([task(1, annotation(1, 1, "joy"), annotation(2, 2, "dry", control="tone"))], "a.json")
    with pytest.raises(InputError, match=r"(?s)2 questions.*answer=..mood.*answer=..tone"):
        descant.read(path)
    assert said(path, answer="tone") == ["1 2 dry"]


def test_label_studio_flat_exports(save, said):
    header = ["annotation_id", "annotator", "id", "lead_time", "mood", "text"]
    rows = [[1, 1, 5, 2.0, "Yes, very", "Hi"], [2, 2, 5, 2.0, {"choices": ["a|b", "c"]}, "Hi"]]
    minimal = save([dict(zip(header, row, strict=True)) for row in rows], "a.json")
    rows[1][4] = json.dumps(rows[1][4])
    assert said(minimal) == said(save([header, *rows])) == ['5 1 ["Yes, very"]', '5 2 ["a|b", "c"]']
    assert descant.read(minimal).labels == ("Yes, very", "a|b", "c")


@pytest.mark.parametrize("numbers", [(3, 4), (2, 1)])
def test_label_studio_with_a_project_for_each_annotator(numbers, save, said):
    def project(name, numbers, *labels):
        parts = zip(numbers, labels, ("Hi", "Bye"), strict=True)
        return save([task(n, annotation(n, 1, label, created_at=name), text=text) for n, label, text in parts], name)

    files = [project("ann.json", (1, 2), "joy", "fear"), project("bob.json", numbers, "joy", "joy")]
    expected = ["Bye ann fear", "Bye bob joy", "Hi ann joy", "Hi bob joy"]
    assert said(files) == said(files, item="text") == said(files, item="text", annotator="file") == expected


def survey(columns, *rows):
    """Columns are (name, text, import id, choice id); a row is the status and then the answers."""
    own = [("StartDate", "Start Date", "startDate"), ("ResponseId", "Response ID", "_recordId")]
    columns = [*own, ("Status", "Response Type", "status"), *columns]
    ids = [json.dumps(dict(zip(("ImportId", "choiceId"), column[2:], strict=False))) for column in columns]
    header = [[column[0] for column in columns], [column[1] for column in columns], ids]
    return header + [["2026-01-01 10:00:00", f"R{n}", *row] for n, row in enumerate(rows)]


@pytest.mark.parametrize("cells", [["joy", "fear"], [1, 1]])
def test_qualtrics_split_choices_are_one_answer(cells, save, said):
    columns = [("Q1_1", "Feel?\nTick all - joy", "QID1", "1"), ("Q1_2", "Feel?\nTick all - fear", "QID1", "2")]
    assert said(save(survey(columns, [0, *cells], [0, "", ""], [0, -99, -99]))) == ["Q1 R0 fear|joy"]


def test_qualtrics_multi_select_previews_and_skips(save, said):
    columns = [("Q1", "Line one", "QID1"), ("Q1", "Line two", "QID2"), ("Q1_DO", "Order", "QID1_DO")]
    rows = [0, "1,2,3", "2", "1|2"], [1, "1", "1", ""], [8, "1", "", ""], [0, -99, "", ""], [0, "", "", ""]
    path = save(survey(columns, *rows))
    assert said(path) == ["col4 R0 1|2|3", "col5 R0 2"]
    study = descant.read(path)
    assert (study.account.read, study.account.set_aside) == (5, {"blank": 1, "preview": 1, "skipped": 1, "spam": 1})
    assert study.items["text"].to_list() == ["Line one", "Line two"]


def test_qualtrics_leaves_out_consent_and_age_and_says_so(save):
    lines = [(f"{n}_Q5", "What is felt?", f"{n}_QID5") for n in (1, 2, 3)]
    columns = [("Q1", "I consent", "QID1"), ("Q2", "Age", "QID2"), *lines, ("group", "group", "group")]
    rows = [0, "Yes", 30, "Sad, a bit", "Glad,Sad, a bit", "", "a"], [0, "Yes", 41, "Glad", "", "Glad", "b"]
    with pytest.warns(DescantWarning, match="left out: 'I consent', 'Age'"):
        study = descant.read(save(survey(columns, *rows)))
    assert (study.labels, study.shard.n_answers) == (("Glad", "Sad, a bit"), 4)


def test_qualtrics_uses_the_panels_ids_when_its_export_is_given(save, said):
    columns = [("Q1", "Feel?", "QID1"), ("PROLIFIC_PID", "PROLIFIC_PID", "PROLIFIC_PID")]
    answers = save(survey(columns, [0, "joy", "p1"], [0, "fear", "p2"]))
    panel = save("Participant id,Status\np1,APPROVED\np2,RETURNED\n", "panel.csv")
    assert said(answers, participants=panel) == ["Q1 p1 joy"]
    account = descant.read(answers, participants=panel).account
    assert (account.set_aside, str(panel) in account.files) == ({"returned": 1}, True)


@pytest.mark.parametrize(
    ("title", "time", "joint"),
    [("Timestamp", "2026/08/08 6:07:50 PM GMT+5:30", ";"), ("Zeitstempel", "28.04.2026 20:47:59", ", ")],
)
def test_google_forms_dialects(title, time, joint, save, said):
    rows = [["Joy", f"Joy{joint}Sad, or low"], [f"Joy{joint}Fear", "Fear"], ["", "Sad, or low"]]
    path = save([[title, "Feel? [Hi]", "Feel? [Bye]"], *([time, *row] for row in rows)])
    expected = ["Bye row1 Joy|Sad, or low", "Bye row2 Fear", "Bye row3 Sad, or low", "Hi row1 Joy", "Hi row2 Fear|Joy"]
    assert said(path) == said(path, labels=["Fear", "Joy", "Sad, or low"]) == expected


def test_google_forms_downloaded_twice(save):
    rows = [
        ["Timestamp", "Feel?", "Feel?"],
        *[["1/2/2026 10:00:00", "joy", "joy"]] * 2,
        ["1/3/2026 9:00:00", "fear", ""],
    ]
    study = descant.read([save(rows[:3], "monday.csv"), save(rows, "tuesday.csv")])
    assert (study.task.n_annotators, study.shard.n_answers, study.account.set_aside) == (3, 5, {"duplicate": 2})


def test_appen_gold_times_and_tainted_work(save, said):
    own = ["_unit_id", "_id", "_golden", "_tainted", "_worker_id", "_started_at", "_created_at", "_ip"]
    times = ["3/24/2016 17:00:00", "3/24/2016 17:00:20"]
    path = save(
        [
            [*own, "mood", "id", "mood_gold"],
            [1, 1, "false", "false", "w", *times, "10.0.0.1", "joy", "x", ""],
            [2, 2, "true", "false", "w", *times, "10.0.0.1", "Calm", "y", "Calm\njoy"],
            [1, 3, "false", "true", "v", *times, "10.0.0.2", "fear", "x", ""],
        ]
    )  # fmt: skip
    study = descant.read(path)
    assert (said(path), study.account.set_aside, study.shard.seconds.tolist()) == (["1 w joy"], {"tainted": 1}, [10])
    assert set(study.checks.keys[0]) == {frozenset({"calm"}), frozenset({"joy"})}
    assert descant.convert(path).controls.rows() == [("2", "Calm"), ("2", "joy")]


def test_toloka_checkboxes_with_gold(save, said):
    own = [f"ASSIGNMENT:{name}" for name in ("task_id", "assignment_id", "worker_id", "status")]
    path = save(
        [
            ["INPUT:text", "OUTPUT:joy", "OUTPUT:fear", "GOLDEN:joy", "GOLDEN:fear", *own],
            ["Hi", "true", "true", "", "", "t1", "a1", "w", "APPROVED"],
            ["Eek", "false", "true", "false", "true", "t2", "a1", "w", "APPROVED"],
            [""] * 9,
            ["Hi", "true", "false", "", "", "t1", "a2", "v", "REJECTED"],
            ["Hi", "", "", "", "", "t1", "a3", "u", "EXPIRED"],
        ],
        "a.tsv",
    )
    study = descant.read(path)
    assert (said(path), study.account.set_aside) == (["t1 w fear|joy"], {"expired": 1, "rejected": 1})
    assert study.checks.keys == ((frozenset({"fear"}),),)


def test_prodigy(save, said):
    def line(item, accept, answer="accept", who="d-ann"):
        return {"_input_hash": item, "_task_hash": 1, "_session_id": who, "accept": accept, "answer": answer}

    lines = [line(-1, [1, 2]), line(-1, [], who="d-bob"), line(2, [1], "ignore"), line(3, [1], "reject")]
    assert said(save(lines, "a.jsonl")) == ["-1 d-ann 1|2", "-1 d-bob"]
    assert descant.read(save(lines, "a.jsonl")).account.set_aside == {"rejected": 1, "skipped": 1}
    with pytest.warns(DescantWarning, match="without annotators"):
        assert descant.read(save([line(1, ["a"], who=None)], "a.jsonl")).task.anonymous


def test_prodigy_exported_again_after_more_work(save):
    lines = [
        {"_input_hash": n, "_task_hash": n, "_session_id": None, "accept": ["a"], "answer": "accept"} for n in (1, 2)
    ]
    study = descant.read([save(lines[:1], "a.jsonl"), save(lines, "b.jsonl")])
    assert (study.shard.n_answers, study.task.anonymous, study.account.set_aside) == (2, True, {"duplicate": 1})


def test_goemotions_abstentions_are_not_neutral(save, said):
    path = save("text,id,rater_id,example_very_unclear,joy,neutral\nHi,c1,0,False,0,1\nHi,c1,1,True,0,0\n")
    assert (said(path), descant.read(path).account.set_aside) == (["c1 0 neutral"], {"abstained": 1})
