import json
from io import BytesIO
from zipfile import ZipFile

import polars as pl
import pytest

import descant
from descant.core.errors import InputError
from descant.io.participants import left_out
from descant.study.reading import read_study

CHECKS = {
    "item": ["a1", "a2", "k1"],
    "labels": ["joy", "fear", "anger"],
    "text": ["Choose joy", "Choose fear", "So much anger"],
    "kind": ["attention", "attention", "term"],
}
HIGHLIGHT = {"kind": "highlight", "labels": ["joy"]}
EXPORT = """Submission id,Participant id,Status,Time taken,Completion code,Age
s1,ann,AWAITING REVIEW,600,C1,31
s2,bob,RETURNED,,NOCODE,40
s3,cy,RETURNED,CONSENT_REVOKED,,CONSENT_REVOKED
s4,dee,TIMED-OUT,1200,,DATA_EXPIRED
"""


def joy(text):
    return ["joy"]


def decisions(folder, participants=None):
    return dict(descant.pay(folder, participants).people.select("participant", "decision").rows())


@pytest.fixture
def export(tmp_path):
    def write():
        (tmp_path / "export.csv").write_text(EXPORT)
        return tmp_path / "export.csv"

    return write


def test_of_two_who_share_a_submission_the_finisher_is_paid_once(study, cli, tmp_path):
    running = study(1)
    running.visitor("A", "s").start()
    b = running.visitor("B", "s")
    form = b.start().form(joy)
    b.send(form), b.send(form)
    running.visitor("C").start()
    assert cli("pay", running.folder, "--out", "pay").exit_code == 0
    assert (tmp_path / "pay/approve.csv").read_text() == "s\n"
    assert pl.read_csv(tmp_path / "pay/review.csv").rows() == [
        ("A", "s", "shares a submission id with B, who finished")
    ]


@pytest.mark.parametrize(("minutes", "one_miss"), [(4, "review"), (5, "approve")])
def test_only_attention_checks_affect_pay_and_by_the_panels_rule(study, minutes, one_miss):
    running = study(3, CHECKS, pay={"minutes": minutes})
    for name, missed, instead in [
        ("careful", [], None),
        ("missed_a_term", ["So much anger"], []),
        ("one_miss", ["Choose joy"], ["anger"]),
        ("ticks_all", CHECKS["text"], ["joy", "fear", "anger"]),
        ("skips", CHECKS["text"], ["skip"]),
    ]:
        replies = {text: instead if text in missed else [text.split()[-1]] for text in CHECKS["text"]}
        running.visitor(name).finish(lambda text, replies=replies: replies.get(text, ["joy"]))
    expected = dict.fromkeys(["careful", "missed_a_term", "skips"], "approve")
    assert decisions(running.folder) == expected | {"one_miss": one_miss, "ticks_all": "review"}


def test_approval_on_the_panel_ends_a_review(study):
    running = study(3, CHECKS)
    running.visitor("ann").finish(lambda text: [])
    for status, decision in {"Awaiting review": "review", "APPROVED": "paid"}.items():
        assert decisions(running.folder, pl.DataFrame({"Participant id": ["ann"], "Status": [status]})) == {
            "ann": decision
        }


def test_paying_a_study_that_nobody_has_begun_gives_empty_lists(study, tmp_path):
    out = descant.pay(study(3, CHECKS).folder).write(tmp_path / "pay")
    assert (out / "approve.csv").read_text() == (out / "top-up.csv").read_text() == ""


def test_an_attention_check_among_ratings_is_passed_by_rating_its_key_highest(study):
    running = study(1, {name: column[:1] for name, column in CHECKS.items()}, question={"kind": "ratings"})
    for name, values in {"ann": [4, 1, 0], "bob": [2, 2, 2]}.items():
        person = running.visitor(name)
        person.start()
        for turn in (1, 2):
            person.send({"step": f"page-{turn}"} | {f"q{turn}.{n}": value for n, value in enumerate(values)})
    assert decisions(running.folder) == {"ann": "approve", "bob": "review"}


def test_marked_words_never_fail_an_attention_check(study):
    running = study(1, {name: column[:1] for name, column in CHECKS.items()}, question=[HIGHLIGHT])
    (ann := running.visitor("ann")).start()
    pages = [ann.send({"step": f"page-{turn}", f"q{turn}.words": "1:0"}) for turn in (1, 2)]
    assert pages[-1].code and decisions(running.folder) == {"ann": "approve"}


