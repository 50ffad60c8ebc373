"""Serving best-worst tuples and pairs."""

import json
import re
import shutil

import polars as pl
import pytest
from playwright.sync_api import expect

import descant
from descant.core.errors import InputError
from descant.server.refit import Refit
from tests.server.browsing import MEDIA, begin, keys, on_desktop, on_phone, press

TERMS = {"item": ["w", "x", "y", "z"], "text": ["harvest", "a verdict that nobody had expected", "lullaby", "war"]}
VALENCE = {"name": "valence", "kind": "comparison", "prompt": "Which is the most positive, and which the least?"}


@pytest.fixture
def compared(make_study, run):
    """Serves tuples, each given as its members' one-letter ids."""

    def start(*tuples, items=TERMS, questions=(VALENCE,), **sections):
        questions = [question | {"tuple_size": len(tuples[0])} for question in questions]
        folder = make_study(items, question=questions, **sections)
        rows = [{"item": f"t{ids}"} | {f"item{n}": member for n, member in enumerate(ids, 1)} for ids in tuples]
        pl.DataFrame(rows).write_csv(folder / "tuples.csv")
        shutil.copytree(MEDIA, folder, dirs_exist_ok=True)
        return run(folder)

    return start


def answers(running):
    rows = running.rows("SELECT marks FROM responses ORDER BY turn, question")
    return [[(mark["item"], mark.get("label")) for mark in json.loads(marks)] for (marks,) in rows]


def test_best_and_worst_by_pointer(page, compared):
    running = compared("zxwy")
    begin(page, running)
    most, least = (page.get_by_role("radiogroup", name=name) for name in ("Most", "Least"))
    most.get_by_label("war").check()
    least.get_by_label("war").check()
    press(page, "Finish")
    expect(page.get_by_role("alert")).to_have_text("Please choose one in each column.")
    most.get_by_label("lullaby").check()
    page.audit("best-worst")
    press(page, "Finish")
    assert answers(running) == [[("z", "worst"), ("x", None), ("w", None), ("y", "best")]]


@on_desktop
def test_two_dimensions_by_keyboard_after_practice(page, compared):
    practice = {"text": "sun|mud|gem", "answer": ["gem", "mud"], "explanation": "Most people agree."}
    arousal = {"name": "arousal", "kind": "comparison"}
    running = compared("wyz", questions=[VALENCE, arousal], training={"practice": [practice]})
    begin(page, running)
    keys(page, "3", "2", "Enter", "1", "2", "Enter")
    expect(page.get_by_text("That is what we expected")).to_be_visible()
    keys(page, "Enter")
    keys(page, "1", "3", "Enter", "3", "2", "Enter")
    assert answers(running) == [
        [("w", None), ("y", "worst"), ("z", "best")],
        [("w", "best"), ("y", None), ("z", "worst")],
    ]


@on_phone
def test_a_pair_of_media_can_be_tied(page, compared):
    items = {"item": ["x", "y"], "media": ["red.png", "vp8.webm"]}
    running = compared("xy", items=items, questions=[VALENCE | {"allow_tie": True}])
    begin(page, running)
    page.get_by_label("They are equal").check()
    expect(page.locator("img")).to_have_js_property("naturalWidth", 40)
    page.audit("pair")
    press(page, "Finish")
    assert answers(running) == [[("x", "tie"), ("y", "tie")]]


@pytest.mark.parametrize(
    ("ids", "best", "worst"), [("wxy", 1, 1), ("wxy", 0, 3), ("wxy", [0, 1], 2), ("wx", "tie", ""), ("wx", 2, "")]
)
def test_an_impossible_comparison_is_asked_again(compared, ids, best, worst):
    ann = compared(ids).visitor("ann")
    assert ann.send({"step": ann.start().step, "q1.best": best, "q1.worst": worst}).status == 422


def test_a_control_is_a_tuple_like_any_other(compared):
    control = {"item": ["k"], "labels": ["lovely|awful"], "options": ["awful|lovely"]}
    running = compared("wx", "yz", keys=control)
    ann = running.visitor("ann")
    page = ann.start()
    while page.step:
        page = ann.send({"step": page.step, f"q{page.step[5:]}.best": 1})
    assert [("awful", "worst"), ("lovely", "best")] in answers(running)
    for fault in ({"options": ["awful|fine"]}, {"options": ["awful|lovely|fine"]}, {"labels": [""]}):
        with pytest.raises(InputError, match="2 different options"):
            compared("wx", "yz", keys=control | fault)


def test_composed_tuples_follow_the_even_round_and_their_members_cannot_be_edited(compared):
    budget = {"allocation": "adaptive", "first_round": 1}
    running = compared("wx", budget=budget)
    for name in ("ann", "bob", "cy"):
        person = running.visitor(name)
        person.request()  # the first refit is over
        running.refit()
        running.app.refitter.apply(Refit({}, tuples=[["z", "y"]] * (name != "cy")))
        assert person.send({"step": person.start().step, "q1.best": 0}).code
        running.app.refitter.analysis = running.app.refitter.analysis._replace(refit=lambda *_: Refit({}))
    assert running.rows("SELECT item, even_round FROM assignments") == [("twx", 1), ("z|y", 0), ("twx", 0)]
    assert answers(running)[1] == [("z", "best"), ("y", "worst")]
    with pytest.raises(InputError, match="'z' had the text 'war'"):
        compared("wx", budget=budget, items=TERMS | {"text": [*TERMS["text"][:3], "peace"]})


def test_an_adaptive_study_is_screened_scaled_and_counted_on_its_even_round(compared):
    control = {"item": ["k"], "labels": ["lovely|awful"], "options": ["awful|dull|lovely"]}
    budget = {"allocation": "adaptive", "first_round": 1}
    running = compared(
        "wxy", "zyx", keys=control, budget=budget, questions=[VALENCE, {"name": "arousal", "kind": "comparison"}]
    )
    for name in ("ann", "bob", "cy"):
        person = running.visitor(name)
        page = person.start()
        while page.step:
            asked = dict.fromkeys(re.findall(r'name="([^"]+)\.best"', page.html))
            page = person.send(
                {"step": page.step} | {f"{q}.{end}": place for q in asked for end, place in (("best", 2), ("worst", 0))}
            )
        running.refit()
    assert all(len(members) == 3 for members in running.app.refitter.latest.tuples)
    assert running.rows("SELECT 1 FROM assignments WHERE item LIKE '%|%' AND NOT even_round")

    result = descant.aggregate(running.folder)["valence"]
    assert result.scale["shown"].sum() > 6
    assert result.scale["item", "counting"].rows() == [("w", -1), ("x", 0.5), ("y", 0.5), ("z", -1)]
    assert result.verdicts.tables["control_results"]["pass_rate"].to_list() == [1]


def test_a_study_with_answers_is_not_taken_for_one_that_has_none(compared):
    running = compared("zxwy")
    (ann := running.visitor("ann")).start()
    assert ann.send({"step": "page-1", "q1.best": "0", "q1.worst": "1"}).code
    with pytest.raises(InputError, match="no model"):
        descant.next_items(running.folder, model="bogus")
