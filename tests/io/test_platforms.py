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
    assert said(path) == ["1 1 joy mood", "1 2 dry tone"]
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


def test_mturk_reads_every_question_and_names_free_text(save, said):
    columns = ["Answer.mood", "Answer.strength", "Answer.why"]
    rows = [["h", f"w{n}", "joy", n % 3 + 1, f"It felt like number {n}"] for n in range(9)]
    with pytest.warns(DescantWarning, match=r"set aside: free text \('why'\)"):
        study = descant.read(save(batch(columns, *rows)))
    assert {name: q.task.kind.name for name, q in study.questions.items()} == {"mood": "single", "strength": "ratings"}
    assert said(save(batch(columns, *rows[:1])), answer="mood") == ["h w0 joy"]


@pytest.mark.parametrize("first", [0, 1])
def test_mturk_items_listed_in_one_input(first, save, said):
    columns = ["Input.texts", f"Answer.mood_{first}", f"Answer.mood_{first + 1}"]
    rows = ["h", "w", '["Hi", "Eek"]', "joy", "fear"], ["g", "w", '["Bah"]', "anger", ""]
    assert said(save(batch(columns, *rows))) == ["Bah w anger", "Eek w fear", "Hi w joy"]


def test_mturk_two_questions_about_each_of_two_items(save, said):
    columns = ["Input.text1", "Input.text2", "Answer.mood1", "Answer.mood2", "Answer.tone1", "Answer.tone2"]
    path = save(batch(columns, ["h", "w", "Hi", "Eek", "joy", "fear", "dry", "warm"]))
    assert said(path) == ["Eek w fear mood", "Eek w warm tone", "Hi w dry tone", "Hi w joy mood"]


def test_label_studio_ratings_beside_choices(save, said):
    rated = annotation(1, 1, "joy")
    rated["result"].append({"type": "rating", "from_name": "stars", "value": {"rating": 4}})
    assert said(save([task(1, rated)], "a.json"), scale="1:5") == ["1 1 joy mood", "1 1 stars stars 4"]


def test_label_studio_without_answers(save):
    rows = [{"text_1": "The bus came very early", "id": 1, "annotator": n, "annotation_id": n} for n in (1, 2)]
    with pytest.raises(InputError, match="holds no answers"):
        descant.read(save(rows, "a.json"))


