"""No file is misread in silence: the account of columns, the check of a reading, and the commands that it suggests."""

import json
import re
import shlex

import polars as pl
import pytest

import descant
from descant import DescantWarning, InputError

pytestmark = pytest.mark.filterwarnings("ignore:The ratings .*were taken")

LABELS = ("joy", "fear", "anger")


def crossed(title, values, answer=lambda item, person, value: LABELS[(item + (person == "bob")) % 3]):
    """Two people answer six items once for each value."""
    rows = [
        [f"i{n}", who, value, answer(n, who, value)] for n in range(6) for who in ("ann", "bob") for value in values
    ]
    return [["item", "annotator", title, "response"], *rows]


def suggested(result):
    assert result.exit_code == 2
    return [shlex.split(line) for line in re.findall(r"(?m)^ +descant (.*)", result.stderr)]


def test_every_column_is_accounted_for(save, cli, tmp_path):
    path = save("Task,WorkerId,Answer,batch,text\ni1,a,joy,1,Hi\ni1,b,joy,2,Hi\n")
    result = cli("aggregate", path)
    assert "item 'Task'; annotator 'WorkerId'; answer 'Answer'; text 'text'; left 'batch'" in result.stdout
    assert '"left":["batch"]' in re.sub(r"\s", "", (tmp_path / "out/run.json").read_text())


@pytest.mark.parametrize("title", ["variant", "phase", "event"])
def test_a_column_that_tells_repeats_apart_raises_a_question(title, save, read):
    with pytest.raises(InputError, match=f"again and again, and the column '{title}' .'A', 'B'."):
        read(save(crossed(title, "AB")))


def test_suggestions_keep_the_command_and_each_works(save, cli):
    files = [save(crossed("variant", "AB"), name).name for name in ("one file.csv", "other.csv")]
    typed = ["aggregate", *files, "--model", "vote", "--scheme=ekman", "--out", "o"]
    commands = suggested(cli(*typed))
    assert [words[len(typed) :] for words in commands] == [
        ["--item", "item", "--item", "variant"], ["--question", "variant"],
        ["--where", "variant=A"], ["--where", "variant=B"], ["--item", "item", "--format", "long"],
    ]  # fmt: skip
    for words in commands:
        assert words[: len(typed)] == typed
        assert cli(*words).exit_code == 0


def test_a_reading_that_fails_is_not_suggested(save, cli):
    commands = suggested(cli("convert", save("item,joy,fear\ni1,0.5,1\ni2,2,0\n")))
    assert [words[-1] for words in commands] == ["ratings", "column-per-annotator"]


def test_a_trial_log_is_no_row_for_each_label(save, read):
    with pytest.raises(InputError, match="the column 'event'"):
        read(save(crossed("event", "AB", lambda n, _, event: LABELS[n % 3] if event == "A" else "STARTED")))


