"""The owner acts from their page, without a restart."""

import html
import re

import httpx
import polars as pl
import pytest

import descant
import descant.io
from descant.study.reading import read_study
from descant.study.settings import load_settings
from tests.server.browsing import press


def joy(text):
    return ["joy"]


class Owner(httpx.Client):
    def __init__(self, running):
        super().__init__(base_url=running.address, follow_redirects=True, trust_env=False, timeout=60)
        self.token = re.search('name="token" value="(.*?)"', self.get(f"/manage?key={running.app.secret}").text)[1]

    def propose(self, action, file=None, **fields):
        self.shown = self.post(
            "/manage", data={"token": self.token, "action": action} | fields, files=file and {"file": file}
        )
        return html.unescape(self.shown.text)

    def confirm(self):
        key = re.search('name="confirm" value="(.*?)"', self.shown.text)[1]
        return self.post("/manage", data={"token": self.token, "confirm": key})

    def do(self, action, file=None, **fields):
        text = self.propose(action, file, **fields)
        assert "Done: " in (response := self.confirm()).text, response.text
        return text


def test_places_are_added_once_after_their_cost_is_shown_and_comments_stay(study):
    running = study(budget={"places": 1}, pay={"reward": 1.5})
    (toml := running.folder / "study.toml").write_text("# my note\n" + toml.read_text())
    (ann := running.visitor("ann")).start()
    owner = Owner(running)
    assert "3.00 GBP (2 × 1.50)" in owner.propose("places", places=2)
    assert running.visitor("bob").request().status == 409
    assert [owner.confirm().status_code for _ in range(2)] == [200, 400]
    assert load_settings(running.folder).budget.places == 3 and toml.read_text().startswith("# my note")
    assert [running.visitor(name).start().status for name in ("bob", "cy", "di")] == [200, 200, 409]
    assert ann.finish(joy).code and "Raise the places by 2 to 3." in owner.get("/manage").text


