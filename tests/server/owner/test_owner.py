import json
import re
import signal
import socket
from io import BytesIO
from zipfile import ZipFile

import polars as pl
import psutil
import pytest

import descant
from benchmarks.visitor import Visitor, served
from descant.core.errors import InputError
from descant.study.reading import read_study
from tests.server.serving import open_app


def joy(text):
    return ["joy"]


def overview(running):
    return re.sub(r"<[^>]+>", "", running.owner().request().html)


def download(running):
    return ZipFile(BytesIO(running.owner().request(link="/download").html.encode(errors="surrogateescape")))


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("path", ["/owner", "/preview", "/download", "/manage", "/texts"])
def test_the_owners_pages_need_the_secret(study, path):
    running = study()
    ann = running.visitor("ann")
    ann.start()
    assert {ann.request(link=path + key).status for key in ("", "?key=", "?key=wrong", "?key=%E2%9C%93")} == {403}
    assert running.owner().request(link=path).status == 200


def test_the_secret_lasts_until_it_is_replaced(make_study, run):
    folder = make_study()
    first, second, third = run(folder).app, run(folder).app, run(folder, new_secret=True).app
    assert first.secret == second.secret != third.secret
    assert first.loaded.code == third.loaded.code


def test_a_preview_leaves_nothing_and_gives_no_real_code(study):
    running = study(budget={"places": 1})
    running.visitor("ann").start()
    owner = running.owner()
    owner.link = "/preview"
    last = owner.finish(joy)
    assert last.code == "PREVIEW" and 'href="https://app.prolific.com/submissions/complete?cc=PREVIEW"' in last.html
    assert f"complete?cc={running.app.loaded.code}" in overview(running)
    assert running.rows("SELECT count(*), count(outcome) FROM assignments") == [(4, 0)]
    owner.request(link="/preview?restart")
    assert owner.start().step == "page-1"


def test_progress_spend_estimates_and_download(study):
    running = study(pay={"reward": 1.25}, budget={"places": 3, "answers_per_item": 5})
    for name in ("ann", "bob"):
        running.visitor(name).finish(joy)
    running.refit()
    text = overview(running)
    assert all(part in text for part in ("2 of 3 finished", "2.50 of 3.75 GBP", "by at least 2", "term 1", "ann"))
    archive = download(running)
    tables = {name: pl.read_csv(archive.read(name)) for name in archive.namelist()}
    assert len(tables["answers.csv"]) == len(tables["questions.csv"]) == 8
    assert tables["labels.csv"]["labels"].to_list() == ["joy"] * 4
    assert tables["people.csv"]["consent_version"].null_count() == 0


def test_a_short_new_chapter_takes_as_many_places_as_each_line_wants_answers(make_study, run):
    def story(lines, places):
        items = {"item": list(map(str, range(lines))), "document": ["one"] * 6 + ["two"] * (lines - 6)}
        budget = {"places": places, "answers_per_item": 5, "questions_per_person": 6}
        return run(make_study(items, question={"layout": "story"}, budget=budget))

    running = story(6, 5)
    for n in range(5):
        running.visitor(f"p{n}").finish(joy)
    assert "by at least 5 " in overview(story(9, 5))
    running = story(9, 10)
    for n in range(5, 10):
        assert "by at least" not in overview(running)
        assert running.visitor(f"p{n}").finish(joy).code
    assert "9 of 9 items have their 5" in overview(running)


def test_the_page_says_when_the_study_has_closed(study):
    running = study(budget={"places": 3, "answers_per_item": 1})
    assert "3 free" in overview(running) and "closed" not in overview(running)
    running.visitor("ann").finish(joy)
    assert running.visitor("bob").request().status == 409
    assert "0 free, 2 not needed" in (text := overview(running)) and "closed: every item has its answers" in text


def test_a_paid_person_who_withdraws_keeps_their_place_spent_and_top_ups_are_in_the_total(study):
    running = study(budget={"places": 1}, pay={"reward": 1})
    running.visitor("ann").finish(joy)
    descant.pay(running.folder, pl.DataFrame({"id": ["ann"], "Time taken": [900]}), record=True)
    descant.pay(running.folder, pl.DataFrame({"id": ["ann"], "Age": ["CONSENT_REVOKED"]}))
    assert running.visitor("bob").request().status == 409
    text = overview(running)
    assert all(part in text for part in ("0 free", "every place is spent", "1.50 of 1.50 GBP", "0.50 in top-ups"))


def test_edited_and_broken_files_are_reported_on_the_page_and_in_the_download(study):
    running = study()
    running.visitor("ann").finish(joy)
    edit(running.folder / "study.toml", "places = 20", "places = 30")
    assert "changes to study.toml. Apply" in overview(running)
    edit(running.folder / "study.toml", "places = 30", "places = = 30")
    assert re.search(r"study.toml: .*line \d+", overview(running))
    archive = download(running)
    assert "answers.csv" in archive.namelist()
    assert re.search("lacks labels.csv.*study.toml", archive.read("MISSING.txt").decode())


