import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPException
from random import Random
from threading import Event

import pytest

from benchmarks.visitor import Visitor, served
from descant.study.reading import read_study

LABELS = ["joy", "fear", "anger"]
KILLS, PEOPLE = 20, 6


def test_no_acknowledged_answer_is_lost_or_doubled_when_the_server_is_killed(make_study):
    folder = make_study(5000, budget={"questions_per_person": 5000}, limits={"requests_per_minute": 100_000})
    people, acknowledged, unsure = [Visitor(0, f"p{n}") for n in range(PEOPLE)], [], {}

    def work(person, progress):
        """Answer until the server dies. Like a browser, first send again whatever got no response."""
        with suppress(OSError, HTTPException):
            while True:
                if person.id not in unsure:
                    page = person.request()
                    page = page if page.questions else person.start()
                    text = page.questions[0][1]
                    label = Random(text + person.id).choice(LABELS)
                    unsure[person.id] = (
                        page.form(lambda _, label=label: [label]),
                        (text.replace("term ", "i"), person.id, label),
                    )
                assert person.request(unsure[person.id][0]).status == 303
                acknowledged.append(unsure.pop(person.id)[1])
                progress.set()

    random = Random(0)
    for _ in range(KILLS):
        with ThreadPoolExecutor(PEOPLE) as crowd, served(folder) as (_, port, _):
            progress = Event()
            for person in people:
                person.connection.port = port
            working = [crowd.submit(work, person, progress) for person in people]
            assert progress.wait(60)
            time.sleep(random.uniform(0.01, 0.1))
        for result in working:
            result.result()
        stored = read_study(folder).answers.select("item", "annotator", "labels").rows()
        assert len(stored) == len(set(stored))
        assert set(acknowledged) <= set(stored) <= {*acknowledged, *(answer for _, answer in unsure.values())}
    assert len(acknowledged) == len(set(acknowledged)) >= KILLS
    with closing(sqlite3.connect(folder / "study.sqlite")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_full_disk_gives_an_error_and_the_answer_can_be_sent_again(study):
    running = study(400, budget={"questions_per_person": 400, "allocation": "adaptive"})
    ann, acknowledged = running.visitor("ann"), 0
    page = ann.start()
    running.app.db.execute("PRAGMA max_page_count = 1")  # no page more than it has
    while (response := ann.request(form := page.form(lambda text: ["joy"]))).status == 303:
        page, acknowledged = ann.request(), acknowledged + 1
    assert response.status == 503 and "not saved" in response.html
    assert len(read_study(running.folder).answers) == acknowledged

    running.app.db.execute("PRAGMA max_page_count = 100000")
    assert ann.request(form).status == 303
    assert len(read_study(running.folder).answers) == running.app.assigner.pool.counts[1].sum() == acknowledged + 1


def test_a_write_that_fails_at_the_commit_is_not_acknowledged(make_study):
    folder = make_study(400, budget={"questions_per_person": 400})
    psutil = pytest.importorskip("psutil")
    if not hasattr(psutil, "RLIMIT_FSIZE"):
        pytest.skip("this system cannot limit another process's file size")
    with served(folder) as (process, port, _):
        ann, acknowledged = Visitor(port, "ann"), 0
        page = ann.start()
        room = (folder / "study.sqlite-wal").stat().st_size + 50_000
        psutil.Process(process.pid).rlimit(psutil.RLIMIT_FSIZE, (room, room))
        while (response := ann.request(page.form(lambda text: ["joy"]))).status == 303:
            page, acknowledged = ann.request(), acknowledged + 1
        assert response.status == 503
    assert len(read_study(folder).answers) == acknowledged > 0