def test_top_ups_reach_the_hourly_minimum_at_the_median_time_and_are_not_repeated(study, cli, tmp_path):
    running = study(1, pay={"reward": 1.0})

    def take(name, minutes):
        person = running.visitor(name)
        page = person.start()
        running.ahead += 60 * minutes
        person.send(page.form(joy))

    for name, minutes in {"ann": 5, "bob": 15, "cy": 25}.items():
        take(name, minutes)
    facts = json.loads(cli("pay", running.folder, "--record", "--json").stdout)
    assert (tmp_path / "out/top-up.csv").read_text() == "ann,0.50\nbob,0.50\ncy,0.50\n"
    assert facts["top_up_total"] == 1.5
    take("dee", 15)
    cli("pay", running.folder)
    assert [(tmp_path / "out" / name).read_text() for name in ("approve.csv", "top-up.csv")] == ["dee\n", "dee,0.50\n"]


def test_the_panels_export_leaves_people_out_and_reopens_their_places(study, export):
    running = study(1, budget={"places": 5}, pay={"reward": 1})
    for name in ("ann", "bob", "invented", "cy", "dee"):
        running.visitor(name).finish(joy)
        running.ahead += 1
    assert running.visitor("eve").request().status == 409
    aside = {"returned": 1, "consent withdrawn": 1, "unknown to the panel": 1}
    assert descant.read(running.folder, participants=export()).account.set_aside == aside

    result = descant.pay(running.folder, export())
    assert result.top_up.rows() == [("ann", 0.5)] and result.approve.rows() == [("ann",)]
    assert "To be left out (unknown to the panel): 'invented'" in result.summary()
    assert read_study(running.folder).set_aside == {"consent withdrawn": 1}
    result.record()
    assert read_study(running.folder).set_aside == aside
    assert [bool(running.visitor(f"new{n}").finish(joy).code) for n in range(4)] == [True, True, True, False]


def test_an_old_export_costs_later_arrivals_neither_their_place_nor_their_answers(study, export):
    running = study(1, budget={"places": 2})
    running.visitor("ann").finish(joy)
    path, running.ahead = export(), 1000
    running.visitor("late").finish(joy)
    assert decisions(running.folder, path).items() >= {"ann": "approve", "late": "too new"}.items()
    assert len(read_study(running.folder).answers) == 2
    assert running.visitor("eve").request().status == 409


def test_older_exports_second_attempts_and_the_wrong_export():
    old = pl.DataFrame({"participant_id": ["007", "007", "8"], "status": ["RETURNED", "APPROVED", "returned"]})
    assert left_out(old, ["007", "7", "8"]) == {"7": "unknown to the panel", "8": "returned"}
    with pytest.raises(InputError, match="lists none of the annotators"):
        left_out(old, ["ann"])
    with pytest.raises(InputError, match="no Participant id column"):
        left_out(pl.DataFrame({"name": ["ann"]}), ["ann"])


def test_forgetting_leaves_no_trace_and_a_paid_place_stays_spent(study, cli):
    running = study(30, budget={"places": 3})
    running.visitor("stays").finish(joy)
    running.visitor("finished-person", "their-submission").finish(joy)
    running.visitor("unfinished-person").start()
    running.refit()
    for name in ("finished-person", "unfinished-person"):
        assert cli("forget", running.folder, name).exit_code == 0
    assert "finished-person" not in running.owner().request().html
    archive = ZipFile(BytesIO(running.owner().request(link="/download").html.encode(errors="surrogateescape")))
    assert not any(b"finished-person" in archive.read(name) for name in archive.namelist())
    assert set(read_study(running.folder).answers["annotator"]) == {"stays"}
    assert decisions(running.folder) == {"stays": "approve"}
    assert [running.visitor(name).start().status for name in ("ann", "bob")] == [200, 409]
    stored = b"".join(path.read_bytes() for path in running.folder.iterdir())
    assert b"stays" in stored and b"finished-person" not in stored and b"their-submission" not in stored
    assert "no participant" in cli("forget", running.folder, "finished-person").stderr
