"""`pay` with exports in Prolific's shape: every status, and files that are old, partial or copied."""

import json
import shutil
import sqlite3
from contextlib import closing

import polars as pl
import pytest

import descant
from descant.core.errors import DescantWarning, InputError
from descant.io.participants import read_export
from descant.study.payments.lists import list_files
from tests.study.payments.exports import row, save


def joy(text):
    return ["joy"]


def take(running, name, status="AWAITING REVIEW", finish=True, **more):
    """Someone spends 15 minutes on the study. Returns their row of the export."""
    started, person = running.now(), running.visitor(name, f"s-{name}")
    running.ahead += 1
    person.start()
    running.ahead += 898
    if finish:
        assert person.finish(joy).code
    running.ahead += 1
    return row(name, status, started, running.now(), **more)


def decisions(*args, **options):
    return dict(descant.pay(*args, **options).people.select("participant", "decision").rows())


def set_aside(running, **options):
    return descant.read(running.folder, **options).account.set_aside


def dump(running):
    with closing(sqlite3.connect(running.folder / "study.sqlite")) as db:
        return list(db.iterdump())


@pytest.fixture
def running(study):
    return study(1, pay={"reward": 1}, budget={"places": 50, "answers_per_item": 50})


def test_every_status(running, cli, tmp_path):
    expected = {
        "AWAITING REVIEW": "approve",
        "APPROVED": "paid",
        "RETURNED": "left out",
        "REJECTED": "left out",
        "TIMED-OUT": "review",
        "SCREENED OUT": "review",
        "PARTIALLY APPROVED": "review",
        "UNKNOWN": "review",
        "ACTIVE": "too new",
        "RESERVED": "too new",
    }
    rows = [take(running, status.lower().replace(" ", "-"), status) for status in expected]
    rows += [take(running, "revoked", revoked=True), take(running, "half", finish=False)]
    rows += [take(running, "gone", "TIMED-OUT", finish=False)]
    rows += [row("ghost", "AWAITING REVIEW", running.now()), row("browser", "RETURNED", running.now())]
    result = cli("pay", running.folder, "--participants", save(tmp_path / "export.csv", rows), "--record")
    assert "adjustment payment" in result.stdout and not result.stderr
    people = pl.read_csv("out/people.csv")
    others = ["left out", "review", "unfinished", "review", "never came"]
    assert people["decision"].to_list() == [*expected.values(), *others]
    assert (tmp_path / "out/approve.csv").read_text() == "s-awaiting-review\n"
    assert (tmp_path / "out/top-up.csv").read_text() == "s-awaiting-review,0.50\ns-approved,0.50\n"
    unlisted = set(people["participant"]) - set(pl.read_csv("out/review.csv")["participant"])
    assert unlisted == {"awaiting-review", "approved", "gone", "browser"}
    assert set_aside(running) == {"consent withdrawn": 1, "rejected on the panel": 1, "returned": 1}
    later = descant.pay(running.folder)  # the statuses are remembered
    assert later.approve.is_empty() and later.top_up.is_empty()


@pytest.mark.parametrize("times", ["utc", "none", 9, -9])
def test_a_copied_export_is_dated_by_its_content(running, tmp_path, times):
    running.ahead = -86400
    rows = [take(running, name) for name in ("ann", "invented", "bob")][::2]
    if isinstance(times, int):  # in another time zone
        rows = [row(name, "AWAITING REVIEW", running.now() + times * 3600) for name in ("ann", "bob")]
    export = save(tmp_path / "export.csv", rows, times != "none")
    take(running, "late"), take(running, "working", finish=False)
    copy = shutil.copy(export, tmp_path / "copy.csv")
    assert set_aside(running, participants=copy) == {"unknown to the panel": 1}
    found = decisions(running.folder, copy, record=True)
    assert list(found.values()) == ["approve", "left out", "approve", "too new", "too new"]
    assert running.visitor("working", "s-working").finish(joy).code


