"""A team's revisions and flags, and the decisions on what they contest."""

import io
import re
from urllib.parse import urlsplit
from zipfile import ZipFile

import polars as pl
import pytest
from playwright.sync_api import expect

import descant
from benchmarks.visitor import Visitor
from tests.server.browsing import keys, on_desktop, on_phone, press, settle
from tests.server.whole_study import ITEMS, QUESTIONS

SINGLE = {"kind": "single"}
TEAM = {"answers_per_item": 2, "places": 1}


def member(running, name, **role):
    person = Visitor(running.port, "")
    person.link = "/?" + urlsplit(descant.invite(running.folder, name, **role).people["link"][0]).query
    return person


def at(person, link):
    """The same browser, at another address."""
    other = Visitor(person.connection.port, "")
    other.link, other.cookies = link, person.cookies
    return other


def decide(judge, **fields):
    hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', judge.request().html))
    return judge.send(hidden | fields)


@pytest.fixture
def disputed(study):
    """Ana and Bo differ on term 1, and agree on terms 2 and 3."""
    running = study(3, question=SINGLE, budget=TEAM)
    ana, bo = member(running, "Ana"), member(running, "Bo")
    ana.finish(lambda text: ["joy"])
    bo.finish(lambda text: ["fear" if text == "term 1" else "joy"])
    running.refit()
    return running, ana, bo


def revision_of(person, text):
    listed = person.request(link=f"{person.link}&answers=list-1").html
    return at(person, f"{person.link}&answers=" + re.search(rf'answers=(page-\d+)"[^>]*>\d+\. {text}', listed)[1])


def test_a_revision_keeps_its_history_and_an_old_tab_cannot_undo_it(disputed):
    running, _, bo = disputed
    revising = revision_of(bo, "term 1")
    page = revising.request()
    assert 'value="1" checked' in page.html
    for _ in range(2):
        assert 'value="2" checked' in revising.send(page.form(lambda text: ["anger"])).html
    assert revising.send(page.form(lambda text: ["joy"])).status == 409
    assert running.rows("SELECT responses FROM revisions") == [('{"labels":[{"label":"fear"}]}',)]
    assert descant.read(running.folder).table().filter(item="i1", annotator="Bo")["labels"].to_list() == ["anger"]
    revising.send(revising.request().form(lambda text: ["skip"]))
    assert member(running, "Cy").start().questions[0][1] == "term 1"


def test_a_decision_stands_beside_the_answers(disputed, tmp_path):
    running, _, bo = disputed
    before = descant.aggregate(running.folder).labels, descant.agreement(running.folder).alpha
    owner = at(running.owner(), "/adjudicate")
    assert "1 waiting" in owner.request().html
    assert decide(owner, q0=2).status == decide(owner, reason="Unsure").status == 422
    assert "Nothing waits" in decide(owner, q0=2, reason="It is a threat").html
    result = descant.aggregate(running.folder)
    assert result.labels["item", "decided", "decision"].rows() == [
        ("i1", True, "anger"),
        ("i2", False, None),
        ("i3", False, None),
    ]
    assert result.decisions.drop("decided_at").rows() == [("i1", "anger", "(owner)", "It is a threat")]
    assert result.labels.drop("decided", "decision").equals(before[0])
    assert descant.agreement(running.folder).alpha == before[1]
    written = result.write(tmp_path / "out")
    assert [pl.read_csv(written / name)["decision"][0] for name in ("labels.csv", "decisions.csv")] == ["anger"] * 2
    page = descant.report(running.folder).html
    assert page.count("An adjudicator decided 1 item") == 2 and "It is a threat" not in page
    released = pl.concat(descant.release(running.folder).splits.values()).sort("item")
    assert released["decision"].to_list() == ["anger", None, None] and "threat" not in released.write_json()
    assert "Save changes" not in revision_of(bo, "term 1").request().html

    decide(at(owner, "/adjudicate?item=i1"), undo=1)
    assert "1 waiting" in owner.request().html and descant.aggregate(running.folder).decisions is None
    assert running.rows("SELECT count(*) FROM decisions") == [(2,)]


