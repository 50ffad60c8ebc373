import re
import socket
from urllib.parse import quote

import polars as pl
import pytest

import descant
from descant.server.security import HEADER_BYTES
from descant.study.reading import read_study
from descant.study.settings import built_in_wording
from descant.study.store import database
from descant.study.tables import questions_table

QUIZ = {"comprehension": [{"question": "Whose?", "options": ["Mine", "Theirs"], "answer": "Mine"}]}
KEYS = {"item": ["k1", "k2", "k3"], "labels": ["joy", "fear", "anger"], "text": ["joyful", "fearful", "angered"]}


def joy(text):
    return ["joy"]


def test_comprehension_wrong_then_right_continues(study):
    ann = study(training=QUIZ).visitor("ann")
    first = ann.start()
    ann.send({"step": first.step, "choice": 1})
    second = ann.send({"step": first.step, "choice": 1})  # a double click is one try
    assert "try once more" in second.html
    assert ann.send({"step": second.step, "choice": 0}).questions


def test_comprehension_wrong_twice_asks_for_a_return_and_frees_the_place(study):
    running = study(training=QUIZ, budget={"places": 1})
    ann = running.visitor("ann")
    page = ann.start()
    for _ in range(2):
        page = ann.send({"step": page.step, "choice": 1})
    assert "return the study" in page.html and "not a rejection" in page.html and not page.code
    assert ann.send({"step": "training-1-2", "choice": 0}).status == 403
    assert running.visitor("bob").start().step == "training-1-0"


def test_a_submission_posted_twice_is_stored_once_and_gives_the_same_code(study):
    running = study(1)
    ann = running.visitor("ann")
    page = ann.start()
    assert [ann.send(page.form(joy)).code for _ in range(2)] == [running.app.loaded.code] * 2
    assert ann.send(page.form(lambda text: ["fear"])).status == 409
    assert running.rows("SELECT marks FROM responses") == [('[{"label":"joy"}]',)]


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("single", {"q1": ["0", "1"]}),
        ("single", {"q1": "none"}),
        ("multi", {"q1": ["0", "none"]}),
        ("multi", {"q1": ["0", "7"]}),
        ("multi", {"q1": "skip"}),
        ("multi", {"q2": "0"}),
        ("ratings", {"q1.0": "1", "q1.1": "1"}),
        ("ratings", {"q1.0": "1", "q1.1": "1", "q1.2": "5"}),
        ("ratings", {"q1": "0"}),
    ],
)
def test_an_impossible_answer_is_asked_again(study, kind, fields):
    running = study(question={"kind": kind, "allow_skip": False})
    ann = running.visitor("ann")
    page = ann.send({"step": ann.start().step} | fields)
    assert (page.status, page.step) == (422, "page-1")
    assert running.rows("SELECT count(outcome) FROM assignments") == [(0,)]


def test_only_the_open_page_can_be_answered_and_the_code_comes_last(study):
    running = study()
    ann = running.visitor("ann")
    pages = [ann.request(), ann.send({"step": "page-1", "q1": 0}), ann.start()]
    pages += [ann.send({"step": step, "q4": 0}) for step in ("page-4", "page-²", "page-" + "9" * 5000)]
    assert [page.status for page in pages] == [200, 409, 200, 409, 409, 409]
    assert not any(running.app.loaded.code in page.html for page in pages)
    assert running.rows("SELECT count(outcome) FROM assignments") == [(0,)]


def test_consent_is_recorded_by_version_and_declining_records_nothing(make_study, run):
    for name, text in {"ann": "First form.", "bob": "Second form."}.items():
        running = run(make_study(wording={"consent": text}))
        running.visitor(name).start()
    cy = running.visitor("cy")
    assert "Nothing has been recorded" in cy.send({"step": cy.request().step, "decline": 1}).html
    rows = running.rows(
        "SELECT id, text, consented_at FROM annotators JOIN sittings USING (annotator)"
        " JOIN consents ON version = consent_version"
    )
    assert [(name, text.splitlines()[-1], time > 0) for name, text, time in rows] == [
        ("ann", "First form.", True),
        ("bob", "Second form.", True),
    ]


def test_time_is_the_servers_and_a_reload_does_not_restart_it(study):
    running = study(2, question={"time_limit": 120})
    ann = running.visitor("ann")
    page = ann.start()
    running.ahead = 100
    assert ann.request().questions == page.questions
    page = ann.send(page.form(joy) | {"seconds": 1})
    running.ahead = 300
    assert ann.send(page.form(joy)).code
    study = read_study(running.folder)
    assert study.answers["seconds"].to_list() == [100]
    assert study.set_aside == {"timed out": 1}


def test_skips_are_counted_and_are_not_empty_answers(study):
    running, replies = study(3), iter([["skip"], ["cant_tell"], []])
    running.visitor("ann").finish(lambda text: next(replies))
    collected = read_study(running.folder)
    assert collected.answers.select("labels", "order").rows() == [("", 3)]
    assert collected.set_aside == {"can't tell": 1, "skipped": 1}