def test_a_withdrawal_stands_and_other_statuses_follow_the_newest_export(running, tmp_path):
    monday = [take(running, name) for name in ("ann", "bob", "cy")]
    tuesday = [
        monday[0] | {"Age": "CONSENT_REVOKED"},
        monday[1] | {"Status": "RETURNED"},
        monday[2],
        take(running, "di"),
    ]
    descant.pay(running.folder, save(tmp_path / "tuesday.csv", tuesday))
    assert set_aside(running) == {"consent withdrawn": 1}
    descant.pay(running.folder, tmp_path / "tuesday.csv", record=True)
    with pytest.warns(DescantWarning, match="older than an export recorded before"):
        descant.pay(running.folder, save(tmp_path / "monday.csv", monday), record=True)
    assert set_aside(running) == {"consent withdrawn": 1, "returned": 1}
    descant.pay(running.folder, save(tmp_path / "friday.csv", [*monday, tuesday[3], take(running, "ed")]), record=True)
    assert set_aside(running) == {"consent withdrawn": 1}
    with pytest.raises(InputError, match="cannot be undone"):
        descant.pay(running.folder, reinstate=["ann"], record=True)


def test_leaving_out_can_be_undone_by_hand(running, cli, tmp_path):
    ann, _, bob = take(running, "ann"), take(running, "typo", finish=False), take(running, "bob")
    pay = ("pay", running.folder, "--participants", save(tmp_path / "export.csv", [ann, bob]), "--record")
    cli(*pay)
    assert running.visitor("typo", "s-typo").request().status == 403
    assert "Let back in: 'typo'" in cli("pay", running.folder, "--reinstate", "typo", "--record").stdout
    cli(*pay)
    assert running.visitor("typo", "s-typo").finish(joy).code


@pytest.mark.parametrize("first_is_paid", [False, True])
def test_one_batchs_export_leaves_the_other_batch_alone(running, tmp_path, first_is_paid):
    first = save(tmp_path / "first.csv", [take(running, f"a{n}") for n in range(2)])
    if first_is_paid:
        descant.pay(running.folder, record=True)
    second = [take(running, f"b{n}") for n in range(5)]
    second = save(tmp_path / "second.csv", second[:2] + second[3:])
    with pytest.warns(DescantWarning, match="only part of the study"):
        descant.pay(running.folder, second, record=True)
    assert set_aside(running) == {}
    descant.pay(running.folder, first, record=True)
    found = decisions(running.folder, second, complete=True, record=True)
    assert [name for name in found if found[name] != "paid"] == ["b2"]
    assert set_aside(running) == {"unknown to the panel": 1}


@pytest.mark.parametrize("record", [[], ["--record"]])
def test_a_command_that_fails_changes_nothing(running, cli, tmp_path, record):
    rows = [take(running, "ann"), take(running, "bob", "RETURNED"), take(running, "cy", revoked=True)]
    export, before = save(tmp_path / "export.csv", rows), dump(running)
    assert cli("pay", running.folder, "--participants", export, "--out", export, *record).exit_code == 2
    assert dump(running) == before


def test_recorded_lists_are_never_replaced(running, cli, tmp_path):
    take(running, "ann")
    cli("pay", running.folder)
    cli("pay", running.folder, "--record")
    assert "moved to out/recorded-1" in cli("pay", running.folder, "--record").stdout
    take(running, "bob")
    result = descant.pay(running.folder)
    result.write("out"), result.record()
    cli("pay", running.folder)
    lists = {str(path.relative_to(tmp_path / "out")): path.read_text() for path in tmp_path.glob("out/**/top-up.csv")}
    assert lists == {"top-up.csv": "", "recorded-1/top-up.csv": "s-ann,0.50\n", "recorded-2/top-up.csv": "s-bob,0.50\n"}