def test_only_the_owner_and_adjudicators_reach_the_queue(disputed):
    running, ana, _ = disputed
    form = {"item": "i1", "q0": 0, "reason": "Mine"}
    for link in ("/adjudicate", ana.link.replace("/", "/adjudicate"), "/adjudicate?invitation=wrong", "/signs"):
        assert ana.request(link=link).status == 403
        assert ana.request(form, link=link).status in (403, 405)
    assert running.owner().request(form, link="/adjudicate").status == 403  # without the page's token
    assert "Bo" not in ana.request(link=f"{ana.link}&answers=list-1").html.partition("<main>")[2]
    dee = member(running, "Dee", adjudicator=True)
    queue = at(dee, dee.link.replace("/", "/adjudicate"))
    decide(queue, q0=0, reason="Plainly")
    assert descant.aggregate(running.folder).decisions["decided_by"].to_list() == ["Dee"]
    descant.invite(running.folder, "Dee", revoke=True)
    assert queue.request().status == 403


def test_an_adjudicator_sees_no_votes_on_what_they_have_still_to_answer(study):
    running = study(2, question=SINGLE, budget=TEAM)
    ana, dee = member(running, "Ana"), member(running, "Dee", adjudicator=True)
    page = ana.start()
    while page.questions:
        page = ana.send(page.form(lambda text: ["joy"]) | {f"{page.questions[0][0]}.note": "Odd"})
    queue, page = at(dee, dee.link.replace("/", "/adjudicate")), dee.start()
    assert "Nothing waits" in queue.request().html and "Ana" not in at(dee, f"{queue.link}&item=i1").request().html
    dee.send(page.form(lambda text: ["fear"]))
    assert all(text in queue.request().html for text in ("1 waiting", page.questions[0][1], "flagged it: Odd"))


def test_several_questions_are_decided_in_part(study):
    running = study(ITEMS, question=QUESTIONS, budget=TEAM)
    for name, valence in (("Ana", -40), ("Bo", 40)):
        person = member(running, name)
        person.send({"step": person.start().step, "q1": "none", "q1-2.0": valence})
    running.refit()
    decide(at(running.owner(), "/adjudicate"), **{"q0-2.0": 30, "reason": "A win"})
    labels = descant.aggregate(running.folder).labels
    assert labels["valence.decision"].to_list() == ["valence:30"] and "emotions.decision" not in labels


def test_signs_are_recorded_only_under_a_consent_that_discloses_them(make_study, run):
    early = run(make_study(2)).visitor("early")
    assert "signs that a program" not in early.request().html
    early.start()
    running = run(make_study(2, pages={"record_signs": True}))
    late = running.visitor("late")
    assert "signs that a program" in late.request().html
    early.connection.port = running.port
    for person, page in ((early, early.request()), (late, late.start())):
        assert ("data-signs" in page.html) == (person is late)
        page = person.send(page.form(lambda text: ["joy"]) | {"sign.pasted": 2, "sign.left": "x"})
        person.send(page.form(lambda text: ["joy"]))
    assert running.rows("SELECT id, page, sign, count FROM signs JOIN annotators USING (annotator)") == [
        ("late", 1, "pasted", 2),
        ("late", 2, "unscripted", 1),
    ]
    assert "late" in running.owner().request(link="/signs").html
    assert descant.aggregate(running.folder).labels["answers"].to_list() == [2, 2]


