import json
from collections import Counter
from random import Random
from urllib.parse import urlsplit

import polars as pl
import pytest

import descant
from descant.study.reading import read_study
from descant.study.store import database

KEYS = {"item": ["k1"], "labels": ["joy"], "text": ["joy"]}


def joy(text):
    return ["joy"]


def device(running, link):
    person = running.visitor("")
    person.link = f"/?{urlsplit(link).query}"
    return person


def invited(running, *names):
    links = descant.invite(running.folder, names).people
    return [device(running, link) for link in links["link"]]


def work_on(person, pages=1000):
    """Answers that many pages, beginning further sittings as needed."""
    page = person.request()
    while pages and page.step and "<button" in page.html:
        pages -= bool(page.questions)
        page = person.send(page.form(joy) | {"agree": 1})
        assert page.status == 200, page.html
    return page


def answers(running):
    return read_study(running.folder).answers.filter(pl.col("item") != "k1")


@pytest.mark.parametrize("layout", ["terms", "story"])
def test_three_people_give_every_item_exactly_its_overlap(study, layout):
    budget = {"places": 1, "answers_per_item": 2, "questions_per_person": 5}
    running = study(17, KEYS, budget=budget, controls={"ratio": 0.2}, question={"layout": layout, "lines_per_page": 2})
    team, random = invited(running, "Ana", "Bo", "千尋"), Random(0)
    for _ in range(12):
        work_on(random.choice(team), 2)
    assert all("Nothing is waiting" in work_on(person).html for person in team)
    assert Counter(Counter(answers(running)["item"]).values()) == {2: 17}
    assert not answers(running).select("annotator", "order").is_duplicated().any()
    assert descant.pay(running.folder).people.is_empty()


def test_someone_who_leaves_for_days_holds_no_items_and_loses_no_answer(study):
    running = study(10, budget={"answers_per_item": 1, "questions_per_person": 10})
    ana, bo = invited(running, "Ana", "Bo")
    open_page = work_on(ana, 3)
    running.ahead += 3 * 86400
    running.refit()
    work_on(bo)
    assert "Answered so far: 4. Nothing is waiting" in ana.send(open_page.form(joy)).html
    assert Counter(answers(running)["annotator"]) == {"Ana": 4, "Bo": 7}


def test_a_link_works_on_any_device_until_it_is_revoked(study, cli):
    running = study(6)
    (link,) = [row["link"] for row in json.loads(cli("invite", running.folder, "Ana", "--json").stdout)["people"]]
    work_on(device(running, link), 2)
    assert device(running, link).request().step == "page-3"
    assert link in cli("invite", running.folder, "Ana").stdout
    assert "revoked" in cli("invite", running.folder, "Ana", "--revoke").stdout
    assert device(running, link).request().status == 403 and len(answers(running)) == 2
    (new,) = descant.invite(running.folder, "Ana", address="https://study.example.org/x").people["link"]
    assert new.startswith("https://study.example.org/x/?invitation=") and device(running, link).request().status == 403
    assert device(running, new).request().step == "page-3"


def test_nobody_reaches_a_members_pages_by_name_and_no_member_the_owners(study):
    running = study()
    running.visitor("early").start()  # so the panel is admitted too
    ana, _ = invited(running, "Ana", "Bo")
    work_on(ana, 1)
    for name in ("Ana", "Bo"):
        impostor = running.visitor(name, "s1")
        impostor.cookies = ana.cookies
        assert impostor.request().status == impostor.send({"decline": 1}).status == 403
    assert {ana.request(link=path).status for path in ("/owner", "/manage", "/report", "/texts", "/?invitation=")} == {
        403
    }
    assert running.visitor("late").start().status == 200
    descant.pay(running.folder, pl.DataFrame({"id": ["early", "late"]}), record=True, complete=True)
    assert ana.request().step == "page-2"


def test_a_study_that_begins_with_invitations_turns_strangers_away(make_study, run):
    folder = make_study()
    assert descant.invite(folder).people.is_empty() and not (folder / "study.sqlite").exists()
    descant.invite(folder, "Judge", adjudicator=True)
    running = run(folder)
    assert running.visitor("stranger").request().status == 200
    assert descant.invite(folder, "Ana").invited_only
    assert running.visitor("stranger").request().status == running.visitor("").request().status == 403


def test_a_changed_consent_form_is_put_again_and_declining_it_withdraws_nothing(make_study, run):
    budget = {"questions_per_person": 2}
    first = run(make_study(budget=budget))
    work_on(*invited(first, "Ana"), 2)
    running = run(make_study(budget=budget, wording={"consent": "New terms."}))
    (ana,) = invited(running, "Ana")
    page = ana.request()
    assert "New terms." in page.html
    ana.send({"step": page.step, "decline": 1})
    assert len(answers(running)) == 2
    work_on(ana)
    assert len(answers(running)) == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Bo", "=cmd"], "cannot be a name"),
        (["Bo", "ann"], "has the id 'ann'"),
        (["Bo", "ANA"], "'Ana' is invited already"),
        (["Ana", "Cy", "--revoke"], "Nobody called 'Cy'"),
        (["--revoke"], "takes the names"),
        (["Bo", "--address", "study.example.org"], "must start with https://"),
    ],
)
def test_a_refused_invitation_changes_nothing(study, cli, arguments, message):
    running = study()
    running.visitor("ann").start()
    before = descant.invite(running.folder, "Ana").people
    assert message in cli("invite", running.folder, *arguments).stderr
    assert descant.invite(running.folder).people.equals(before)


def test_forget_leaves_nothing_of_a_member_in_any_table(study):
    running = study()
    ana, _ = invited(running, "Anastasia", "Bo")
    work_on(ana)
    descant.admit(running.folder, block=pl.DataFrame({"id": ["Anastasia"]}))
    with database.writing(running.folder) as db:
        db.execute("INSERT INTO revisions VALUES (1, 1, 0, 'answered', 'PRIVATE')")
        db.execute("INSERT INTO flags VALUES (1, 'i1', 'PRIVATE', 0)")
        db.execute("INSERT INTO signs VALUES (1, 1, 'PRIVATE', 1)")
        db.execute("INSERT INTO questionnaire VALUES (1, 'age', 'PRIVATE')")
        db.execute("INSERT INTO responses VALUES (1, 1, 'why', 'PRIVATE')")
        db.execute("INSERT INTO decisions VALUES (1, 'i1', 'labels', '[]', 1, 'PRIVATE', 0)")
    assert not descant.forget(running.folder, "Anastasia").hash_kept
    stored = b"".join(path.read_bytes() for path in running.folder.glob("study.sqlite*"))
    assert b"Anastasia" not in stored and b"PRIVATE" not in stored and ana.link[13:].encode() not in stored
    assert ana.request().status == 403 and "Invited an erased person" in running.owner().request(link="/manage").html