def test_recorded_lists_written_again_stand_once(running, tmp_path):
    take(running, "ann")
    result = descant.pay(running.folder, out=tmp_path / "pay", record=True)
    result.write(tmp_path / "pay")
    assert [path.read_text() for path in tmp_path.glob("pay/**/top-up.csv")] == ["s-ann,0.50\n"]


def test_the_same_lists_cannot_be_recorded_twice(running):
    take(running, "ann")
    first, second = descant.pay(running.folder), descant.pay(running.folder)
    first.record()
    for result in (first, second):
        with pytest.raises(InputError):
            result.record()
    assert descant.pay(running.folder).people["topped_up"].to_list() == [0.5]


def test_someone_paid_and_erased_is_not_paid_again(running, tmp_path):
    export = save(tmp_path / "export.csv", [take(running, "ann"), take(running, "bob")])
    running.ahead += 1
    running.visitor("twin", "s-ann").finish(joy)
    descant.pay(running.folder, export, record=True)
    descant.forget(running.folder, "ann")
    assert running.visitor("ann", "s-ann").start().status == 403
    assert decisions(running.folder, export) == {"bob": "paid", "twin": "too new"}
    assert decisions(running.folder) == {"bob": "paid", "twin": "review"}


def test_someone_erased_before_they_were_paid_is_not_forgotten_by_the_lists(running, tmp_path):
    export = save(tmp_path / "export.csv", [take(running, "ann")])
    assert "not recorded as paid" in descant.forget(running.folder, "ann").summary()
    assert decisions(running.folder, export) == {"ann": "review"}


def test_a_second_submission_that_awaits_review_is_on_a_list(running, tmp_path):
    first = take(running, "ann", "RETURNED")
    export = save(tmp_path / "export.csv", [first, first | {"Submission id": "again", "Status": "AWAITING REVIEW"}])
    assert descant.pay(running.folder, export).review["submission"].to_list() == ["s-ann", "again"]


def test_a_clock_set_back_gives_no_negative_time(running, cli):
    person = running.visitor("ann")
    person.start()
    running.ahead -= 3600
    person.finish(joy)
    assert json.loads(cli("pay", running.folder, "--json").stdout)["median_minutes"] is None
    assert pl.read_csv("out/people.csv")["seconds"].to_list() == [None]


@pytest.mark.parametrize("cells", [["1.200", "950"], ["1,200", "950"], ["1200.000", "950.000"]])
def test_times_with_a_mark_for_thousands(cells):
    export = read_export(pl.DataFrame({"Participant id": ["ann", "bob"], "Time taken": cells}))
    assert [listed.seconds for listed in export.listings.values()] == [1200, 950]


def test_lists_keep_to_prolifics_sizes_and_to_one_kind_of_id():
    submissions = [None, *(f"s{n}" for n in range(1, 1002))]
    people = pl.DataFrame({"participant": [f"p{n}" for n in range(1002)], "submission": submissions})
    people = people.with_columns(decision=pl.lit("approve"), top_up=0.5)
    files = {name: text.split() for name, text in list_files(people, prolific=True).items()}
    assert [len(lines) for lines in files.values()] == [1000, 1, 1, *[200] * 5, 1, 1]
    assert (files["approve-2.csv"], files["approve-3.csv"], files["top-up.csv"][0]) == (["s1001"], ["p0"], "s1,0.50")
    assert list_files(people, prolific=False)["approve.csv"].split() == people["participant"].to_list()


def test_only_a_change_of_standing_makes_the_server_count_its_work_again(study, monkeypatch):
    running, recounts = study(), []
    (ann := running.visitor("ann")).finish(joy)
    pool = running.app.assigner.pool
    monkeypatch.setattr(pool, "clear", lambda clear=pool.clear: recounts.append(clear()))
    for status, expected in {"AWAITING REVIEW": (0, 4), "RETURNED": (1, 0)}.items():
        descant.pay(running.folder, pl.DataFrame({"id": ["ann"], "status": [status]}), record=True)
        ann.request()
        assert (len(recounts), pool.counts.sum()) == expected