def test_forget_erases_revisions_notes_and_signs(study):
    running = study(1, pages={"record_signs": True})
    ana = member(running, "Ana")
    ana.finish(lambda text: ["joy"])
    revising = revision_of(ana, "term 1")
    revising.send(revising.request().form(lambda text: ["fear"]) | {"q1.note": "I live in Leeds"})
    download = ZipFile(io.BytesIO(running.owner().request(link="/download").html.encode(errors="surrogateescape")))
    assert {"revisions.csv", "flags.csv", "signs.csv"} <= set(download.namelist())
    descant.forget(running.folder, "Ana")
    assert [running.rows(f"SELECT * FROM {table}") for table in ("revisions", "flags", "signs")] == [[]] * 3
    assert not any(b"Leeds" in path.read_bytes() for path in running.folder.glob("study.sqlite*"))


@on_desktop
def test_the_browser_counts_signs_but_not_the_keyboard(page, study):
    why = {"name": "why", "kind": "text", "required": False}
    running = study(2, question=[{"labels": ["joy", "fear"]}, why], pages={"record_signs": True})
    page.goto(f"{running.address}/?PROLIFIC_PID=ann")
    for pressed in (["Enter", "Enter"], ["Enter"], ["1", "Enter", "Tab", "Tab", "Tab", "Enter"]):
        keys(page, *pressed)
    page.get_by_label("joy").evaluate("box => box.click()")
    page.get_by_role("textbox").dispatch_event("paste")
    press(page, "Finish")
    assert running.rows("SELECT page, sign FROM signs") == [
        (1, "automated"),
        (2, "automated"),
        (2, "pasted"),
        (2, "scripted"),
    ]


@on_phone
def test_three_experts_a_revocation_restarts_and_adjudication(page, make_study, run):
    folder = make_study(4, question=SINGLE, budget={"answers_per_item": 3, "questions_per_person": 2, "places": 1})
    running = run(folder)
    links = dict(descant.invite(folder, ["Ana", "Bo", "Cy"], address=running.address).people["name", "link"].rows())

    def sitting(name, is_first):
        page.context.clear_cookies()  # another device
        page.goto(links[name])
        for button in ("I agree", "Continue")[not is_first :]:
            press(page, button)
        for button in ("Next", "Finish"):
            term = page.locator(".term").inner_text()
            page.get_by_label("fear" if name == "Bo" and term in ("term 1", "term 2") else "joy").check()
            if name == "Ana" and term == "term 4":
                page.get_by_text("Flag this item").click()
                page.get_by_role("textbox").fill("This may be sarcasm.")
                page.audit("flag")
            press(page, button)

    for name in links:
        sitting(name, is_first=True)
    running.stop()
    running = run(folder, port=running.port)
    descant.invite(folder, "Cy", revoke=True)
    assert page.goto(links["Cy"]).status == 403
    for name in ("Ana", "Bo"):
        sitting(name, is_first=False)
    page.get_by_role("link", name="My answers").click()
    page.get_by_role("link", name="term 2").click()
    settle(page)
    page.get_by_label("joy").check()
    page.audit("revision")
    press(page, "Save changes")
    expect(page.get_by_text("(revised)")).to_be_visible()
    page.audit("answers")
    assert [page.goto(f"{running.address}/{path}").status for path in ("owner", "adjudicate")] == [403, 403]

    running.stop()
    running = run(folder, port=running.port)
    running.refit()
    page.goto(f"{running.address}/adjudicate?key={running.app.secret}")
    expect(page.get_by_text("Ana flagged it: This may be sarcasm.")).to_be_visible()
    page.audit("adjudicate")
    keys(page, "3", "Enter", *"Sarcasm", "Enter")
    expect(page.locator(".votes")).to_contain_text("fear")
    keys(page, "1", "Enter", *"Clear", "Enter")
    expect(page.get_by_text("Nothing waits")).to_be_visible()
    page.audit("decisions")
    decided = descant.aggregate(folder).labels.filter(pl.col("decided"))
    assert decided["item", "labels", "decision"].row(1) == ("i4", "joy", "anger")
    assert decided["item", "decision"].row(0) == ("i1", "joy")