def test_terms_and_options_are_shuffled_for_each_person_and_stored_as_shown(study):
    running, orders = study(8, question={"shuffle_options": True}), set()
    for name in "abcdef":
        person, texts = running.visitor(name), []
        options = "|".join(person.start().questions[0][2]).removesuffix("|None of these")
        person.finish(lambda text, texts=texts: texts.append(text) or ["fear"])
        with database.reading(running.folder) as db:
            table = questions_table(db, running.app.assigner.settings)
        stored = table.filter(annotator=name).select("item", "options", "labels").rows()
        assert stored == [(text.replace("term ", "i"), options, "fear") for text in texts]
        orders.add((tuple(texts), options))
    assert min(len(set(column)) for column in zip(*orders, strict=True)) > 2


def test_a_controls_page_is_a_real_page_but_for_its_text(study):
    running = study(6, KEYS)
    ann, shapes, texts = running.visitor("ann"), set(), []
    page = ann.start()
    while page.questions:
        texts.append(page.questions[0][1])
        shape = page.html.replace(texts[-1], "").replace("Finish", "Next") + str(sorted(page.headers))
        shapes.add(re.sub(r"\d+", "", shape))
        page = ann.send(page.form(lambda text: ["anger", "fear", "joy"]))  # fails every control
    assert len(shapes) == 1
    assert [text in KEYS["text"] for text in texts] == [True, False] * 6
    assert page.code


def test_a_participant_id_alone_opens_nothing_but_the_full_link_resumes(study):
    running = study()
    ann = running.visitor("ann", "s1")
    ann.send(ann.start().form(joy))
    for guess in (None, "s2"):
        other = running.visitor("ann", guess)
        page = other.request()
        assert page.status == other.send({"step": "page-2", "q2": 0}).status == 403
        assert "joy" not in page.html
    assert running.visitor("ann", "s1").request().step == "page-2"


def test_an_unfilled_placeholder_is_no_id(study):
    running = study()
    assert "did not include your ID" in running.visitor("{{%PROLIFIC_PID%}}").request().html
    running.visitor("ann", "{{%SESSION_ID%}}").start()
    assert running.visitor("ann", "{{%SESSION_ID%}}").request().status == 403


@pytest.mark.parametrize("participant", ["=1+1", "ann,500", "ann\nbob", "x" * 129])
def test_an_id_that_would_be_more_than_text_in_a_pay_list_is_refused(study, participant):
    assert study().visitor(participant).request().status == 400


def test_another_panels_link_and_redirect(study):
    running = study(
        1,
        panel={
            "id_parameter": "code",
            "redirect": "https://panel.example/done?who={id}&cc={code}",
            "completion_code": "A&B",
        },
    )
    ann = running.visitor("")
    ann.link = f"/?code={quote('a&b')}"
    assert 'href="https://panel.example/done?who=a%26b&amp;cc=A%26B"' in ann.finish(joy).html


def test_without_a_panel_each_browser_gets_an_id(study):
    running = study(1, panel={"id_parameter": "", "redirect": ""})
    assert all(running.visitor("").finish(joy).code for _ in range(2))
    assert read_study(running.folder).answers["annotator"].n_unique() == 2


def test_only_the_open_pages_media_is_served(make_study, run):
    folder = make_study({"item": ["a", "b"], "media": ["a.png", "b.png"]})
    for name in ("a", "b", "unlisted"):
        (folder / f"{name}.png").write_text(f"picture {name}")
    running = run(folder)
    ann, bob = running.visitor("ann"), running.visitor("bob")
    assert ".png" not in ann.start().html
    assert ann.request(link=f"{ann.link}&media=1.0").html in ("picture a", "picture b")
    assert ann.request(link=f"{ann.link}&media=1.0", headers={"Range": "bytes=0-2"}).html == "pic"
    links = [f"{ann.link}&media={name}" for name in ("2.0", "unlisted.png", "study.sqlite")]
    assert {ann.request(link=link).status for link in [*links, "/a.png", "/study.toml", "/static/../app.py"]} == {404}
    assert bob.request(link=f"{ann.link}&media=1.0").status == 404
    assert bob.request(link=f"{bob.link}&media=None.0").status == 404  # he has no page of items yet


def test_size_and_rate_are_limited(study):
    running = study(limits={"requests_per_minute": 5, "arrivals_per_minute": 1})
    ann = running.visitor("ann")
    ann.start()
    assert ann.request({}, headers={"Content-Length": "1000000"}).status == 413
    assert [ann.request().status for _ in range(4)][-1] == 429
    statuses = []
    for name in ("bob", "cy"):
        person = running.visitor(name)
        form = {"step": person.request().step, "agree": 1}
        statuses.append(person.request(form, headers={"X-Forwarded-For": "192.0.2.1"}).status)
    assert statuses == [303, 429]


def test_headers_without_end_are_refused(study):
    with socket.create_connection(("127.0.0.1", study().port), timeout=20) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nCookie: ".ljust(HEADER_BYTES + 1, b"x"))
        assert connection.recv(100).startswith(b"HTTP/1.1 400")