def test_ratings_that_are_mostly_zero_are_no_ticks(save):
    rows = [[n // 2, n % 2, 3 * (n == 7), int(n % 3 == 0)] for n in range(20)]
    assert descant.read(save([["item", "annotator", "joy", "fear"], *rows])).task.scale == (0, 3)


def test_true_repeats_are_kept(save):
    rows = [[*row[:2], f"10:{n:02}", row[3]] for n, row in enumerate(crossed("time", "AB"))]
    assert descant.read(save([["item", "annotator", "time", "response"], *rows[1:]])).shard.n_answers == 24


def test_groups_of_anonymous_answers_raise_a_question(save, read):
    with pytest.raises(InputError, match="several sets of answers, and the column 'system'"):
        read(save([[row[0], *row[2:]] for row in crossed("system", "AB")]))


def test_where_chooses_rows(save):
    path = save(crossed("Zone Type", ["audio", "Button", "text"]))
    for where in ("zone type=button", {"Zone Type": "Button"}, ["Zone Type!=audio", "Zone Type!=text"]):
        assert str(descant.read(path, where=where).account) == "36 rows read, 24 set aside as unselected"
    with pytest.raises(InputError, match=r"no row has Zone Type = 'x'\. It holds 'audio', 'Button', 'text'"):
        descant.read(path, where="Zone Type=x")
    with pytest.raises(InputError, match="not a condition"):
        descant.read(path, where="button")


def test_a_label_column_that_is_the_items_own(save, read):
    rows = [[n // 2, "ab"[n % 2], LABELS[n // 2], LABELS[n % 3]] for n in range(6)]
    with pytest.raises(InputError, match=r"(?s)same 'label' for an item.*answer=.gold"):
        read(save([["id", "worker", "label", "gold"], *rows]))


def test_several_answer_columns_are_several_questions(save, cli, tmp_path):
    rows = [[n // 3, "abc"[n % 3], LABELS[n % 2], n % 4, n % 7 + 1, f"because of word {n}", n % 2] for n in range(12)]
    path = save([["item", "annotator", "emotion", "intensity", "valence", "reason", "batch"], *rows])
    with pytest.warns(DescantWarning, match="free text.*'reason'"):
        study = descant.read(path)
    kinds = {name: question.task.kind.name for name, question in study.questions.items()}
    assert kinds == {"emotion": "single", "intensity": "ratings", "valence": "ratings"}
    assert descant.read(path, answer=["valence", "intensity"], format="ratings").labels == ("intensity", "valence")
    assert descant.read(path, where="question=valence").labels == ("valence",)
    cli("convert", path)
    assert descant.read(tmp_path / "out/answers.csv").table().equals(study.table())
    assert descant.read(tmp_path / "out/emotion/answers.csv").labels == ("fear", "joy")


def test_boxes_are_grouped_by_the_stems_of_their_titles(save):
    titles = ["item", "annotator", "solved", "type.racist", "type.sex_harassment", "to.group", "to.person", "bot"]
    rows = [[n // 2, n % 2, *(int((n + k) % 3 == 0) for k in range(5)), "x"] for n in range(12)]
    assert {name: each.labels for name, each in descant.read(save([titles, *rows])).questions.items()} == {
        "solved": ("0", "1"), "type": ("racist", "sex_harassment"), "to": ("group", "person"),
    }  # fmt: skip


def test_a_level_beside_a_slider_is_a_question_of_its_own(save):
    rows = [[n // 2, n % 2, n % 4 + 1, n * 37 % 101] for n in range(24)]
    study = descant.read(save([["item", "annotator", "level_rating", "score"], *rows]))
    assert [each.task.scale for each in study.questions.values()] == [(1, 4), (0, 100)]


def test_sentiment_is_no_time(save):
    path = save("item,annotator,emotion,sentiment,worktime\na,x,joy,pos,1\na,y,joy,neg,2\nb,x,fear,neg,3\n")
    assert list(descant.read(path).questions) == ["emotion", "sentiment"]


def test_a_question_column(save):
    path = save(crossed("question", ["mood", "force"], lambda n, _, asked: LABELS[n % 3] if asked == "mood" else n))
    assert {name: each.labels for name, each in descant.read(path).questions.items()} == {
        "mood": ("anger", "fear", "joy"), "force": ("force",),
    }  # fmt: skip
    with pytest.raises(InputError, match="takes one question"):
        descant.read(path).only_question()


@pytest.mark.parametrize(("agrees", "questions"), [(True, ["label", "zork"]), (False, ["answer"])])
def test_a_column_with_no_telling_title_is_an_answer_if_people_agree_on_it(agrees, questions):
    n = pl.int_range(600, eager=True)
    other = (n // 3 + (n % 11 == 0)) % 4 if agrees else n.shuffle(0) % 4
    frame = pl.DataFrame({"item": n // 3, "annotator": n % 7, "label": n % 2, "zork": other})
    assert list(descant.read(frame).questions) == questions


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (['{"task": "T0", "value": "joy"}'] * 2, "the answers are JSON"),
        ([f"R_{n * 7919}" for n in range(14)], "look like ids"),
        ([n // 4 * 2 + n % 2 + n % 4 for n in range(200)], "look like a numeric scale"),
    ],
)
def test_labels_that_are_none(cells, cause, save, read):
    with pytest.raises(InputError, match=cause):
        read(save([["item", "annotator", "label"], *([n // 4, n % 4, cell] for n, cell in enumerate(cells))]))


def test_a_hundred_numbered_classes_are_classes(save):
    rows = [[n // 3, n % 3, (n // 3 + 37 * (n % 7 == 0)) % 100] for n in range(900)]
    assert len(descant.read(save([["item", "annotator", "label"], *rows])).labels) == 100


@pytest.mark.parametrize(
    "text",
    [
        "1,,0,\n,1,,1\n0,,,0\n,0,1,\n",
        "a.png,3,2\nb.png,0,5\nc.png,4,1\n",
        "w1\ti1\t1\nw2\ti1\t0\nw1\ti2\t1\nw2\ti2\t1\n",
    ],
)
def test_a_first_row_of_data_is_no_header(text, save, read):
    with pytest.raises(InputError, match="has no header"):
        read(save(text))


def test_without_a_header_short_names_of_people_are_not_offered_as_the_answer(save):
    labels, people = ("sadness", "surprise", "happiness"), ("al", "bo", "cy", "di")
    rows = [f"s{item},{who},{labels[(item + (who == 'di')) % 3]}\n" for item in range(30) for who in people]
    with pytest.raises(InputError, match='item="col1"`, `annotator="col2"`, `answer="col3"'):
        descant.read(save("".join(rows)))


def test_a_table_without_a_header_loses_no_row(save):
    study = descant.read(save("1,,0,\n,1,,1\n0,,,0\n,0,1,\n"), format="column-per-annotator")
    assert (study.shard.n_answers, study.shard.n_items, len(study.annotators)) == (8, 4, 4)


def with_one_odd_label(save, usual, odd):
    rows = [[f"i{n // 3}", f"w{n % 3}", usual if n else odd] for n in range(30)]
    return save([["item", "annotator", "label"], *rows])


@pytest.mark.parametrize("slip", ["anger.", "angr", "Angerr", "agner", "angar"])
def test_a_misspelt_label_is_pointed_out_and_kept(slip, save, read):
    with pytest.warns(descant.DescantWarning, match=rf"misspellings.*'{slip}' \(1 answer\) for 'anger'"):
        assert read(with_one_odd_label(save, "anger", slip))[0]["labels"].n_unique() == 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "labels", [("sad", "mad"), ("happy", "unhappy"), ("strongly agree", "strongly disagree"), ("class a", "class b")]
)
def test_a_rare_label_of_its_own_is_no_misspelling(labels, save, read):
    assert read(with_one_odd_label(save, *labels))[0]["labels"].n_unique() == 2


@pytest.mark.parametrize("opening", ["```json", "// exported today"])
def test_json_under_another_line_is_named(opening, save, read):
    with pytest.raises(InputError, match="JSON under a comment or a code fence"):
        read(save(opening + '\n{"item": "a", "annotator": "b", "label": "joy"}\n'))


def test_a_quote_that_swallows_rows(save, read):
    with pytest.raises(InputError, match=r"row 2.*swallows the next rows"):
        read(save('item,text,who,labels\n1,"Hi,a,joy\n2,so,a,joy\n3,bye",a,fear\n4,"a, b",a,fear\n'))


def test_joined_files(save, read):
    text = "item,annotator,labels\ni1,a,joy\ni2,a,joy\n"
    assert str(read(save(f"{text}\ufeff{text.title()}"))[1]) == "5 rows read, 1 set aside as header"
    with pytest.raises(InputError, match="row 4: this is the header of another table"):
        read(save(f"{text}annotator,item,labels\nb,i1,joy\n"))


def test_small_files_that_would_fill_memory_are_refused(save):
    with pytest.raises(InputError, match="counts 50,000,000 votes"):
        descant.read(save("item,joy,fear\na,20000000,5000000\nb,5000000,20000000\n"), format="counts")
    with pytest.raises(InputError, match="each record few of them"):
        descant.read(save(json.dumps([{"item": n, f"w{n}": "joy"} for n in range(5000)])))