def test_a_hung_server_is_shown_as_stale(study, browser):
    running = study()
    with browser.new_context() as context:
        page = context.new_page()
        page.clock.install()
        page.goto(f"{running.address}/owner?key={running.app.secret}")
        assert page.is_hidden("#offline")
        page.route("**/owner", lambda route: None)  # never answered
        page.clock.run_for(11_000)
        page.get_by_text("These figures are from").wait_for()


def test_commands_read_the_folder_while_it_is_served(study, cli):
    running = study()
    running.visitor("ann").finish(joy)
    running.visitor("bob").finish(lambda text: ["skip"] if text == "term 1" else ["joy", "fear"])
    run = json.loads(cli("aggregate", running.folder, "--json").stdout)
    assert run["rows"] == {"read": 8, "kept": 7, "set_aside": {"skipped": 1}}
    assert cli("convert", running.folder, "--out", running.folder).exit_code == 2


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("study.toml", '"anger"', '"rage"', "question.labels was"),
        ("study.toml", "[question]", '[question]\nkind = "single"', "question.kind was 'multi'"),
        ("items.csv", "term 2", "other", "'i2' had the text 'term 2'"),
        ("items.csv", "i2,term 2\n", "", "'i2' is missing"),
    ],
)
def test_an_edit_that_changes_what_answers_mean_is_refused(study, name, old, new, message):
    running = study()
    running.visitor("ann").finish(joy)
    edit(running.folder / name, old, new)
    for use in (open_app, descant.aggregate):
        with pytest.raises(InputError, match=message):
            use(running.folder)


def test_harmless_and_accepted_edits_are_allowed(make_study, run):
    budget = {"questions_per_person": 4}
    run(make_study(budget=budget)).visitor("ann").finish(joy)
    folder = make_study(6, question={"labels": ["fear", "anger", "joy"]}, budget=budget | {"places": 30})
    assert run(folder).visitor("bob").finish(joy).code
    edit(folder / "items.csv", "term 2", "term two")
    run(folder, accept_edits=True)
    assert read_study(folder).answers["labels"].to_list() == ["joy"] * 8
    with pytest.raises(InputError, match="earlier submissions had questions = 4"):
        open_app(make_study(6, budget={"questions_per_person": 5}), accept_edits=True)


def test_edited_narration_and_replaced_media_are_noticed(make_study, run):
    folder = make_study(
        {"item": ["n", "a"], "text": ["She wept.", "Well."], "media": ["", "a.png"], "ask": [False, True]}
    )
    (folder / "a.png").write_text("one")
    run(folder).visitor("ann").finish(joy)
    (folder / "a.png").write_text("two")
    with pytest.raises(InputError, match="'a' has another media file"):
        open_app(folder)
    edit(folder / "items.csv", "wept", "laughed")
    with pytest.raises(InputError, match="'n' had the text 'She wept"):
        read_study(folder)


@pytest.mark.parametrize("media", ["../outside.png", "missing.png", "study.toml", "https://site.example/a.png"])
def test_media_must_be_a_media_file_in_the_folder(make_study, media):
    folder = make_study({"item": ["a"], "media": [media]})
    (folder.parent / "outside.png").touch()
    with pytest.raises(InputError, match="item 'a'"):
        open_app(folder)


def test_a_control_must_offer_its_key(make_study, run):
    keys = {"item": ["k"], "labels": ["Blue"], "text": ["Choose blue."], "kind": ["attention"]}
    with pytest.raises(InputError, match="nobody could pass"):
        open_app(make_study(1, keys))
    running = run(make_study(1, keys | {"options": ["red | blue"]}))
    running.visitor("ann").finish(lambda text: ["blue" if text == "Choose blue." else "joy"])
    assert descant.aggregate(running.folder).annotators["reason"].to_list() == ["passed 1 of 1 controls"]


def test_the_command_listens_on_loopback_and_stops_cleanly(make_study):
    with served(folder := make_study()) as (process, port, links):
        assert links["participants"].startswith(f"http://127.0.0.1:{port}/?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}")
        page = Visitor(port, "ann").finish(joy)
        assert page.code == links["completion_code"]
        owner = Visitor(port, "", path="/download")
        owner.request(link=links["owner"])
        assert "labels.csv" in ZipFile(BytesIO(owner.request().html.encode(errors="surrogateescape"))).namelist()
        (worker,) = psutil.Process(process.pid).children()
        assert "default-src 'none'" in page.headers["Content-Security-Policy"]
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0 and not worker.is_running()
    assert [path.name for path in folder.glob("study.sqlite*")] == ["study.sqlite"]


def test_a_port_in_use_is_explained(make_study, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", make_study(), "--port", taken.getsockname()[1])
    assert result.exit_code == 2 and "another --port" in result.stderr