def test_label_studio_asks_which_flat_columns_are_answers(save):
    rows = [[n, 1, n, "ab"[n % 2], ["joy", "fear"][n // 2]] for n in range(4)]
    with pytest.raises(InputError, match=r"(?s)tasks' own data.*outlet.*mood.*all of these"):
        descant.read(save([["annotation_id", "annotator", "id", "outlet", "mood"], *rows]))


def test_qualtrics_a_matrix_for_each_item(save, said):
    columns = [
        (f"Q{q}_{n}", f"Rate it. - {row}", f"QID{q}_{n}") for q in (3, 4) for n, row in enumerate(["joy", "awe"])
    ]
    expected = ["Q3 R0 awe 2", "Q3 R0 joy 1", "Q4 R0 awe 4", "Q4 R0 joy 5"]
    assert said(save(survey(columns, [0, 1, 2, 5, 4], [0, 3, 3, 3, 3])), where="ResponseId=R0", scale="1:5") == expected


def test_qualtrics_a_matrix_for_each_question(save, said):
    lines = ["The bus came early today", "Someone is at the door"]
    columns = [(f"{q}_{n}", f"{q}? - {line}", f"QID{q}_{n}") for q in ("Sad", "Glad") for n, line in enumerate(lines)]
    found = said(save(survey(columns, [0, "no", "yes", "yes", "no"])))
    assert found[0] == "Someone is at the door R0 no Glad"


def test_qualtrics_questions_in_turn_share_their_items(save, said):
    columns = [(f"Q{n}", ["What is felt?", "Is it clear?"][n % 2], f"QID{n}") for n in range(4)]
    expected = ["Q0 R0 joy What is felt?", "Q0 R0 yes Is it clear?", "Q2 R0 fear What is felt?"]
    assert said(save(survey(columns, [0, "joy", "yes", "fear", "yes"]))) == [*expected, "Q2 R0 yes Is it clear?"]


def test_qualtrics_loop_and_merge_with_two_questions(save, said):
    path = save("StartDate,ResponseId,1_Q2,1_Q3,2_Q2,2_Q3\nx,R,joy,yes,fear,no\n")
    assert said(path) == ["1 R joy Q2", "1 R yes Q3", "2 R fear Q2", "2 R no Q3"]


def test_qualtrics_unfinished_and_synthetic_responses(save):
    columns = [("Finished", "Finished", "finished"), ("Q1", "Feel?", "QID1")]
    rows = [0, True, "joy"], [0, False, "fear"], [0, False, ""], ["Synthetic", True, "joy"]
    with pytest.warns(DescantWarning, match="1 unfinished response were kept"):
        study = descant.read(save(survey(columns, *rows)))
    assert (study.shard.n_answers, study.account.set_aside) == (2, {"synthetic": 1, "unfinished": 1})
    assert descant.read(save(survey(columns, *rows)), where="Finished!=False").labels == ("joy",)


@pytest.mark.parametrize(
    ("answers", "keys"),
    [
        ([("joy", ""), ("fear", "true")], ["awe", "joy"]),
        ([("joy", "true"), ("awe\njoy", "")], ["awe joy"]),
        ([("fear", ""), ("calm", "true")], ["awe", "fear", "joy"]),
    ],
)
def test_appen_checkbox_gold_follows_its_verdicts(answers, keys, save):
    header = ["_unit_id", "_golden", "_missed", "_worker_id", "mood", "mood_gold"]
    tests = [[2, "true", missed, n, given, "joy\nawe"] for n, (given, missed) in enumerate(answers)]
    study = descant.read(save([header, [1, "false", "", 0, "joy\nfear", ""], *tests]))
    assert sorted(" ".join(sorted(key)) for key in study.checks.keys[0]) == keys


def test_toloka_training_times_and_gold_for_the_second_question(save):
    header = "INPUT:text,OUTPUT:a,OUTPUT:b,GOLDEN:b,HINT:text,ASSIGNMENT:worker_id\n"
    path = save(header + "Hi,yes,no,,,w\nOh,no,yes,,,w\nEek,no,yes,yes,,w\nBah,no,no,no,Say no,w\n")
    with pytest.warns(DescantWarning, match="has no times"):
        study = descant.read(path)
    assert (list(study.questions), study.account.set_aside) == (["a", "b"], {"training": 1})
    checks = study.questions["b"].checks
    assert (checks.keys, checks.responses) == (((frozenset({"yes"}),),), (frozenset({"yes"}),))


def test_prodigy_start_times_are_not_people(save, said):
    def line(item, time, pick):
        options = [{"id": 0, "text": "joy"}, {"id": 1, "text": "fear"}]
        session = f"2026-03-01_{time}-00-00"
        return {"_input_hash": item, "_annotator_id": session, "options": options, "accept": [pick], "answer": "accept"}

    files = [save([line(1, 10, 0), line(2, 11, pick)], name) for pick, name in enumerate(["ann.jsonl", "bob.jsonl"])]
    assert said(files) == ["1 ann joy", "1 bob joy", "2 ann joy", "2 bob fear"]


def test_hidden_fields_are_no_questions(save):
    rows = [[f"h{n % 2}", f"w{n}", "joy", f"clip{n % 2}", 900 + n] for n in range(10)]
    with pytest.warns(DescantWarning, match=r"hidden fields \('shown', 'time_ms'\)"):
        study = descant.read(save(batch(["Answer.mood", "Answer.shown", "Answer.time_ms"], *rows)))
    assert (len(study.questions), study.labels) == (1, ("joy",))