def test_changes_need_the_secret_and_a_form_from_the_owners_own_page(study):
    running = study()
    owner, form = Owner(running), {"action": "state", "state": "closed"}
    signed = form | {"token": owner.token}
    assert httpx.post(f"{running.address}/manage", data=signed, trust_env=False).status_code == 403
    assert owner.post("/manage", data=form).status_code == 403
    assert owner.post("/manage", data=signed, headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    owner.get("/manage", params=signed)
    assert "The study is open" in owner.get("/manage").text


def test_added_items_reopen_a_covered_study_and_keep_its_length_and_columns(study):
    running = study({"item": ["a", "b"], "text": ["one", "two"], "source": ["x", "=y"]}, budget={"answers_per_item": 1})
    running.visitor("ann").finish(joy)
    owner = Owner(running)
    assert "already: 'one'" in owner.propose("items", lines="three\r\none")
    assert "2 more answers" in owner.do("items", lines="three\r\nfour")
    assert "more.csv" in owner.propose("items", ("more.csv", b""))
    owner.do("items", ("more.csv", b"Item;Text\nc;five, or six\n"))
    seen = []
    for name in ("bob", "cy"):
        running.visitor(name).finish(lambda text: seen.append(text) or ["joy"])
    assert len(seen) == 4 and set(seen[:3]) == {"three", "four", "five, or six"}
    assert descant.io.read_table(running.folder / "items.csv")["source"].to_list()[:2] == ["x", "=y"]


def test_a_change_that_cannot_be_served_changes_nothing(study):
    running = study()
    owner, before = Owner(running), (running.folder / "items.csv").read_bytes()
    owner.propose("items", ("more.csv", b"item,media\nnew,missing.png\n"))
    response = owner.confirm()
    assert (
        response.status_code == 400 and "missing.png" in response.text and "Nothing has been changed" in response.text
    )
    assert (running.folder / "items.csv").read_bytes() == before and "Apply the edits" not in response.text
    assert running.visitor("ann").finish(joy).code


@pytest.mark.parametrize("places", ["", "0", "-1", "1.5", "many", "9" * 30])
def test_a_bad_number_is_refused(study, places):
    assert "must be a whole number from 1" in Owner(study()).propose("places", places=places)


def test_pausing_and_closing_last_and_let_those_working_finish(make_study, run):
    running = run(folder := make_study())
    (ann := running.visitor("ann")).start()
    (owner := Owner(running)).do("state", state="paused")
    assert "paused" in run(folder).visitor("bob").request().html and "0 free" in owner.get("/owner").text
    owner.do("state", state="closed")
    assert "has closed" in running.visitor("bob").request().html and ann.finish(joy).code
    owner.do("state", state="open")
    assert running.visitor("bob").finish(joy).code


def test_rewording_keeps_the_old_consent_on_record(study):
    running = study()
    (ann := running.visitor("ann")).start()
    text = 'Say "yes" \\ """ <b>\n\n- twice'
    Owner(running).do("reword", consent=text.replace("\n", "\r\n"), **{"prompt labels": "Which feelings?"})
    assert load_settings(running.folder).wording.consent == text and "Which feelings?" in ann.request().html
    running.visitor("bob").start()
    assert running.rows("SELECT count(DISTINCT consent_version) FROM sittings") == [(2,)]


def test_edits_by_hand_and_a_new_batch_need_no_restart(study):
    running = study(6, budget={"questions_per_person": 2}, pay={"reward": 1})
    (ann := running.visitor("ann", "s1")).start()
    owner, toml = Owner(running), running.folder / "study.toml"
    toml.write_text(toml.read_text().replace("places = 20", "places = 25"))
    assert "5.00 GBP" in owner.do("edits")
    assert "6.00 GBP" in owner.do("batch", batch="main", length=4, places=3, reward=2, batches=1)
    for person in (ann, running.visitor("bob", "s2")):
        person.finish(joy)
    assert read_study(running.folder).answers["annotator"].to_list() == ["ann"] * 2 + ["bob"] * 4


def test_an_export_is_shown_first_can_be_undone_and_is_not_kept(study):
    running = study(1)
    for name in ("ann", "bob"):
        running.visitor(name).finish(joy)
    owner, export = Owner(running), b"Participant id,Status,Age\nann,RETURNED,PRIVATE\nbob,AWAITING REVIEW,30\n"
    assert "(returned): 'ann'" in owner.propose("export", ("export.csv", export + b"\n" * 300_000))
    assert read_study(running.folder).set_aside == {}
    owner.confirm()
    assert read_study(running.folder).set_aside == {"returned": 1}
    assert descant.pay(running.folder).approve.rows() == [("bob",)]
    owner.do("reinstate", name="ann")
    assert "Pay them first" in owner.do("erase", name="bob")
    assert read_study(running.folder).answers["annotator"].to_list() == ["ann"]
    assert not any(b"PRIVATE" in path.read_bytes() or b"bob" in path.read_bytes() for path in running.folder.iterdir())


def test_free_text_is_shown_beside_its_item_as_text(make_study, run):
    folder = make_study(1)
    questions = '[[question]]\nname = "mood"\nlabels = ["joy", "fear"]\n[[question]]\nname = "why"\nkind = "text"\n'
    (folder / "study.toml").write_text(
        f"{questions}[budget]\nplaces = 2\nrefit_seconds = 3600\n[controls]\nratio = 0\n"
    )
    running = run(folder)
    ann = running.visitor("ann")
    first = ann.start()
    field = re.search('<textarea[^>]* name="(.*?)"', first.html)[1]
    box = re.search('type="checkbox" name="(.*?)"', first.html)[1]
    assert ann.send({"step": first.step, box: 0, field: "<b>because</b>"}).code
    assert re.search(r"term 1.*why.*&lt;b&gt;because.*ann", Owner(running).get("/texts").text)


def test_the_owner_acts_in_a_browser(study, page):
    running = study(pay={"reward": 1.5})
    for name in ("ann", "bob"):
        running.visitor(name).finish(joy)
    page.goto(f"{running.address}/manage?key={running.app.secret}")
    page.get_by_label("Names, one a line").fill("Ana\nBo")
    press(page, "Invite")
    press(page, "Invite them")
    page.get_by_label("One a line", exact=True).fill("a new term")
    press(page, "Add items")
    page.audit("owner-confirm")
    press(page, "Add 1 item")
    page.get_by_text("Wording").click()
    page.audit("owner-manage")
    press(page, "Reword")
    assert "wording is as it was" in page.get_by_role("alert").inner_text()
    assert "a new term" in pl.read_csv(running.folder / "items.csv")["text"]
    page.goto(f"{running.address}/report", timeout=60_000)
    assert "term 1" in page.content() and page.evaluate("origin") == "null"