def test_both_languages_have_every_text_and_any_can_be_replaced(study):
    english, japanese = map(built_in_wording, ("en", "ja"))
    assert {name: set(re.findall(r"{\w+}", text)) for name, text in english.items()} == {
        name: set(re.findall(r"{\w+}", text)) for name, text in japanese.items()
    }
    page = study(language="ja", wording={"next": "Weiter {x}", "prompt": "Was?"}).visitor("ann").start()
    assert all(text in page.html for text in ("Weiter {x}", "Was?", "スキップ", 'lang="ja"'))


def test_a_limit_goes_by_the_browsers_clock_which_cannot_lengthen_the_stored_time(study):
    running = study(4, question={"time_limit": 10})
    ann = running.visitor("ann")
    page = ann.start()
    for waited, elapsed in [(60, "4.5"), (2, "9"), (1, "nan"), (60, "30")]:
        running.ahead += waited
        page = ann.send(page.form(joy) | {"elapsed": elapsed})
    rows = running.rows("SELECT outcome, seconds FROM assignments ORDER BY turn")
    assert rows == [("answered", 4.5), ("answered", 2), ("answered", 1), ("timed out", 30)]


def test_without_a_script_time_that_the_server_was_stopped_is_not_counted(study):
    running = study(1, question={"time_limit": 10})
    ann = running.visitor("ann")
    page = ann.start()
    running.ahead = 100
    running.app.assigner.opened_at += 99
    ann.send(page.form(joy))
    assert running.rows("SELECT outcome FROM assignments") == [("answered",)]


@pytest.mark.parametrize(("language", "limit", "idle"), [("en", "7.5 seconds", "20 minutes"), ("ja", "7.5秒", "20分")])
def test_limits_are_announced_before_the_first_question(study, language, limit, idle):
    own = {"instructions": "My own."}
    running = study(language=language, wording=own, question={"time_limit": 7.5}, budget={"abandon_minutes": 20})
    ann = running.visitor("ann")
    page = ann.send({"step": ann.request().step, "agree": 1})
    assert limit in page.html and idle in page.html and not page.questions


def test_someone_who_lost_their_place_learns_what_was_kept_and_whom_to_contact(study):
    running = study(budget={"places": 1}, wording={"contact": "Write to lab@example.org."})
    ann = running.visitor("ann")
    page = ann.send(ann.start().form(joy))
    running.ahead = 3600
    running.visitor("bob").start()
    for told in (ann.send(page.form(joy)), ann.request()):
        assert all(text in told.html for text in ("30 minutes", "saved: 1 of 4", "lab@example.org"))


def test_declining_in_a_second_tab_undoes_an_agreement(study):
    running = study(budget={"places": 1})
    ann = running.visitor("ann")
    consent = {"step": ann.request().step}
    ann.send(consent | {"agree": 1})
    assert "Nothing has been recorded" in ann.send(consent | {"decline": 1}).html
    assert running.rows("SELECT * FROM annotators") == []

    ann.send(ann.start().form(joy))
    namesake = running.visitor("ann")
    assert namesake.request().status == namesake.send(consent | {"decline": 1}).status == 403
    assert "You have withdrawn" in ann.send(consent | {"decline": 1}).html
    assert "You have withdrawn" in ann.send(consent | {"agree": 1}).html
    assert read_study(running.folder).set_aside == {"consent withdrawn": 1}
    assert running.visitor("bob").start().questions


@pytest.mark.parametrize("typed", ["{}", " {} ", "{}@email.prolific.com", "5F3A" * 6, "５ｆ３ａ" * 6])
def test_someone_who_typed_their_id_resumes_with_the_full_link(study, typed):
    running, participant = study(), "5f3a" * 6
    ann = running.visitor(typed.format(participant))
    ann.link += "&typed=1"
    ann.send(ann.start().form(joy))
    assert running.visitor(participant, "s1").request().step == "page-2"
    assert running.visitor(participant, "s2").request().status == 403
    assert ann.request().step == "page-2"
    assert running.rows("SELECT id, submission FROM annotators JOIN sittings USING (annotator)") == [
        (participant, "s1")
    ]


def test_an_invented_submission_id_opens_no_sitting_that_the_panel_has_named(study):
    running = study()
    running.visitor("ann").start()
    descant.pay(
        running.folder, pl.DataFrame({"Participant id": "ann", "Submission id": "s1", "Status": "ACTIVE"}), record=True
    )
    assert running.visitor("ann", "invented").request().status == 403
    assert running.visitor("ann", "s1").request().step == "page-1"


def test_on_a_panel_without_submission_ids_only_the_browser_opens_a_sitting(study):
    running = study(panel={"submission_parameter": ""})
    running.visitor("ann").start()
    for invented in ("=s1", "SESSION_ID=s1"):
        assert running.visitor("ann").request(link=f"/?PROLIFIC_PID=ann&{invented}").status == 403
